"""The list of all checkpoints: which turn each one ends, and where its files are."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from edgar.base.errors import EdgarError
from edgar.base.files import touch_private
from edgar.base.home import Home
from edgar.transcript.source import SessionKey

#: Of the whole folder, object stores included.
FORMAT_VERSION = 1
#: The longest time from a turn's last reply to the start of its snapshot.
MAX_DELAY_SECONDS = 120
_WAIT_SECONDS = 60
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS checkpoints (
    time REAL NOT NULL, session TEXT NOT NULL, reply TEXT NOT NULL, store TEXT NOT NULL,
    checkout TEXT NOT NULL, tree TEXT NOT NULL, base_commit TEXT NOT NULL,
    skipped TEXT NOT NULL, recent TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS by_time ON checkpoints (time);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Record(NamedTuple):
    #: When the hook started.
    time: float
    session: SessionKey
    #: The `reply_digest` of the turn's last reply.
    reply: str
    #: The name of its object store.
    store: str
    checkout: str
    tree: str
    base_commit: str
    skipped: list[str]
    #: When each file was last changed or deleted, if that may have been after the reply.
    recent: dict[str, float]


def folder_of(home: Home) -> Path:
    return home.data / "checkpoints"


def reply_digest(reply: str) -> str:
    """Only the end counts, since a hook and a transcript split a reply differently."""
    line = reply.strip().rpartition("\n")[2].strip()[-200:]
    return hashlib.sha256(line.encode(errors="replace")).hexdigest()[:16]


class Records:
    def __init__(self, home: Home) -> None:
        self.path = folder_of(home) / "checkpoints.db"

    def add(self, record: Record) -> None:
        values = (*record[:-2], json.dumps(record.skipped), json.dumps(record.recent))
        touch_private(self.path)
        with self._open() as db:
            db.executescript(_SCHEMA)
            db.execute("INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)

    def between(self, start: float = 0, end: float = float("inf")) -> list[Record]:
        """The oldest first."""
        if not self.path.exists():
            return []
        with self._open() as db:
            if not _version(db):
                return []
            query = "SELECT * FROM checkpoints WHERE time BETWEEN ? AND ? ORDER BY time"
            rows = db.execute(query, (start, end)).fetchall()
            return [Record._make([*row[:-2], *map(json.loads, row[-2:])]) for row in rows]

    def remove(self, records: Sequence[Record]) -> None:
        if records:
            with self._open() as db:
                keys = [(record.time, record.session) for record in records]
                db.executemany("DELETE FROM checkpoints WHERE time = ? AND session = ?", keys)
                db.commit()
                db.execute("VACUUM")

    def check_version(self) -> None:
        """Refuse a folder that is damaged, or that a newer edgar wrote."""
        self.between(0, 0)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS)) as db, db:
                if _version(db) > FORMAT_VERSION:
                    cause = f"{self.path} was written by a newer edgar."
                    raise EdgarError(cause, "Upgrade to use it.")
                yield db
        except (sqlite3.Error, json.JSONDecodeError) as error:
            raise EdgarError(
                f"{self.path} cannot be used: {error}.",
                "If it is damaged, delete its folder, which holds only checkpoints.",
            ) from None


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
