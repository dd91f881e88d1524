"""The blocks of one of Cline's messages."""

from __future__ import annotations

import re

from edgar.agents.carried import reply, unwrap
from edgar.agents.content import exit_code_in, parts_of
from edgar.transcript.codec import loads
from edgar.transcript.model import (
    Block,
    Json,
    Message,
    as_object,
    as_text,
    image,
    image_from_url,
    prompt,
    request,
    tool_call,
    tool_result,
)

_USER_INPUT = r"(?s)(.*?)<user_input\b[^<>]*>(.*)</user_input>(.*)"
_INSERTED = r'(?s)(<mode_notice>.*?</mode_notice>|<user_command slash="[^"]*">.*?</user_command>)'
_PLAN_ACCEPTED = "The user approved switching to act mode. Continue with the approved plan now."
_NOT_TYPED = ("[TASK RESUMPTION]", "<hook_context")


def decode_message(role: str, record: Json, time: float) -> list[Message]:
    parts, metadata = parts_of(record.get("content")), as_object(record.get("metadata"))
    is_notice = metadata.get("displayRole") in ("system", "status", "error")
    if role == "assistant":
        blocks = [_response_block(part) for part in parts]
        return [
            Message(role, [Block("context", b.text) for b in blocks] if is_notice else blocks, time)
        ]
    if metadata.get("kind") == "compaction_summary":
        return [Message("user", [Block("summary", as_text(p.get("text"))) for p in parts], time)]
    is_mid_turn = metadata.get("userRunSpan") == 0
    is_injected = is_notice or is_mid_turn or "kind" in metadata
    results: list[Block] = []
    given: list[Block] = []
    for part in parts:
        if part.get("type") == "tool_result":
            results += _result_blocks(part)
        else:
            given += _prompt_blocks(part, is_injected)
    said = prompt(given, time)
    said.opens_turn &= not is_mid_turn
    return [Message("tool", results, time), said]


def _picture(part: Json) -> Block | None:
    if part.get("type") != "image":
        return None
    if "url" in part:
        return image_from_url(part["url"])
    return image(part.get("mediaType") or part.get("mimeType"), part.get("data"))


def _attachment(part: Json) -> str:
    return f"{as_text(part.get('path'))}\n{as_text(part.get('content'))}".strip()


def _response_block(part: Json) -> Block:
    kind, text = part.get("type"), as_text(part.get("text"))
    if kind == "tool_use":
        return tool_call(part.get("id"), part.get("name"), part.get("input"))
    if kind == "thinking":
        return Block("thinking", as_text(part.get("thinking")))
    return Block("context", text) if kind == "context" else _picture(part) or reply(text)


def _prompt_blocks(part: Json, is_injected: bool) -> list[Block]:
    kind, text = part.get("type"), as_text(part.get("text"))
    if kind == "file":
        return [Block("attachment", _attachment(part))]
    if kind in ("typed", "context"):  # A task's converter knows these.
        return [Block(kind, text)]
    if found := _picture(part) or unwrap(text):
        return [found]
    wrapped = re.match(_USER_INPUT, text) if "</user_input>" in text else None
    if not wrapped or text.startswith(_NOT_TYPED):
        return [Block("context", text)] if is_injected else _input_blocks(text)
    before, inner, after = wrapped.groups()
    return [
        Block("context", before.strip()),
        *_input_blocks(inner),
        Block("context", after.strip()),
    ]


def _input_blocks(text: str) -> list[Block]:
    """Cline puts its notices and a slash command's instructions among the person's words."""
    pieces = re.split(_INSERTED, text)
    blocks = []
    for number, piece in enumerate(pieces):
        if number % 2 == 0:
            blocks.append(_words(piece.strip() if len(pieces) > 1 else piece))
            continue
        if command := re.match(r'<user_command slash="([^"]*)">', piece):
            blocks.append(request("command", f"/{command[1]}"))
        blocks.append(Block("context", piece))
    return blocks


def _words(text: str) -> Block:
    if text == _PLAN_ACCEPTED:
        return request("context", text)
    return Block("context" if text.startswith(_NOT_TYPED) else "typed", text)


def _result_blocks(part: Json) -> list[Block]:
    """A tool reports each of its operations, and one that failed does not set `is_error`."""
    items = _items_in(part.get("content"))
    failed = part.get("is_error") or any(item.get("success") is False for item in items)
    texts, pictures = [], []
    for item in items:
        for piece in parts_of(item["result"]) if "query" in item and "result" in item else [item]:
            if picture := _picture(piece):
                pictures.append(picture)
            elif piece.get("type") == "file":
                texts.append(_attachment(piece))
            else:
                texts.append(as_text(piece.get("text", piece.get("error", piece))))
        if "query" in item:
            texts.append(as_text(item.get("error")))
        failed = failed or item.get("isError") is True
    text = "\n".join(filter(None, texts))
    exit_code = exit_code_in(text) if failed else None
    result = tool_result(part.get("tool_use_id"), text, failed, exit_code)
    result.answer = as_text(part.get("answer"))
    if part.get("name") == "ask_question" and not failed:
        result.answer = text
    result.patch = part.get("patch") or ()
    return [result, *pictures]


def _items_in(content: object) -> list[Json]:
    """Cline stores a tool's report as it is if that is a list, and else as JSON in a string."""
    if isinstance(content, str) and content.startswith(
        ('{"query"', '{"content"', '{"error"', '{"text"')
    ):
        try:
            report = as_object(loads(content.encode()))
        except ValueError:
            return parts_of(content)
        if isinstance(report.get("content"), list):  # An MCP server's.
            return [{**p, "isError": report.get("isError")} for p in parts_of(report["content"])]
        return [report]
    return parts_of(content)
