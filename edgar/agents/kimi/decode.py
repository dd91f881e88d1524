"""The message in one of Kimi Code's records."""

from __future__ import annotations

import base64
import html
import re
from collections.abc import Sequence

from edgar.agents.carried import reply, unwrap
from edgar.agents.content import (
    answer_text,
    element,
    parsed_json,
    parts_of,
    shell_escape,
    whole_output,
)
from edgar.base.when import read_time
from edgar.transcript.file import path_parts
from edgar.transcript.model import (
    Block,
    Json,
    Message,
    as_list,
    as_object,
    as_text,
    image,
    image_from_url,
    request,
    summary,
    tool_call,
    tool_result,
)
from edgar.transcript.reader import Spill, required

_SPILLED = r"(?m)^output_path: (.+)\nnext_step: Use Read with output_path"
_EXIT_CODE = r"Command failed with exit code: (-?\d{1,9})\.\s*$"
_COMMANDS = ("skill_activation", "plugin_command")


def decode(record: Json, spill: Spill, companions: Sequence[Json]) -> Message:
    kind, time = record.get("type"), read_time(record.get("time"))
    if kind == "context.append_loop_event":
        return _loop_event(required(record, "event", dict), spill, time)
    if kind == "context.apply_compaction":
        text = record.get("summary") or record.get("contextSummary")
        return summary(_text(text) if isinstance(text, dict) else as_text(text), time)
    if kind == "turn.ended":
        error = as_text(as_object(record.get("error")).get("message"))
        return Message("assistant", [Block("context", error)], time)
    message = required(record, "message", dict)
    if message.get("role") == "assistant":
        blocks = [_spoken(part, spill) for part in parts_of(message.get("content"))]
        blocks += [_stored_call(as_object(call)) for call in as_list(message.get("toolCalls"))]
        return Message("assistant", blocks, time)
    if message.get("role") == "tool":
        return Message("tool", _result(message, message.get("content"), message, spill), time)
    if origin_of(record).get("kind") == "shell_command":
        return Message("user", [_shell_escape([record, *companions])], time)
    return _input(message, spill, time)


def origin_of(record: Json) -> Json:
    return as_object(as_object(record.get("message")).get("origin"))


def _text(message: Json) -> str:
    texts = (part.get("text") for part in parts_of(message.get("content")))
    return "\n".join(text for text in texts if isinstance(text, str))


def _input(message: Json, spill: Spill, time: float) -> Message:
    """The messages that open a turn are just those that `/undo` counts, and a subagent's task."""
    origin, text = as_object(message.get("origin")), _text(message)
    kind, parts = origin.get("kind", "user"), parts_of(message.get("content"))
    media = [_media(part, spill) for part in parts if "text" not in part]
    if kind == "compaction_summary":
        return summary(text, time)
    if kind == "user" and message.get("role") == "user":
        # The text of each skill that the prompt names is put before it.
        skills = len(as_list(origin.get("skillActivations")))
        texts = [as_text(part["text"]) for part in parts if "text" in part]
        blocks = [Block("context", skill) for skill in texts[:skills]] + [
            *map(_typed, texts[skills:])
        ]
    elif kind in _COMMANDS and origin.get("trigger") == "user-slash":
        blocks = [request("command", _command(origin)), Block("context", text)]
    elif kind == "system_trigger" and origin.get("name") == "subagent":
        blocks = [request("context", text)]
    else:
        return Message("user", [unwrap(text) or Block("context", text), *media], time)
    return Message("user", [*blocks, *media], time, opens_turn=not origin.get("inTurn"))


def _typed(text: str) -> Block:
    """The client puts tags around a pasted picture, and notes on it, into parts of their own."""
    is_added = re.fullmatch(r"(?s)</?(?:image|video)\b[^<>]*>|<system>.*</system>", text.strip())
    return unwrap(text) or Block("context" if is_added else "typed", text)


def _command(origin: Json) -> str:
    if origin.get("kind") == "skill_activation":
        name, arguments = f"skill:{as_text(origin.get('skillName'))}", origin.get("skillArgs")
    else:
        name = f"{as_text(origin.get('pluginId'))}:{as_text(origin.get('commandName'))}"
        arguments = origin.get("commandArgs")
    return f"/{name} {as_text(arguments)}".rstrip()


def _shell_escape(records: list[Json]) -> Block:
    text = "\n".join(_text(as_object(record.get("message"))) for record in records)
    command, *outputs = (
        html.unescape(element(text, f"bash-{tag}")) for tag in ("input", "stdout", "stderr")
    )
    block = shell_escape(command, "\n".join(filter(None, outputs)), None)
    block.failed = bool(origin_of(records[-1]).get("isError"))
    return block


def _loop_event(event: Json, spill: Spill, time: float) -> Message:
    if event.get("type") == "tool.result":
        result = required(event, "result", dict)
        return Message("tool", _result(event, result.get("output"), result, spill), time)
    if event.get("type") == "tool.call":
        block = tool_call(event.get("toolCallId"), event.get("name"), event.get("args"))
    else:
        block = _spoken(required(event, "part", dict), spill)
    return Message("assistant", [block], time)


def _spoken(part: Json, spill: Spill) -> Block:
    if part.get("type") == "think":
        return Block("thinking", as_text(part.get("think")))
    return reply(as_text(part["text"])) if "text" in part else _media(part, spill)


def _stored_call(call: Json) -> Block:
    function = as_object(call.get("function", call))
    arguments = parsed_json(function.get("arguments"))
    return tool_call(call.get("id"), function.get("name"), arguments)


def _result(call: Json, output: object, outcome: Json, spill: Spill) -> list[Block]:
    text = _text({"content": output})
    failed = outcome.get("isError")
    code = re.search(_EXIT_CODE, text[-80:]) if failed else None
    spilled = re.search(_SPILLED, text) if text.startswith("Tool output exceeded") else None
    if spilled:
        text = whole_output(text, side_file_name(spilled[1]), spill)
    result = tool_result(call.get("toolCallId"), text, failed, int(code[1]) if code else None)
    if text.startswith('{"answers":'):
        answers = as_object(as_object(parsed_json(text)).get("answers"))
        result.answer = "\n".join(filter(None, map(answer_text, answers.values())))
    return [result, *(_media(part, spill) for part in parts_of(output) if "text" not in part)]


def side_file_name(recorded: str) -> str:
    """`FOLDER.NAME`. Kept side files need names of their own, and each task's is `output.log`."""
    *_, folder, name = ["", *path_parts(recorded.strip())]
    return f"tasks.{folder}" if name == "output.log" else f"{folder}.{name}"


def _media(part: Json, spill: Spill) -> Block:
    if part.get("type") != "image_url":
        return Block("attachment", f"[{as_text(part.get('type')).removesuffix('_url')}]")
    url = as_text(as_object(part.get("imageUrl")).get("url"))
    if not url.startswith("blobref:"):
        return image_from_url(url)
    media_type, _, name = url.removeprefix("blobref:").partition(";")
    return image(media_type, base64.b64encode(spill(f"blobs.{name}") or b"").decode())
