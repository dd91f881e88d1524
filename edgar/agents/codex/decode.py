"""The messages in Codex's records."""

from __future__ import annotations

import re
from contextlib import suppress

from edgar.agents.carried import reply, unwrap
from edgar.agents.content import (
    element,
    exit_code_in,
    parts_of,
    picture,
    shell_escape,
    text_and_images,
)
from edgar.base.when import read_time
from edgar.transcript.codec import loads
from edgar.transcript.model import (
    Block,
    Json,
    Message,
    as_text,
    image_from_url,
    prompt,
    tool_call,
    tool_result,
)

CALLS = ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call")
OUTPUTS = (
    *("function_call_output", "custom_tool_call_output"),
    *("local_shell_call_output", "tool_search_output"),
)
_REQUEST_HEADING = "## My request for Codex:"


def payload_of(record: Json) -> Json:
    """Files from before September 2025 have bare items, with no envelope."""
    payload: Json = record.get("payload", record)
    return payload


def event_of(payload: Json) -> tuple[object, Json]:
    """Return an event's type and fields, in the legacy or the paginated spelling."""
    if payload.get("type") == "item_completed":
        return payload["item"].get("type"), payload["item"]
    return payload.get("type"), payload


def arguments_of(item: Json) -> object:
    arguments = item.get("arguments", item.get("input", item.get("action")))
    if isinstance(arguments, str) and "arguments" in item:
        with suppress(ValueError):
            return loads(arguments.encode())
    return arguments


def decode(record: Json, companion: Json | None) -> list[Message]:
    kind, payload = record.get("type"), payload_of(record)
    time = read_time(record.get("timestamp"))
    if kind == "event_msg":
        return _event(*event_of(payload), time, companion)
    if kind == "compacted":
        text = as_text(payload.get("message"))
        message = Message("user", [Block("summary", text or "[Compacted by the model.]")], time)
        # Without a text the summary is encrypted, and only the whole history can stand for it.
        message.keeps = 0 if text else None
        return [message]
    return _item(payload, time, companion)


def _event(kind: object, event: Json, time: float, companion: Json | None) -> list[Message]:
    text, images = text_and_images(event.get("message", _spoken_parts(event)))
    if kind in ("agent_message", "AgentMessage"):
        return [Message("assistant", [reply(text)], time)]
    if companion is not None:  # The item has the pictures themselves, where the event has paths.
        images = text_and_images(payload_of(companion).get("content"))[1]
    images = images or [image_from_url(url) for url in event.get("images") or ()]
    return [prompt([*_request(text), *images], time)]


def _spoken_parts(event: Json) -> list[Json]:
    return [part for part in parts_of(event.get("content")) if "text" in part or picture(part)]


def _request(text: str) -> list[Block]:
    """The editor extension puts the open files and the selection before the prompt."""
    before, heading, request = text.partition(_REQUEST_HEADING)
    if heading and (not before or (before.lstrip().startswith("# ") and before.endswith("\n"))):
        return [Block("context", before.strip()), Block("typed", request.strip())]
    return [Block("typed", text)]


def _item(item: Json, time: float, companion: Json | None) -> list[Message]:
    kind, call_id = item.get("type"), item.get("call_id") or item.get("id")
    if kind == "message":
        return [_message(item, time)]
    if kind == "reasoning":
        parts = parts_of(item.get("summary")) + parts_of(item.get("content"))
        return [Message("assistant", [Block("thinking", text_and_images(parts)[0])], time)]
    if kind in CALLS:
        name = as_text(item.get("name") or as_text(kind).removesuffix("_call"))
        if as_text(item.get("namespace")).startswith("mcp__"):
            name = f"{item['namespace'].rstrip('_')}__{name}"
        return [Message("assistant", [tool_call(call_id, name, arguments_of(item))], time)]
    if kind in OUTPUTS:
        return [Message("tool", _output(call_id, item, companion), time)]
    if kind == "web_search_call":  # The service ran it, and its result is not recorded.
        call_id = call_id or f"search_{int(time * 1000)}"
        return [
            Message("assistant", [tool_call(call_id, "web_search", item.get("action"))], time),
            Message("tool", [tool_result(call_id, as_text(item.get("status")))], time),
        ]
    return []


def _message(item: Json, time: float) -> Message:
    role = item.get("role")
    if role != "user":
        text, images = text_and_images(item.get("content"))
        if role == "assistant":
            return Message("assistant", [reply(text), *images], time)
        return Message("system", [Block("context", text)], time)
    kinds = (item.get("internal_chat_message_metadata_passthrough") or {}).get("content_item_kinds")
    injected = kinds and not any(as_text(kind).startswith("user.") for kind in kinds)
    blocks = []
    for part in parts_of(item.get("content")):
        text = as_text(part.get("text"))
        if found := picture(part) or unwrap(text):
            blocks.append(found)
        elif text.startswith("<user_shell_command>"):
            result = element(text, "result")
            output = result.partition("Output:\n")[2]
            blocks.append(shell_escape(element(text, "command"), output, exit_code_in(result)))
        elif injected or _looks_injected(text):
            blocks.append(Block("context", text))
        else:
            blocks += _request(text)
    return prompt(blocks, time)


def _looks_injected(text: str) -> bool:
    if text.startswith("# AGENTS.md instructions"):
        return True
    wrapped = text.startswith("<") and text.rstrip().endswith(">")
    return wrapped and re.match(r"</?(\w{1,40}_\w{1,40}|skill|image)\b", text) is not None


def _output(call_id: object, item: Json, companion: Json | None) -> list[Block]:
    output = item.get("output", item.get("tools"))
    exit_code = None
    if isinstance(output, str) and output.startswith('{"output":'):
        with suppress(ValueError):
            output = loads(output.encode())
    if isinstance(output, dict) and ("output" in output or "content" in output):
        metadata = output.get("metadata")
        exit_code = metadata.get("exit_code") if isinstance(metadata, dict) else None
        output = output.get("output", output.get("content"))
    text, images = text_and_images(output)
    exit_code = exit_code_in(text) if exit_code is None else exit_code
    if companion is not None:
        event = event_of(payload_of(companion))[1]
        whole, exit_code = (
            as_text(event.get("aggregated_output")),
            event.get("exit_code", exit_code),
        )
        if whole and whole.strip() not in text:  # The model was sent less than all of it.
            text = whole
    return [tool_result(call_id, text, exit_code=exit_code), *images]
