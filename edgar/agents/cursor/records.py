"""Turning Cursor's transcripts, and the databases of `cursor-agent`, into steps."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

from edgar.agents import protobuf
from edgar.agents.content import parsed_json
from edgar.agents.cursor.decode import messages_of
from edgar.agents.cursor.folders import folder_of_slug
from edgar.agents.editors import inside, path_of
from edgar.agents.steps import (
    Event,
    Head,
    Step,
    StepReader,
    read_lines,
    session_records,
    unreadable,
)
from edgar.agents.storage import SQLITE_START, read_only, tables_of
from edgar.base.when import read_time
from edgar.transcript.model import Block, Json, Message, as_object, as_text, tool_result
from edgar.transcript.stream import MAX_LINE_BYTES, open_stream

#: Fields of the root blob. An archive holds the messages that a compaction replaced.
_MESSAGES, _WORKSPACE, _ARCHIVES = 1, 9, 13
_NO_OUTPUT = "[Cursor did not record the output.]"
_SECTION = r"(?m)^(user|assistant):[ \t]*$"
_MARKED = r"(?m)^\[(Thinking|Tool call|Tool result)\] ?(.*)\n?((?:[ \t].*\n?)*)"


class CursorReader(StepReader):
    agent = "cursor"


def from_any_file(path: Path) -> Iterator[Json]:
    with path.open("rb") as file:
        is_database = file.read(len(SQLITE_START)) == SQLITE_START
    return from_store(path) if is_database else from_transcript(path)


def from_store(path: Path) -> Iterator[Json]:
    with read_only(str(path)) as db:
        if not {"meta", "blobs"} <= tables_of(db):
            return unreadable()
        row = db.execute("SELECT value FROM meta WHERE key = '0'").fetchone()
        if row is None:  # The client has only just made it.
            return iter(())
        try:
            meta = as_object(parsed_json(bytes.fromhex(_as_digits(row[0]))))
            root = _blob(db, as_text(meta.get("latestRootBlobId")))
            found = list(_stored_events(db, root))
            cwd = path_of(protobuf.text(root, _WORKSPACE))
        except ValueError:
            return unreadable()
    name, model = as_text(meta.get("name")), as_text(meta.get("lastUsedModel"))
    head = Head(
        path.parent.name,
        cwd,
        caller=as_text(inside(meta, "subagentInfo", "parentAgentId")),
        title="" if name == "New Agent" else name,
        model="" if model == "default" else model,
        started=read_time(meta.get("createdAt")),
        updated=_last_written(path, found),
        is_subagent="subagentInfo" in meta,
    )
    return session_records(CursorReader.agent, head, found)


def _as_digits(value: object) -> str:
    return value.decode("ascii") if isinstance(value, bytes) else as_text(value)


def _blob(db: sqlite3.Connection, key: str) -> object:
    row = db.execute("SELECT data FROM blobs WHERE id = ?", (key,)).fetchone()
    return row[0] if row else None


def _stored_events(db: sqlite3.Connection, root: object) -> Iterator[Event]:
    def named_in(holder: object, field: int) -> list[object]:
        keys = protobuf.values(holder, field)
        return [_blob(db, key.hex()) for key in keys if isinstance(key, bytes)]

    holders = [*named_in(root, _ARCHIVES), root]
    for number, blob in enumerate(b for holder in holders for b in named_in(holder, _MESSAGES)):
        record = parsed_json(blob)
        yield from map(Step, messages_of(record, number)) if isinstance(record, dict) else [None]


def from_transcript(path: Path) -> Iterator[Json]:
    records = _text_records(path) or read_lines(path, _is_line)
    if not records:
        return unreadable()
    found = list(_answered(_line_events(records)))
    names = [folder.name for folder in path.parents]
    cwd = ""
    if "agent-transcripts" in names[:3]:
        blocks = (b for step in found if isinstance(step, Step) for b in step.message.blocks)
        values = (value for block in blocks for value in as_object(block.arguments).values())
        slug = names[names.index("agent-transcripts") + 1]
        cwd = folder_of_slug(slug, (value for value in values if isinstance(value, str)))
    head = Head(path.stem, cwd, updated=_last_written(path, found))
    return session_records(CursorReader.agent, head, found)


def _is_line(record: Json) -> bool:
    has_content = inside(record, "message", "content") is not None
    return has_content and record.get("role") in ("user", "assistant") and "type" not in record


def _last_written(path: Path, found: list[Event]) -> float:
    """The file's time has to do where no prompt has one."""
    if any(isinstance(step, Step) and step.message.time for step in found):
        return 0.0
    with suppress(OSError):  # It has gone since it was read.
        return path.stat().st_mtime
    return 0.0


def _line_events(records: list[Json | None]) -> Iterator[Event]:
    for number, record in enumerate(records):
        if record is None:
            yield None
        elif record.get("type") in ("turn_ended", "error"):
            error, status = as_text(record.get("error")), record.get("status", "success")
            notice = Message("assistant", [Block("context", error)])
            yield Step(notice, cut_short=status != "success" and not error)
        else:
            yield from map(Step, messages_of(record, number))


def _answered(events: Iterator[Event]) -> Iterator[Event]:
    """A transcript has no results. A call that the model went on from is taken to have worked."""
    open_calls: list[str] = []
    for event in events:
        if isinstance(event, Step):
            message = event.message
            if message.role == "tool":
                for result in (block for block in message.blocks if block.kind == "tool_result"):
                    if open_calls and result.call_id not in open_calls:
                        result.call_id = open_calls[0]
                    open_calls = [key for key in open_calls if key != result.call_id]
            else:
                stopped = event.cut_short or any(b.kind == "context" for b in message.blocks)
                if open_calls and message.role == "assistant" and not stopped:
                    yield Step(Message("tool", [tool_result(k, _NO_OUTPUT) for k in open_calls]))
                open_calls = [b.call_id for b in message.blocks if b.kind == "tool_call"]
        yield event


def _text_records(path: Path) -> list[Json | None]:
    """The older transcript is plain text. It becomes lines like those of the newer one."""
    with open_stream(str(path)) as stream:
        if not re.match(rb"(?:\xef\xbb\xbf)?\s*(?:user|assistant):[ \t]*\r?\n", stream.read(64)):
            return []
        stream.seek(0)
        text = stream.read(MAX_LINE_BYTES).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        records: list[Json | None] = [None] if stream.read(1) else []
    pieces = re.split(_SECTION, text)
    for role, section in zip(pieces[1::2], pieces[2::2], strict=True):
        parts = _text_parts(section) if role == "assistant" else [section.strip("\n")]
        records += [{"role": role, "content": [part]} for part in parts]
    return records


def _text_parts(section: str) -> Iterator[object]:
    """What belongs to a marker is on its line, or indented below it. The rest is the reply."""
    first, *pieces = re.split(_MARKED, section)
    yield from _reply(first)
    for start in range(0, len(pieces), 4):
        marker, line, indented, rest = pieces[start : start + 4]
        text = f"{line}\n{dedent(indented)}".strip()
        if marker == "Thinking":
            yield {"type": "thinking", "text": text}
        elif marker == "Tool call":
            yield {"type": "tool_use", "name": line.strip(), "input": _arguments(indented)}
        else:
            yield {"type": "tool_result", "content": dedent(indented).strip() or _NO_OUTPUT}
        yield from _reply(rest)


def _arguments(indented: str) -> object:
    fields = re.split(r"(?m)^  (\w+)(?:: |=)", indented)
    values = (value.removesuffix("\n") for value in fields[2::2])
    return dict(zip(fields[1::2], values, strict=True)) or parsed_json(dedent(indented).strip())


def _reply(text: str) -> list[str]:
    return [text.strip("\n")] if text.strip() else []
