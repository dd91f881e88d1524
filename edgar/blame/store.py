"""`blame.db`: the passages and commits of sessions, and git's answers. It is a cache."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import TypeVar

from edgar.base import log
from edgar.base.errors import EdgarError
from edgar.base.files import locked, touch_private
from edgar.base.home import Home
from edgar.blame.records import OwnCommit, Passage, file_name
from edgar.transcript.source import SessionKey

Result = TypeVar("Result")

#: Raise it when the schema, the prints or what is extracted changes.
_LAYOUT = 2
_SCHEMA = f"""
BEGIN IMMEDIATE;
DROP TABLE IF EXISTS sessions;
DROP TABLE IF EXISTS passages;
DROP TABLE IF EXISTS commits;
DROP TABLE IF EXISTS answers;
CREATE TABLE sessions (session TEXT PRIMARY KEY, stamp);
CREATE TABLE passages (name, {", ".join(Passage._fields)});
CREATE INDEX passages_by_name ON passages (name);
CREATE INDEX passages_by_session ON passages (session);
CREATE TABLE commits ({", ".join(OwnCommit._fields)});
CREATE TABLE answers (question TEXT UNIQUE, answer TEXT);
PRAGMA user_version = {_LAYOUT};
COMMIT;
"""
_PASSAGES = f"SELECT {', '.join(Passage._fields)} FROM passages"
_MOST_ANSWERS = 2000


class Store:
    def __init__(self, path: Path | None) -> None:
        """Without a path it is in memory."""
        if path:
            touch_private(path)
        self._db = sqlite3.connect(path or ":memory:", timeout=600)
        try:
            self._db.execute("PRAGMA synchronous = OFF")
            if not self._is_current():
                with locked(path.with_suffix(".lock")) if path else nullcontext():
                    if not self._is_current():  # Another process may have come first.
                        self._db.executescript(_SCHEMA)
        except Exception:
            self.close()
            raise

    def _is_current(self) -> bool:
        return bool(self._db.execute("PRAGMA user_version").fetchone()[0] == _LAYOUT)

    def close(self) -> None:
        self._db.close()

    def stamps(self) -> dict[SessionKey, int]:
        return dict(self._db.execute("SELECT session, stamp FROM sessions"))

    def replace(
        self, key: SessionKey, stamp: int, passages: list[Passage], commits: list[OwnCommit]
    ) -> None:
        rows = [(file_name(passage.path), *passage) for passage in passages]
        with self._db as db:
            self._delete(key)
            db.execute("INSERT INTO sessions VALUES (?, ?)", (key, stamp))
            db.executemany(f"INSERT INTO passages VALUES (?{', ?' * len(Passage._fields)})", rows)
            db.executemany("INSERT INTO commits VALUES (?, ?, ?, ?, ?)", commits)

    def remove(self, keys: Iterable[SessionKey]) -> None:
        with self._db:
            for key in keys:
                self._delete(key)

    def _delete(self, key: SessionKey) -> None:
        for table in ("sessions", "passages", "commits"):
            self._db.execute(f"DELETE FROM {table} WHERE session = ?", (key,))

    def passages_named(self, name: str, *, removals: bool) -> list[Passage]:
        """Those in files of that name, in whichever folder."""
        query = f"{_PASSAGES} WHERE name = ? AND is_removal = ?"
        return list(map(Passage._make, self._db.execute(query, (name, removals))))

    def passages_holding(self, prints: Sequence[str]) -> list[Passage]:
        """Those that have any of these prints. It reads them all."""
        if not prints:
            return []
        test = " OR ".join(["instr(CAST(prints AS BLOB), ?)"] * len(prints))
        query = f"{_PASSAGES} WHERE NOT is_removal AND ({test})"
        rows = self._db.execute(query, [text.encode() for text in prints])
        return list(map(Passage._make, rows))

    def commits(self) -> list[OwnCommit]:
        return list(map(OwnCommit._make, self._db.execute("SELECT * FROM commits")))

    def remembered(self, question: str, ask: Callable[[], str]) -> str:
        """The question must name all that the answer depends on."""
        query = "SELECT answer FROM answers WHERE question = ?"
        for (known,) in self._db.execute(query, (question,)).fetchall():
            return str(known)
        answer = ask()
        try:
            with self._db as db:
                last = db.execute(
                    "REPLACE INTO answers VALUES (?, ?)", (question, answer)
                ).lastrowid
                db.execute("DELETE FROM answers WHERE rowid <= ? - ?", (last, _MOST_ANSWERS))
        except sqlite3.OperationalError as error:
            log.fault("Cannot cache git's answer", error)
        return answer


def with_store(home: Home, work: Callable[[Store], Result]) -> Result:
    """If the file is damaged or cannot be written, the work is done anew in memory."""
    path = home.cache / "blame.db"
    try:
        store = Store(path)
    except (OSError, EdgarError, sqlite3.Error) as error:
        _give_up(path, error)
    else:
        try:
            with closing(store):
                return work(store)
        except sqlite3.DatabaseError as error:
            _give_up(path, error)
    with closing(Store(None)) as store:
        return work(store)


def _give_up(path: Path, error: Exception) -> None:
    log.fault(f"Cannot use {path}", error)
    with suppress(OSError):  # In a read-only home it stays.
        os.unlink(path)
