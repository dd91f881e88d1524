"""Taking a session's entries out of OpenClaw's database. They are lines of Pi's format."""

from __future__ import annotations

import io
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path

from edgar.agents.storage import rows_as_objects, tables_of
from edgar.base.errors import EdgarError
from edgar.base.files import file_inside
from edgar.transcript.codec import loads
from edgar.transcript.model import Json, as_object
from edgar.transcript.stream import MAX_LINE_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_COLD = "session_transcript_cold_archives"
_MOST_COLD_BYTES = 512 * 2**20


def from_database(db: sqlite3.Connection, session_id: str) -> Iterator[object]:
    query = "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq"
    for row in rows_as_objects(db, query, session_id) or _cold_rows(db, session_id):
        text = row.get("event_json")
        data = str(text).encode() if text else _unpacked(row.get("event_zstd"), MAX_LINE_BYTES)
        yield _parsed(data)


def _cold_rows(db: sqlite3.Connection, session_id: str) -> Iterator[Json]:
    """Where cold storage is on, an idle session's rows move into one compressed file or value."""
    if _COLD not in tables_of(db):
        return
    for archive in rows_as_objects(db, f"SELECT * FROM {_COLD} WHERE session_id = ?", session_id):
        database = Path(db.execute("PRAGMA database_list").fetchone()[2])
        folder, name = database.parents[1] / "sessions" / "cold", str(archive["archive_name"])
        file = file_inside(folder, name)
        data = _unpacked(archive["archive_blob"] or (file and file.read_bytes()), _MOST_COLD_BYTES)
        if not data:
            raise EdgarError(f"{folder / name} is missing or damaged.", "Restore it from a backup.")
        lines = (as_object(_parsed(line)) for line in data.splitlines())
        yield from (as_object(line.get("row")) for line in lines if line.get("kind") == "event")


def _unpacked(data: object, most_bytes: int) -> bytes:
    try:
        return zstd.ZstdFile(io.BytesIO(data)).read(most_bytes) if isinstance(data, bytes) else b""
    except (zstd.ZstdError, EOFError):
        return b""


def _parsed(data: bytes) -> object:
    """What is no object makes a line that counts as damaged."""
    try:
        return loads(data)
    except ValueError:
        return "damaged"
