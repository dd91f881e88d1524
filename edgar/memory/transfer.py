"""All of memory as one JSON document, and back."""

from __future__ import annotations

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, cast

from edgar.base.errors import EdgarError
from edgar.base.text import decode, one_line, well_formed
from edgar.memory import digests, index, schema, uids
from edgar.memory.boundary import clean, fact_text
from edgar.memory.connection import (
    checked_version,
    connect,
    in_memory,
    is_sqlite_file,
    refuse_newer,
)
from edgar.memory.operation import FIELDS
from edgar.memory.view import outgoing

FORMAT = "edgar-memory"
MAX_EXPORT_BYTES = 128 * 2**20

_LATEST_TIME = 2e11
_NOT_EXPORTED = ("meta", "terms", *index.TEXT_INDEXES)
_PROSE = ("text", "quote", "content", "reason", "topic")
_TYPES: dict[str, tuple[type, ...]] = {"INTEGER": (int,), "REAL": (int, float), "TEXT": (str,)}
#: Each is a table, one of its columns, and the table whose ids that column holds.
_REFERENCES = (
    ("facts", "project", "projects"),
    ("facts", "request", "requests"),
    ("changes", "fact", "facts"),
    ("changes", "operation", "operations"),
    ("operations", "target", "operations"),
)
_NO_UID = f"length(uid) != {uids.LENGTH} OR uid GLOB '*[^{uids.DIGITS}]*'"
_NO_SALT = "salt IS NULL OR length(salt) != 64 OR salt GLOB '*[^0-9a-fA-F]*'"
#: Each problem, and the rows that have it.
_IMPOSSIBLE = {
    "a fact's `uid` is not a ULID": f"facts WHERE {_NO_UID}",
    "a request's `uid` is not a ULID": f"requests WHERE {_NO_UID}",
    "an operation's `uid` is not a ULID": f"operations WHERE {_NO_UID}",
    "a purged fact's `salt` is not 64 hexadecimal digits": f"facts WHERE purged AND ({_NO_SALT})",
    "a fact that is not purged has a `salt`": "facts WHERE salt IS NOT NULL AND NOT purged",
    "a fact's `replaces` is not a list of ids": "facts WHERE replaces GLOB '*[^0-9,]*'",
    "a purged fact is not forgotten": "facts WHERE purged AND status != 'forgotten'",
    "a change of scope names no project": "changes WHERE field = 'project' "
    "AND (typeof(old) != 'integer' OR typeof(new) != 'integer')",
    "a citation has a negative length": "citations WHERE length < 0",
}


def dump(db: sqlite3.Connection) -> dict[str, object]:
    document: dict[str, object] = {
        "format": FORMAT,
        "version": schema.version_of(db),
        "key": digests.own_salt(db),
    }
    for table in _tables(db):
        rows = db.execute(f"SELECT * FROM {table}")
        names = [column[0] for column in rows.description]
        document[table] = [
            {name: _exported(name, value) for name, value in zip(names, row, strict=True)}
            for row in rows
        ]
    return document


def _exported(column: str, value: Any) -> object:
    if column == "redacted":  # It only saves work, and holds for this edgar's rules alone.
        return 0
    return outgoing(value) if column in _PROSE else value


def load(path: Path) -> sqlite3.Connection:
    """Read an export or a backup into a checked database of today's format, in memory."""
    is_backup = is_sqlite_file(path)
    db = in_memory()
    try:
        if is_backup:
            with closing(connect(path.absolute())) as backup:
                checked_version(backup, path)
                backup.backup(db)
        else:
            _fill(db, _read_document(path))
        schema.migrate(db)
        _check(db)
        _hash_again(db)
    except (sqlite3.Error, ValueError, OverflowError) as error:
        db.close()
        raise EdgarError(
            f"{path} cannot be restored: {one_line(str(error), 200)}. Nothing was changed.",
            "Use a backup, or a JSON export of edgar's memory.",
        ) from None
    return db


def copy_into(source: sqlite3.Connection, db: sqlite3.Connection) -> None:
    for table in ("meta", *_tables(db)):
        rows = source.execute(f"SELECT * FROM {table}")
        db.execute(f"DELETE FROM {table}")
        db.executemany(
            f"INSERT INTO {table} VALUES ({','.join('?' * len(rows.description))})", rows
        )
    index.rebuild(db)


def fact_count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM facts").fetchone()[0])


def _hash_again(db: sqlite3.Connection) -> None:
    """A text may have been redacted further, or edited, since its hash was made."""
    salt = digests.own_salt(db)
    rows = db.execute("SELECT id, text FROM facts WHERE NOT purged").fetchall()
    hashes = [(digests.digest(text, salt), id) for id, text in rows]
    db.executemany("UPDATE facts SET digest = ?, redacted = 0 WHERE id = ?", hashes)


def _tables(db: sqlite3.Connection) -> list[str]:
    rows = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid")
    return [name for (name,) in rows if not name.startswith((*_NOT_EXPORTED, "sqlite_"))]


def _read_document(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(MAX_EXPORT_BYTES + 1)
    if len(data) > MAX_EXPORT_BYTES:
        raise ValueError(f"it is over {MAX_EXPORT_BYTES >> 20} MiB")
    try:
        document = json.loads(decode(data, path))
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not JSON ({error.msg})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("it is not an export of edgar's memory")
    if type(document.get("version")) is not int or document["version"] < 1:
        raise ValueError("its `version` is not a whole number above 0")
    refuse_newer(document["version"], path)
    return document


def _fill(db: sqlite3.Connection, document: dict[str, Any]) -> None:
    """Build the database of the export's own version, so that migrations serve exports too."""
    schema.migrate(db, to=document["version"])
    key = document.get("key")
    if not isinstance(key, str) or len(bytes.fromhex(key)) != 32:
        raise ValueError("its `key` is not 64 hexadecimal digits")
    db.execute("UPDATE meta SET value = ? WHERE name = 'key'", (key,))
    for table in _tables(db):
        columns = {row[1]: row[2] for row in db.execute(f"PRAGMA table_info({table})")}
        rows = document.get(table)
        if not isinstance(rows, list):
            raise ValueError(f"it has no list `{table}`")
        insert = f"INSERT INTO {table} VALUES ({','.join('?' * len(columns))})"
        for number, row in enumerate(rows, 1):
            try:
                db.execute(insert, _values(row, columns))
            except (ValueError, OverflowError, sqlite3.Error) as error:
                raise ValueError(f"entry {number} of `{table}`: {error}") from None


def _values(row: object, columns: dict[str, str]) -> list[object]:
    if not isinstance(row, dict):
        raise ValueError("it is not an object")
    unknown = row.keys() - columns.keys()
    if unknown:
        raise ValueError(f"`{min(unknown)}` is not one of its fields")
    return [_value(name, declared, row.get(name)) for name, declared in columns.items()]


def _value(name: str, declared: str, value: object) -> object:
    """Check a value against its column's declared type, and clean it if it is text."""
    if value is None:
        return None
    if isinstance(value, float) and declared != "REAL" and value.is_integer():
        value = int(value)
    if not isinstance(value, _TYPES.get(declared, (int, float, str))):
        raise ValueError(f"`{name}` has the wrong type")
    if isinstance(value, str):
        return clean(value) if name in _PROSE else well_formed(value)
    if declared == "REAL" and name != "position" and not 0 <= cast(float, value) < _LATEST_TIME:
        raise ValueError(f"`{name}` is not a time in seconds")
    return value


def _check(db: sqlite3.Connection) -> None:
    for table, column, target in _REFERENCES:
        query = f"SELECT {column} FROM {table} WHERE {column} AND {column} NOT IN "
        for (id,) in db.execute(f"{query}(SELECT id FROM {target})"):
            raise ValueError(f"`{table}` names the {column} {id}, which is missing")
    for problem, rows in _IMPOSSIBLE.items():
        if db.execute(f"SELECT 1 FROM {rows} LIMIT 1").fetchone():
            raise ValueError(problem)
    unknown = {field for (field,) in db.execute("SELECT DISTINCT field FROM changes")} - FIELDS
    if unknown:
        raise ValueError(f"`{min(unknown)}` is not a field that can change")
    for id, text, kind in db.execute("SELECT id, text, kind FROM facts WHERE NOT purged"):
        try:
            fact_text(text, kind)
        except EdgarError as error:
            raise ValueError(f"fact {id}: {error.cause.rstrip('.')}") from None
