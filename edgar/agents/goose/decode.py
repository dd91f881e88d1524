"""The blocks of one of Goose's messages."""

from __future__ import annotations

import posixpath
import re

from edgar.agents.content import exit_code_in, parts_of, peel, picture
from edgar.base.when import read_time
from edgar.transcript.edits import PATCH_START
from edgar.transcript.model import (
    Block,
    Json,
    Kind,
    Message,
    as_list,
    as_object,
    as_text,
    prompt,
    summary,
    tool_call,
    tool_result,
)
from edgar.transcript.reader import required

_INJECTED: dict[str, Kind] = {"info-msg": "context", "turn-context": "context"}
#: The commands that Goose records, and answers without the model.
_COMMAND = r"/(?:compact|summarize|clear|prompts|skills|status)\s*"
_NOTICES = (
    "systemNotification",
    "contextLengthExceeded",
    "summarizationRequested",
    "conversationCompacted",
)
#: Goose reports a failed request as if the model had said it.
_ERROR = "Ran into this error"


def decode_message(record: Json) -> list[Message]:
    role, parts = required(record, "role", str), parts_of(required(record, "content", list))
    time, kind = read_time(record.get("created")), record.get("kind")
    texts = [as_text(part.get("text")) for part in parts if part.get("type") == "text"]
    if kind == "summary":
        return [summary("\n".join(texts), time)]
    is_hidden = kind == "context" or as_object(record.get("metadata")).get("userVisible") is False
    notices = [Block("context", as_text(p.get("msg"))) for p in parts if p.get("type") in _NOTICES]
    if role == "assistant":
        if is_hidden:
            notices += [Block("context", text) for text in texts]
            parts = [part for part in parts if part.get("type") != "text"]
        blocks = [_response_block(part) for part in parts]
        return [Message("system", notices, time), Message(role, blocks, time)]
    results = [b for p in parts if p.get("type") == "toolResponse" for b in _result_blocks(p)]
    given = [block for part in parts for block in _prompt_blocks(part, is_hidden)]
    said = prompt([*notices, *given], time)
    said.opens_turn &= not (is_hidden or results)
    return [Message("tool", results, time), said]


def _audience(part: Json) -> list[object]:
    return as_list(as_object(part.get("annotations")).get("audience")) or ["user", "assistant"]


def _prompt_blocks(part: Json, is_hidden: bool) -> list[Block]:
    text = as_text(part.get("text"))
    if found := picture(part):
        return [found]
    if part.get("type") != "text":
        return []
    if is_hidden or "user" not in _audience(part):
        return [Block("context", text)]
    return [Block("command", text)] if re.fullmatch(_COMMAND, text) else peel(text, _INJECTED)


def _response_block(part: Json) -> Block:
    kind, text = part.get("type"), as_text(part.get("text"))
    if kind in ("toolRequest", "frontendToolRequest"):
        return _call(part.get("id"), as_object(as_object(part.get("toolCall")).get("value")))
    if kind in ("thinking", "reasoning"):
        return Block("thinking", as_text(part.get("thinking")) or text)
    if kind == "error":
        return Block("context", as_text(part.get("message")))
    return picture(part) or Block("context" if text.startswith(_ERROR) else "reply", text)


def _call(call_id: object, call: Json) -> Block:
    """The older editor is one tool with many commands. Each gets the name of the later tool."""
    name, arguments = as_text(call.get("name")).removeprefix("developer__"), call.get("arguments")
    if name != "text_editor":
        return tool_call(call_id, name, arguments)
    fields = dict(as_object(arguments))
    command, path = as_text(fields.pop("command", None)), fields.get("path")
    if command == "write":
        return tool_call(call_id, "write", {"path": path, "content": fields.get("file_text")})
    if command == "str_replace" and fields.get("diff"):
        return tool_call(
            call_id, "apply_patch", {"input": _as_patch(as_text(path), as_text(fields["diff"]))}
        )
    if command in ("str_replace", "insert", "edit_file"):
        change = {"before": fields.pop("old_str", ""), "after": fields.pop("new_str", "")}
        return tool_call(call_id, "edit", {**fields, **change})
    return tool_call(call_id, "read" if command == "view" else command or name, fields)


def _as_patch(path: str, diff: str) -> str:
    """A unified diff of several files names them from the folder at `path`."""
    _, *files = re.split(r"(?m)^--- .*\n\+\+\+ (?:b/)?([^\t\n]*).*\n", diff)
    names, bodies = files[::2] or [path], files[1::2] or [diff]
    lines = [PATCH_START]
    for name, body in zip(names, bodies, strict=True):
        is_that_file = len(names) == 1 and path.endswith(name.rpartition("/")[2])
        target = path if is_that_file else posixpath.join(path, name)
        lines += [f"*** Update File: {target}", body.removesuffix("\n")]
    return "\n".join([*lines, "*** End Patch"])


def _result_blocks(part: Json) -> list[Block]:
    outcome = as_object(part.get("toolResult"))
    if outcome.get("status") == "error":
        return [tool_result(part.get("id"), as_text(outcome.get("error")), failed=True)]
    value = outcome.get("value")
    details = as_object(value)
    content = parts_of(details.get("content") if details else value)
    # A tool can give its output twice, once for the model and once for the screen.
    content = [piece for piece in content if "assistant" in _audience(piece)] or content
    texts = (as_object(piece.get("resource")) or piece for piece in content)
    text = "\n".join(as_text(piece["text"]) for piece in texts if "text" in piece)
    failed = details.get("isError")
    exit_code = as_object(details.get("structuredContent")).get("exit_code")
    exit_code = exit_code_in(text) if failed and exit_code is None else exit_code
    result = tool_result(part.get("id"), text, failed, exit_code)
    return [result, *filter(None, map(picture, content))]
