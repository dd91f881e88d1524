"""The mock model refuses what the vendors refuse, so the real clients' tests can fail."""

import http.client
import json
import threading

import pytest

from tests.clients.api_rules import Refused, check
from tests.clients.mock_model import MockModel
from tests.resume.sources import PICTURE, call, drawn, picture


def asked(*content):
    return {"role": "user", "content": list(content)}


def text(words):
    return {"type": "text", "text": words}


def exchange(call_id="a", **result):
    answer = {"type": "tool_result", "tool_use_id": call_id, "content": "ok", **result}
    return [{"role": "assistant", "content": [call(call_id)]}, asked(answer)]


def function(call_id="a", **fields):
    return [
        {"type": "function_call", "call_id": call_id, "name": "f", "arguments": "{}", **fields},
        {"type": "function_call_output", "call_id": call_id, "output": "ok"},
    ]


def input_image(data, kind="png"):
    return asked({"type": "input_image", "image_url": f"data:image/{kind};base64,{data}"})


ANTHROPIC = {
    "exceed 8000": [asked(picture(drawn(8001, 1)))],
    "exceed 2000": [asked(picture(drawn(2001, 1)), *[picture()] * 20)],
    "too much media": [asked(*[picture()] * 101)],
    "could not process": [asked(picture(drawn(900, 900)[:2000]))],
    "does not match": [asked(picture(PICTURE, "image/jpeg"))],
    "text only": exchange(content=[picture()], is_error=True),
    "without a tool_result": exchange()[:1],
    "without a tool_use": exchange()[1:],
    "come first": [exchange()[0], asked(text("wait")), exchange()[1]],
    "not plain": exchange("a|b"),
    "unique": exchange() * 2,
    "blank": [asked(text(" "))],
    "too long": [asked(text("word " * 120_000))],
}
OPENAI = {
    "animated": [input_image(drawn(9, 9, "GIF", frames=2), "gif")],
    "unsupported": [input_image(drawn(9, 9, "BMP"), "bmp")],
    "too many images": [input_image(PICTURE)] * 501,
    "no tool output": function()[:1],
    "no tool call": function()[1:],
    "call_id has": function("a" * 65),
    "not plain": function(name="files.read"),
    "arguments too long": function(arguments="x" * (2**20 + 1)),
    "array too long": [asked(text("a"))] * 16_385,
    "context window": [asked(text("word " * 220_000))],
}


@pytest.mark.parametrize("cause", ANTHROPIC)
def test_what_anthropic_refuses(cause):
    with pytest.raises(Refused, match=cause):
        check("/v1/messages", {"messages": ANTHROPIC[cause]}, 0)


@pytest.mark.parametrize("cause", OPENAI)
def test_what_openai_refuses(cause):
    with pytest.raises(Refused, match=cause):
        check("/v1/responses", {"input": OPENAI[cause]}, 0)


def test_a_refusal_is_status_400(home):
    def status(*messages):
        connection = http.client.HTTPConnection(*mock.server_address)
        connection.request("POST", "/v1/messages", json.dumps({"messages": messages}))
        with connection.getresponse() as response:
            return response.status

    with MockModel(0, home / "requests.jsonl") as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        good = status(asked(text("Look"), picture(drawn(8000, 1))), *exchange())
        large = status(asked(text("x" * 32_000_000)))
        mock.shutdown()
    assert (good, large, mock.refusals) == (200, 400, ["request too large"])
