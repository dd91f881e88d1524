"""Turning a Hermes session into lines: a header, the messages, each undo, and a state.

Hermes flags a row when it is undone or compacted. The flags stay out of the lines, so that those
of finished turns never change.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from itertools import groupby

from edgar.agents.chat_completions import parsed
from edgar.agents.content import parts_of
from edgar.agents.hermes.rows import Row, copied_from, read_rows, without_copies
from edgar.agents.storage import rows_as_objects, tables_of
from edgar.base.errors import EdgarError, Remedy
from edgar.base.when import read_time
from edgar.transcript.model import Json, as_object

_COUNTS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
_MOST_ANCESTORS = 200


def from_export(export: Json) -> Iterator[Json]:
    if "started_at" in export and "source" in export:
        yield from _records(export, read_rows(parts_of(export["messages"])), [export])


def from_database(db: sqlite3.Connection, session_id: str) -> Iterator[Json]:
    session = _session(db, session_id)
    if not session:
        raise EdgarError(
            f"Hermes no longer has the session {session_id}.", Remedy.CHOOSE_LISTED_SESSION
        )
    session["cwd"] = _folder(db, session)
    rows, parent = _rows(db, session_id), session.get("parent_session_id")
    if parent and not _is_subagent(session):
        started = read_time(session.get("started_at"))
        for row in copied_from(_rows(db, parent), rows, started):
            row.fields["inherited"] = True
    return _records(session, rows, _usage_by_model(db, session_id) or [session])


def _session(db: sqlite3.Connection, session_id: object) -> Json:
    return next(iter(rows_as_objects(db, "SELECT * FROM sessions WHERE id = ?", session_id)), {})


def _rows(db: sqlite3.Connection, session_id: object) -> list[Row]:
    query = "SELECT * FROM messages WHERE session_id = ? ORDER BY id"
    return read_rows(rows_as_objects(db, query, session_id))


def _folder(db: sqlite3.Connection, session: Json) -> object:
    """Forks and subagents record none, and work in their parent's."""
    for _ in range(_MOST_ANCESTORS):
        if session.get("cwd") or not session.get("parent_session_id"):
            break
        session = _session(db, session["parent_session_id"])
    return session.get("cwd")


def _usage_by_model(db: sqlite3.Connection, session_id: str) -> list[Json]:
    """Rows with a `task` are for side requests, which the session's own total leaves out too."""
    if "session_model_usage" not in tables_of(db):
        return []
    rows = rows_as_objects(db, "SELECT * FROM session_model_usage WHERE session_id = ?", session_id)
    return [row for row in rows if not row.get("task")]


def _is_subagent(session: Json) -> bool:
    settings = as_object(parsed(session.get("model_config")))
    return session.get("source") == "subagent" or "_delegate_from" in settings


def _records(session: Json, rows: list[Row], usage: list[Json]) -> Iterator[Json]:
    yield {
        "type": "hermes",
        "id": session.get("id"),
        "source": session.get("source"),
        "caller" if _is_subagent(session) else "parent": session.get("parent_session_id"),
        "timestamp": read_time(session.get("started_at")),
    }
    for undone, group in groupby(without_copies(rows), key=lambda row: row.undone):
        run = list(group)
        yield from ({"type": "message", **row.fields} for row in run if not row.original)
        if undone:
            yield {"type": "undo", "ids": [(row.original or row).fields["id"] for row in run]}
    yield {
        "type": "state",
        **{name: session.get(name) for name in ("cwd", "title", "model", "git_branch")},
        "usage": [
            {name: row.get(name) for name in ("model", "billing_provider", *_COUNTS)}
            for row in usage
        ],
    }
