"""Reading OpenCode's sessions, from its database or from `opencode export`.

Both are turned into lines: a header, then each message with its parts. Fields that OpenCode
changes later are left out, so that the lines of finished turns stay the same.
"""

from __future__ import annotations

import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from edgar.agents.content import parts_of, whole_output
from edgar.agents.document import as_lines, unfold
from edgar.agents.opencode import OpenCode, is_database, read_only
from edgar.base.errors import EdgarError
from edgar.base.files import file_inside
from edgar.base.when import read_time
from edgar.transcript.codec import loads
from edgar.transcript.file import spill_name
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
from edgar.transcript.reader import Reader, Spill, Usage, tokens
from edgar.transcript.scan import FLAGS, PROMPT, SILENT, UNDO
from edgar.transcript.source import Source, open_stream

_MESSAGE_FIELDS = ("role", "modelID", "tokens", "error")
_SHOWN_PARTS = ("text", "reasoning", "tool", "file", "subtask")


class OpenCodeReader(Reader):
    changing_last_lines = 1

    @classmethod
    def open(cls, source: Source) -> IO[bytes]:
        if not is_database(source.path):
            return unfold(open_stream(source.path), _exported_records)
        with read_only(source.path) as db:
            return as_lines(_stored_records(db, source.key))

    @classmethod
    def recognises(cls, record: Json) -> bool:
        return record.get("type") == "opencode"

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        return file_inside(OpenCode().folders()[0] / "tool-output", spill_name(recorded))

    def feed(self, record: Json) -> None:
        kind, scan = record["type"], self.scan
        if kind == "opencode":
            self.end_head()
            scan.id, scan.cwd = as_text(record["id"]), as_text(record["cwd"])
            scan.subagent_of = as_text(record["caller"])
        elif kind == "message":
            self._feed_message(record)
        elif kind == "state":
            title = as_text(record["title"])
            scan.title = "" if re.fullmatch(r"\w+ session - [\d:.TZ-]+", title) else title
            if (first := scan.ids.get(as_text(record["reverted_to"]))) is not None:
                self.add(SILENT | UNDO, sum(e[FLAGS] & PROMPT for e in self.entries[first:]))
        else:
            raise ValueError("a row that is not JSON")

    def _feed_message(self, record: Json) -> None:
        scan = self.scan
        first = scan.ids[as_text(record["id"])] = len(self.entries)
        messages = self.add_messages(record)
        scan.model = as_text(record.get("modelID")) or scan.model
        if messages and messages[0].opens_turn and scan.subagent_of:
            self.demote(first, keep=PROMPT)
        elif messages and not first:  # A fork has new ids, but the same times.
            scan.origin = f"{record['timestamp']} {zlib.crc32(messages[0].said.encode())}"

    def usage(self, record: Json) -> Usage | None:
        counts = record["tokens"]
        cache = counts.get("cache") or {}
        return Usage(
            f"{record['timestamp']} {as_text(counts)}",
            read_time(record["timestamp"]),
            as_text(record.get("modelID")),
            tokens(counts, "input") + tokens(cache, "write"),
            tokens(cache, "read"),
            tokens(counts, "output", "reasoning"),
        )

    @classmethod
    def decode(cls, record: Json, spill: Spill, companion: Json | None = None) -> list[Message]:
        parts, time = parts_of(record["parts"]), read_time(record["timestamp"])
        if record.get("role") == "user":
            return [prompt([_prompt_block(part) for part in parts], time)]
        if record.get("summary"):
            text = "\n".join(as_text(p.get("text")) for p in parts if p.get("type") == "text")
            message = Message("user", [Block("summary", text)], time)
            message.keeps = 0
            return [message]
        blocks = [_response_block(part) for part in parts]
        blocks.append(Block("context", as_text(record.get("error"))))
        results = [block for part in parts for block in _result_blocks(part, spill)]
        return [Message("assistant", blocks, time), Message("tool", results, time)]


def _prompt_block(part: Json) -> Block:
    text = as_text(part.get("text") or part.get("prompt"))
    if part.get("type") == "file":
        if as_text(part.get("mime")).startswith("image/"):
            return image_from_url(part.get("url"))
        return Block("attachment", as_text(part.get("filename")) or "[file]")
    if part.get("synthetic") or part.get("type") != "text":
        return Block("attachment" if text.startswith(("<path>", "<file>")) else "context", text)
    return Block("typed", text)


def _response_block(part: Json) -> Block:
    if part.get("type") == "tool":
        return tool_call(part.get("callID"), part.get("tool"), part["state"].get("input"))
    text = as_text(part.get("text"))
    if part.get("type") == "reasoning":
        return Block("thinking", text)
    return Block("context" if part.get("synthetic") else "reply", text)


def _result_blocks(part: Json, spill: Spill) -> list[Block]:
    state = part["state"] if part.get("type") == "tool" else {}
    if state.get("status") not in ("completed", "error"):
        return []
    metadata = state.get("metadata") or {}
    text = as_text(state.get("output", state.get("error")))
    text = whole_output(text, metadata.get("outputPath"), spill)
    result = tool_result(part.get("callID"), text, state["status"] == "error", metadata.get("exit"))
    return [result, *(image_from_url(a.get("url")) for a in parts_of(state.get("attachments")))]


def _records(session: Json, messages: Iterable[tuple[object, object]]) -> Iterator[Json]:
    yield {
        "type": "opencode",
        "id": session["id"],
        "cwd": session.get("directory"),
        "caller": session.get("parentID"),
        "timestamp": (session.get("time") or {}).get("created"),
    }
    for info, parts in messages:
        if not isinstance(info, dict) or not isinstance(parts, list):
            yield {"type": "damaged"}
            continue
        yield from ({"type": "damaged"} for part in parts if not isinstance(part, dict))
        time = info.get("time")
        yield {
            "type": "message",
            "id": info.get("id"),
            "timestamp": time.get("created") if isinstance(time, dict) else None,
            "summary": info.get("summary") is True,
            **{field: info[field] for field in _MESSAGE_FIELDS if field in info},
            "parts": [p for p in parts if isinstance(p, dict) and p.get("type") in _SHOWN_PARTS],
        }
    revert = session.get("revert")
    reverted_to = revert.get("messageID") if isinstance(revert, dict) else None
    yield {"type": "state", "title": session.get("title"), "reverted_to": reverted_to}


def _exported_records(export: Json) -> Iterator[Json]:
    return _records(
        export["info"], ((m.get("info"), m.get("parts")) for m in parts_of(export["messages"]))
    )


def _stored_records(db: sqlite3.Connection, session_id: str) -> Iterator[Json]:
    cursor = db.execute("SELECT * FROM session WHERE id = ?", (session_id,))
    if (row := cursor.fetchone()) is None:
        raise EdgarError(f"OpenCode no longer has the session {session_id}.")
    session = dict(zip((column[0] for column in cursor.description), row, strict=True))
    session["parentID"], session["revert"] = session.get("parent_id"), _parse(session.get("revert"))
    session["time"] = {"created": session.get("time_created")}
    parts: dict[str, list[object]] = {}
    query = "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id"
    for message_id, data in db.execute(query, (session_id,)):
        parts.setdefault(message_id, []).append(_parse(data))
    query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    rows = ((key, _parse(data)) for key, data in db.execute(query, (session_id,)))
    return _records(
        session,
        (
            ({**i, "id": key} if isinstance(i, dict) else None, parts.get(key, []))
            for key, i in rows
        ),
    )


def _parse(data: object) -> object:
    try:
        return loads(data if isinstance(data, bytes) else str(data).encode())
    except ValueError:
        return None


READER = OpenCodeReader
