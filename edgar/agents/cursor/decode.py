"""What the messages that Cursor sends to its model mean, in a transcript or in `store.db`."""

from __future__ import annotations

import re
from datetime import datetime

from edgar.agents.content import parts_of, peel, picture, text_and_images
from edgar.agents.editors import inside
from edgar.transcript.model import (
    Block,
    Json,
    Kind,
    Message,
    as_text,
    image,
    prompt,
    request,
    summary,
    tool_call,
    tool_result,
)

_TAGS: dict[str, Kind] = {
    **dict.fromkeys(("attached_files", "code_selection", "uploaded_documents"), "attachment"),
    **dict.fromkeys(("user_info", "rules", "system_reminder", "system_notification"), "context"),
    **dict.fromkeys(("timestamp", "git_status", "project_layout", "agent_skills"), "context"),
}
_ARGUMENTS = {
    "contents": "content",
    "relativeWorkspacePath": "path",
    "targetFile": "path",
    "target_file": "path",
}
_ACCEPTED_PLAN = "Implement the plan as specified, it is attached for your reference."
_TIME = (
    r"<timestamp>\w+, (\w{3})\w* (\d\d?, \d{4}), (\d\d?:\d\d)\s([AP]M) "
    r"\(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)


def messages_of(record: Json, number: int) -> list[Message]:
    """`number` is the record's, and names the calls that have no id."""
    role, parts = record.get("role"), parts_of(inside(record, "message", "content"))
    parts = parts or parts_of(record.get("content"))
    results = [part for part in parts if part.get("type") in ("tool-result", "tool_result")]
    if results:
        failed = inside(record, "providerOptions", "cursor", "highLevelToolCallResult", "isError")
        return [Message("tool", [block for part in results for block in _result(part, failed)])]
    if role == "assistant":
        return [Message(role, [_response(p, f"call_{number}_{n}") for n, p in enumerate(parts)])]
    if role != "user":
        return []
    text, images = text_and_images(parts)
    if inside(record, "providerOptions", "cursor", "isSummary"):
        return [summary(text, 0.0)]
    return [prompt([*_prompt_blocks(text), *images], _time(text))]


def asked(text: str) -> Block:
    """The button that starts on a plan writes a prompt, which nobody typed."""
    return request("context", text) if _ACCEPTED_PLAN in text else Block("typed", text)


def call(call_id: object, name: object, arguments: object) -> Block:
    """With the usual names for its arguments, by which edits are known."""
    if isinstance(arguments, dict):
        arguments = {_ARGUMENTS.get(key, key): value for key, value in arguments.items()}
    return tool_call(call_id, name, arguments)


def _prompt_blocks(text: str) -> list[Block]:
    *before, rest = peel(text, _TAGS)
    ahead, opened, query = rest.text.partition("<user_query>")
    typed, after = rest.text, ""
    if opened:
        inner, closed, after = query.rpartition("</user_query>")
        typed, after = (inner, after) if closed else (query, "")
        before += _injected(ahead)
    shown = [block for block in before if not block.text.startswith("<timestamp>")]
    return [*shown, asked(typed.strip("\n")), Block("context", after.strip())]


def _injected(text: str) -> list[Block]:
    """A picture is saved in a file, which the text only names."""
    pictures = re.search(r"(?s)(?:\[Image\]\s*)*<image_files>.*</image_files>", text)
    count = len(re.findall(r"(?m)^\d+\. ", pictures[0])) if pictures else 0
    rest = re.sub(r"<timestamp>[^<]*</timestamp>", "", text)
    return [Block("context", rest.strip()), *(image("", "") for _ in range(count))]


def _time(text: str) -> float:
    found = re.search(_TIME, text.partition("<user_query>")[0])
    if not found:
        return 0.0
    month, day, clock, half, sign, hours, minutes = found.groups("")
    written = f"{month} {day} {clock} {half} {sign or '+'}{hours:0>2}{minutes:0>2}"
    try:
        return datetime.strptime(written, "%b %d, %Y %I:%M %p %z").timestamp()
    except ValueError:
        return 0.0


def _response(part: Json, new_id: str) -> Block:
    kind = part.get("type")
    if kind in ("tool_use", "tool-call", "tool_call"):
        call_id = part.get("id") or part.get("toolCallId") or new_id
        name = part.get("name") or part.get("toolName")
        return call(call_id, name, part.get("input", part.get("args")))
    if kind in ("reasoning", "thinking"):
        return Block("thinking", as_text(part.get("text") or part.get("thinking")))
    # This word stands for reasoning that the model's maker withholds.
    text = re.sub(r"(?:\A|\n\n)\[REDACTED\]\Z", "", as_text(part.get("text")))
    return picture(part) or Block("reply", text)


def _result(part: Json, failed: object) -> list[Block]:
    text, images = text_and_images(part.get("result", part.get("content")))
    exit_code = re.match(r"Exit code: (-?\d{1,9})\b", text)
    failed = failed or part.get("isError") or re.match(r"Error:|Rejected\b", text)
    call_id = part.get("toolCallId") or part.get("tool_use_id")
    return [tool_result(call_id, text, failed, exit_code and int(exit_code[1])), *images]
