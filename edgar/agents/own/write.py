"""Writing edgar's format, so that edgar-harness can read it too."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from edgar.agents.own.read import FORMAT_VERSION
from edgar.base.errors import EdgarError
from edgar.base.files import locked
from edgar.base.ids import new_uid
from edgar.base.when import iso
from edgar.transcript.blocks import for_a_model
from edgar.transcript.codec import dumps
from edgar.transcript.model import Block, Json, Message, as_text
from edgar.transcript.scan import PinnedBase
from edgar.transcript.stream import MAX_LINE_BYTES

_TITLE_LENGTH = 60
_VIA_BY_KIND = {"typed": "steer", "summary": "summary"}


def head(session_id: str, cwd: str, model: str, **extra: object) -> Json:
    model = model if "/" in model else f"unknown/{model or 'unknown'}"
    record = {"type": "session", "id": session_id, "cwd": cwd, "model": model}
    known = {name: value for name, value in extra.items() if value}
    return {**record, "at": iso(time.time()), "format": FORMAT_VERSION, **known}


def fork(parent_id: str, base: PinnedBase, messages: int) -> Json:
    cut: Json = {"agent": base.agent, "key": base.name, "turn": base.turn, "messages": messages}
    cut |= {"bytes": base.size, "sha256": base.sha256}
    if base.last:
        cut["last"] = {
            "key": base.last.transcript,
            "offset": base.last.offset,
            "part": base.last.part,
        }
    return {"type": "fork", "parent": parent_id, "at_turn": base.finishes, "cut": cut}


def title(text: str) -> Json:
    whole = {"whole": text} if len(text) > _TITLE_LENGTH else {}
    return {"type": "title", "text": text[:_TITLE_LENGTH], **whole}


def turn_finished(input_tokens: int = 0, output_tokens: int = 0) -> Json:
    return {
        "type": "event",
        "event": "TurnFinished",
        "agent_id": "main",
        "depth": 0,
        "turn_id": new_uid(),
        "usage": {
            "input_tokens": input_tokens,
            "output_tokens": output_tokens,
            "cache_read_tokens": 0,
            "cache_write_tokens": 0,
            "approximate": False,
            "repairs": 0,
        },
        "cost": None,
        "reason": "completed",
    }


def conversation(messages: Iterable[Message], finished_turns: int) -> Iterator[Json]:
    """Write a whole history, with the events that edgar-harness counts turns by."""
    turn = 0
    for opens_turn, line in _lines(messages):
        if opens_turn:
            if turn:
                yield turn_finished()
            turn += 1
        yield line
    if 0 < turn <= finished_turns:
        yield turn_finished()


def message_line(role: str, group: list[Message], unanswered: Iterable[str] = ()) -> Json:
    """One line for several messages. `meta.parts` lets edgar split it up again."""
    content: list[Json] = []
    parts = [_part(message, role, content) for message in group]
    content += [_result(call_id, "Interrupted: no result.", True, None) for call_id in unanswered]
    meta: Json = {"parts": parts}
    if role in ("user", "system") and not group[0].opens_turn:
        kinds = [block.kind for block in group[0].blocks]
        meta["via"] = next((via for kind, via in _VIA_BY_KIND.items() if kind in kinds), "context")
    line = {"type": "message", "id": new_uid(), "role": "user" if role == "system" else role}
    time = {"at": parts[-1]["at"]} if parts and "at" in parts[-1] else {}
    return {**line, "content": content, "meta": meta, **time}


def _part(message: Message, role: str, content: list[Json]) -> Json:
    """Add a message to a line's content, and describe it."""
    part: Json = {"role": message.role}
    if message.person_only:
        # edgar-harness would send the line's content to its model, so that gets a stand-in.
        for block in for_a_model(message).blocks:
            _describe(block, role, content)
        content = part["content"] = []
        part["person_only"] = True
    part["blocks"] = [_describe(block, role, content) for block in message.blocks]
    if message.time:
        part["at"] = iso(message.time)
    if message.encrypted:
        part["encrypted"] = True
    elif message.keeps is not None:
        part["keeps"] = message.keeps
    return part


def encode(records: Iterable[Json]) -> Iterator[bytes]:
    for record in records:
        line = dumps(record) + b"\n"
        if len(line) > MAX_LINE_BYTES:
            raise EdgarError(
                f"A message is over the limit of {MAX_LINE_BYTES >> 20} MiB, and could not be "
                "read back. Nothing was written.",
                "Leave that turn out, by choosing an earlier one.",
            )
        yield line


def append(path: Path, records: Iterable[Json], lock: Path) -> None:
    """Add whole lines to the end of a transcript, or nothing."""
    data = b"".join(encode(records))
    with locked(lock), path.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - 1))
        if file.read(1) not in (b"\n", b""):
            data = b"\n" + data  # A writer died in mid-line. What it wrote stays apart.
        try:
            while data:
                data = data[file.write(data) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise


def _lines(messages: Iterable[Message]) -> Iterator[tuple[bool, Json]]:
    """Yield whether each line opens a turn, and the line.

    In this format a response's calls share one line, and the next holds all their results.
    """
    response: list[Message] = []
    #: The results, and whatever was injected before the last of them came.
    answers: list[Message] = []
    waiting: dict[str, None] = {}

    def flush() -> Iterator[tuple[bool, Json]]:
        if response:
            yield False, message_line("assistant", response)
        if answers or waiting:
            yield False, message_line("tool", answers, waiting)
        for gathered in (response, answers, waiting):
            gathered.clear()

    for message in messages:
        if message.role == "assistant":
            if answers:
                yield from flush()
            response.append(message)
        elif message.role == "tool" or (waiting and not message.opens_turn):
            answers.append(message)
        else:
            yield from flush()
            yield message.opens_turn, message_line(message.role, [message])
        for block in message.blocks:
            if block.kind == "tool_call":
                waiting[block.call_id] = None
            elif block.kind == "tool_result":
                waiting.pop(block.call_id, None)
    yield from flush()


def _describe(block: Block, role: str, content: list[Json]) -> Json:
    """Add a block to a line's content if the format has a place for it, and describe it."""
    described: Json = {"kind": block.kind}
    if block.kind == "image":
        described |= {"media_type": block.media_type, "data": block.data}
    if block.exit_code is not None:
        described["exit_code"] = block.exit_code
    if block.answer:
        described["answer"] = block.answer
    if block.in_conversation:
        described["in_conversation"] = True
    if role == "tool" and block.kind != "tool_result":
        return described if block.kind == "image" else {**described, "text": block.text}
    content.append(_content(block))
    return {**described, "index": len(content) - 1}


def _content(block: Block) -> Json:
    if block.kind == "thinking":
        unsigned = {"origin": "edgar", "signature": None, "redacted": None}
        return {"kind": "ThinkingBlock", "text": block.text, **unsigned}
    if block.kind == "tool_call":
        is_object = isinstance(block.arguments, dict)
        return {
            "kind": "ToolUseBlock",
            "id": block.call_id,
            "name": block.name,
            "args": block.arguments if is_object else {},
            "malformed": None if is_object else as_text(block.arguments),
        }
    if block.kind == "tool_result":
        return _result(block.call_id, block.text, block.failed, block.exit_code)
    attached = block.kind not in ("typed", "reply", "summary")
    return {"kind": "TextBlock", "text": block.text, "attached": attached}


def _result(call_id: str, text: str, failed: bool, exit_code: int | None) -> Json:
    error = {"tool": "", "kind": "nonzero_exit", "exit_code": exit_code, "program": None}
    return {
        "kind": "ToolResultBlock",
        "tool_use_id": call_id,
        "content": [{"text": text, "attached": False}],
        "is_error": failed,
        "truncated": False,
        "untrusted": False,
        "error": error if exit_code else None,
        "blob": None,
        "images": [],
    }
