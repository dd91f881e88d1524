"""Turning Goose's rows, or its export, into lines like those of its old files.

A compaction writes all rows again, with new ids and other flags. The lines leave those out, so
that the lines of finished turns stay the same.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from edgar.agents.content import parts_of
from edgar.agents.finding import find_in_head, read_settings
from edgar.agents.goose import ID_SEPARATOR
from edgar.agents.storage import rows_as_objects, tables_of
from edgar.base.errors import EdgarError, Remedy
from edgar.base.when import read_time
from edgar.transcript.codec import json_or_none
from edgar.transcript.model import Json, as_list, as_object, as_text

_SESSION = "SELECT *, strftime('%s', created_at) + 0 started FROM sessions WHERE id = ?"
_STATE_FIELDS = ("name", "description", "provider_name", "model_config")


def from_database(db: sqlite3.Connection, session_id: str) -> Iterator[Json]:
    own_id = session_id.partition(ID_SEPARATOR)[0]
    sessions = rows_as_objects(db, _SESSION, own_id)
    if not sessions:
        raise EdgarError(f"Goose no longer has the session {own_id}.", Remedy.CHOOSE_LISTED_SESSION)
    session = {**sessions[0], "model_config": json_or_none(sessions[0].get("model_config_json"))}
    rows = rows_as_objects(db, "SELECT * FROM messages WHERE session_id = ? ORDER BY id", own_id)
    messages = [
        {
            "role": row.get("role"),
            "created": row.get("created_timestamp"),
            "content": json_or_none(row.get("content_json")),
            "metadata": json_or_none(row.get("metadata_json")),
        }
        for row in rows
    ]
    messages.sort(key=lambda message: int(read_time(message["created"])))
    ledger = []
    if "usage_ledger" in tables_of(db):
        ledger = rows_as_objects(db, "SELECT * FROM usage_ledger WHERE session_id = ?", own_id)
    return _records(session, messages, ledger)


def from_export(path: Path) -> Iterator[Json]:
    """What `goose session export --format json` prints. Any other file has no records."""
    is_like_one = find_in_head(str(path), rb'("working_dir")\s*:', 4096)
    session = read_settings(path) if is_like_one else {}
    if not isinstance(session.get("conversation"), list):
        return iter(())
    messages = [as_object(message) for message in as_list(session["conversation"])]
    return _records({**session, "started": session.get("created_at")}, messages, [])


def _records(session: Json, messages: list[Json], ledger: list[Json]) -> Iterator[Json]:
    yield {
        "type": "goose",
        "id": session.get("id"),
        "working_dir": session.get("working_dir"),
        "session_type": session.get("session_type"),
        "parent": session.get("parent_session_id"),
        "created": session.get("started"),
    }
    yield from _with_kinds(messages)
    totals = {name: count for name, count in session.items() if name.startswith("accumulated_")}
    state = {field: session.get(field) for field in _STATE_FIELDS}
    yield {"type": "state", **state, **totals, "ledger": ledger}


def _with_kinds(messages: list[Json]) -> Iterator[Json]:
    """A row that the person does not see is context, or a compaction's summary."""
    last_prompt, summary_at = "", None
    for number, message in enumerate(messages):
        record = {field: message.get(field) for field in ("role", "created", "content")}
        text = _text_of(message) if message.get("role") == "user" else ""
        if _is_summary(messages, number):
            record["kind"], summary_at = "summary", number
        elif _is_hidden(message):
            record["kind"] = "context"
        elif text and text == last_prompt and summary_at == number - 2:
            record["kind"] = "context"  # After a compaction in mid-turn, Goose repeats the prompt.
        elif text:
            last_prompt = text
        yield record


def _is_summary(messages: list[Json], number: int) -> bool:
    """Goose follows a summary with a hidden note from the assistant, on how to go on."""
    pair = messages[number : number + 2]
    if not number or [message.get("role") for message in pair] != ["user", "assistant"]:
        return False
    earlier = as_object(messages[number - 1].get("metadata"))
    return all(map(_is_hidden, pair)) and earlier.get("agentVisible") is False


def _is_hidden(message: Json) -> bool:
    return as_object(message.get("metadata")).get("userVisible") is False


def _text_of(message: Json) -> str:
    parts = parts_of(message.get("content"))
    return "\n".join(as_text(part.get("text")) for part in parts if part.get("type") == "text")
