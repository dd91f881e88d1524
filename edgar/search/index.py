"""The index's database. It is a cache: when it is damaged or outdated, it is made anew."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import Any

from edgar.base.files import locked, touch_private
from edgar.base.home import Home

#: Raise it whenever the schema, an adapter, the tokens or the redaction rules change.
VERSION = 2

# A document's id is its session's number, its place among what was said, and its length class.
# Ranking then needs no more than the ids that FTS5 returns.
SESSION_SHIFT = 30
SLOT_SHIFT = 4
TITLE_SLOT = 0
FIRST_SLOT = 2  # Not 1: a title is no message's neighbour.

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS sessions (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, stamp INTEGER NOT NULL,
    agent, key, path, cwd, project, title, turns, messages, documents, started, updated, modified,
    model, branches, named_parent, parent, parent_turn, inherited_turns, subagent_of, origin,
    base_agent, base_key, scripted, adopted, listed, damaged, problems, unknown, spills, titled,
    borrowed,
    linked DEFAULT 0
);
CREATE INDEX IF NOT EXISTS sessions_by_base ON sessions (base_key) WHERE base_key IS NOT NULL;
CREATE TABLE IF NOT EXISTS scans (number INTEGER PRIMARY KEY, scan BLOB);
CREATE TABLE IF NOT EXISTS usage (number INTEGER PRIMARY KEY, stamp TEXT, responses BLOB);
CREATE TABLE IF NOT EXISTS edits (number INTEGER, path TEXT, PRIMARY KEY (number, path))
    WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY, position, turn, place, typed, time, chain, text
);
CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5(text, content = '', columnsize = 0, tokenize = 'ascii');
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5vocab(words, 'row');
CREATE TABLE IF NOT EXISTS vocabulary (piece TEXT);
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000), ('automerge', 16);
PRAGMA user_version = {VERSION};
"""
_UNWRITABLE = ("SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_PERM")


def is_unwritable(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(_UNWRITABLE)


def document_range(number: int) -> tuple[int, int]:
    return number << SESSION_SHIFT, (number + 1 << SESSION_SHIFT) - 1


class Index:
    """One connection, shared by threads. Where the cache cannot be written, a copy in memory."""

    def __init__(self, home: Home) -> None:
        self.path = home.cache / "index.db"
        self.in_memory = False
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None
        self._inode = 0
        #: For whatever is derived from the index and may be reused until `generation` changes.
        self.memo: dict[str, tuple[object, Any]] = {}

    @property
    def db(self) -> sqlite3.Connection:
        with self._lock:
            if self._db is None:
                self._db = self._connect()
            return self._db

    def rows(self, query: str, parameters: Sequence[object] = ()) -> list[Any]:
        with self._lock:
            return self.db.execute(query, parameters).fetchall()

    def generation(self) -> object:
        with self._lock:
            return self.rows("PRAGMA data_version"), self.db.total_changes, self._inode

    @contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
        with self._lock:
            db = self.db
            db.execute(f"BEGIN {mode}")
            try:
                yield db
                db.commit()
            finally:
                db.rollback()

    @contextmanager
    def updating(self) -> Iterator[None]:
        """Only one process updates. The others wait, and then find little left to do."""
        self.db  # noqa: B018  Connecting settles `in_memory`.
        with _IN_MEMORY_UPDATE if self.in_memory else locked(self.path.with_suffix(".lock")):
            self.follow_replacement()
            yield

    def follow_replacement(self) -> None:
        """Reconnect if the file was deleted or rebuilt since it was opened."""
        with self._lock:
            if self._db and not self.in_memory and _inode(str(self.path)) != self._inode:
                self.close()

    def discard(self) -> None:
        """Throw the index away, unless another process has just done so."""
        self_lock = nullcontext() if self.in_memory else locked(self.path.with_suffix(".lock"))
        with self_lock, self._lock:
            self.close()
            if self.in_memory:
                self._db = _with_schema(_open(":memory:"))
            elif self._inode in (0, _inode(str(self.path))):
                self._delete_files()

    def move_to_memory(self) -> None:
        with self._lock:
            self.close()
            self.in_memory = True

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None
            self.memo.clear()

    def _connect(self) -> sqlite3.Connection:
        if not self.in_memory:
            try:
                return self._connect_to_file()
            except OSError:
                self.in_memory = True
            except sqlite3.Error as error:
                if not is_unwritable(error):
                    raise
                self.in_memory = True
        memory = _open(":memory:")
        running = os.path.exists(f"{self.path}-wal")
        address = f"{self.path.as_uri()}?mode=ro{'' if running else '&immutable=1'}"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as stored:
            if _version(stored) == VERSION:
                stored.backup(memory)
                return memory
        return _with_schema(_open(":memory:"))

    def _connect_to_file(self) -> sqlite3.Connection:
        path = str(self.path)
        if os.path.exists(path):
            if not (os.access(path, os.W_OK) and os.access(self.path.parent, os.W_OK)):
                raise PermissionError(path)
            self._inode = _inode(path)
            db = _open(path)
            if _version(db) == VERSION:
                return db
            db.close()
        with locked(self.path.with_suffix(".create.lock")):
            touch_private(self.path)
            with closing(_open(path)) as db:
                current = _version(db) == VERSION
            if not current:
                self._delete_files()
                touch_private(self.path)
                with closing(_open(path)) as db:
                    db.execute("PRAGMA page_size = 16384")
                    db.execute("PRAGMA journal_mode = WAL")
                    _with_schema(db)
            self._inode = _inode(path)
            return _open(path)

    def _delete_files(self) -> None:
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                os.unlink(f"{self.path}{suffix}")


_IN_MEMORY_UPDATE = threading.Lock()


def _open(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=600, isolation_level=None, check_same_thread=False)
    # A crash of the machine can damage the file then, but a killed process cannot.
    db.execute("PRAGMA synchronous = OFF")
    return db


def _with_schema(db: sqlite3.Connection) -> sqlite3.Connection:
    db.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
    return db


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return -1
