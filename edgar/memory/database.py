"""Opening the memory database, and saying what is wrong when that fails."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from edgar.base.errors import EdgarError
from edgar.base.home import Home
from edgar.memory import schema

WAIT_SECONDS = 600


def database_path(home: Home) -> Path:
    return home.data / "memory.db"


def lock_path(home: Home) -> Path:
    """Held while the database is created, and while backups are made or scrubbed."""
    return home.data / "memory.lock"


def connect(path: Path, wait: float = WAIT_SECONDS) -> sqlite3.Connection:
    """Open a file that exists. SQLite falls back to reading where it may not write."""
    db = sqlite3.connect(f"{path.as_uri()}?mode=rw", wait, isolation_level=None, uri=True)
    db.execute("PRAGMA secure_delete = ON")
    return db


def scratch() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", isolation_level=None)


def checked_version(db: sqlite3.Connection, path: Path) -> int:
    version = schema.version_of(db)
    if version < 1 or db.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID:
        raise Damaged("it is not a memory of edgar's")
    refuse_newer(version, path)
    return version


def refuse_newer(version: int, path: Path) -> None:
    if version > len(schema.MIGRATIONS):
        raise EdgarError(
            f"{path} was written by a newer edgar (format {version}; this one reads up to "
            f"{len(schema.MIGRATIONS)}), and was left untouched. Upgrade edgar."
        )


class Damaged(sqlite3.DatabaseError):
    """Damage that SQLite itself does not raise."""


@contextmanager
def open_to_read(home: Home) -> Iterator[sqlite3.Connection]:
    """One consistent view. Creates nothing, so it works where the home is read-only or absent."""
    path = database_path(home)
    with _explained(home), closing(_readable(path)) as db:
        db.execute("PRAGMA query_only = ON")
        db.execute("BEGIN")
        yield db


@contextmanager
def open_to_write(home: Home) -> Iterator[sqlite3.Connection]:
    """One transaction, which waits for other writers and is rolled back on any error."""
    from edgar.memory import backups

    path = database_path(home)
    with _explained(home):
        if not path.exists():
            _create(home)
        with closing(connect(path)) as db:
            if (version := checked_version(db, path)) < len(schema.MIGRATIONS):
                backups.before_migration(home, db, version)
                schema.migrate(db)
            db.execute("PRAGMA cache_spill = OFF")  # Readers then wait for the commit alone.
            db.execute("BEGIN IMMEDIATE")
            with db:
                yield db
            if db.total_changes:
                backups.daily(home, db)


def _readable(path: Path) -> sqlite3.Connection:
    if not path.exists():
        copy = scratch()
    else:
        db = connect(path)
        try:
            if checked_version(db, path) == len(schema.MIGRATIONS):
                return db
            db.backup(copy := scratch())
        except BaseException as error:
            db.close()
            if not isinstance(error, sqlite3.OperationalError) or not _journal(path).exists():
                raise
            copy = _recovered(path)
        db.close()
    schema.migrate(copy)
    return copy


def _recovered(path: Path) -> sqlite3.Connection:
    """A writer was killed and its journal cannot be rolled back here, so do it on a copy."""
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        for file in (_journal(path), path):
            shutil.copyfile(file, Path(folder, file.name))
        with closing(connect(Path(folder, path.name))) as db:
            checked_version(db, path)
            db.backup(copy := scratch())
    return copy


def _create(home: Home) -> None:
    """The file appears whole, so one that is empty or cut short is always damage."""
    from edgar.base.files import locked, write_file

    path = database_path(home)
    with locked(lock_path(home)), closing(scratch()) as db:
        if not path.exists():
            _journal(path).unlink(missing_ok=True)  # Of a file that was moved aside.
            schema.migrate(db)
            write_file(path, db.serialize(), replace=False)


def _journal(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


@contextmanager
def _explained(home: Home) -> Iterator[None]:
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise
    except sqlite3.DatabaseError as error:
        raise EdgarError(_explain(home, error)) from error


def _explain(home: Home, error: sqlite3.DatabaseError) -> str:
    path = database_path(home)
    name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").split("_")[0]
    if name in ("FULL", "IOERR"):
        return f"Cannot write {path} ({error}). Nothing was changed. Free some space and try again."
    if name in ("READONLY", "CANTOPEN", "PERM"):
        if not os.access(path, os.R_OK):
            return f"Cannot read {path}. Check its permissions."
        return (
            f"Cannot write {path}: it or its folder is read-only, or the disk is full. "
            "Nothing was changed. Check its permissions, or choose another home with --home."
        )
    if name in ("BUSY", "LOCKED"):
        return f"Another program has held {path} for {WAIT_SECONDS} s. End it and try again."
    if str(error).startswith(("no such module", "no such tokenizer")):
        return f"This Python's SQLite is too old ({error}). edgar needs 3.36 or later, with FTS5."
    return f"{path} is damaged ({error}), and was left as it is. {how_to_restore(home)}"


def how_to_restore(home: Home) -> str:
    from edgar.memory.backups import list_backups

    if found := list_backups(home):
        return f"Move it aside, then run `edgar memory restore {found[0]}`."
    return "Move it aside, then run `edgar memory restore FILE` with a backup or an export."
