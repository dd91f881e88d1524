"""The indexes of active facts: two for recall, and the terms that find near matches."""

from __future__ import annotations

import sqlite3
from contextlib import closing

from edgar import redact
from edgar.memory import similarity
from edgar.memory.connection import in_memory
from edgar.memory.model import MAX_CHARACTERS
from edgar.memory.view import outgoing, redaction_sum

TEXT_INDEXES = ("stems", "trigrams")
#: Raise this when `similarity.terms` changes: stores then index their facts again.
TERMS_VERSION = "4"


def terms_of(text: str) -> set[str]:
    return set(similarity.terms(text[:MAX_CHARACTERS]))


def add(db: sqlite3.Connection, id: int, text: str, project: int) -> None:
    for table in TEXT_INDEXES:
        db.execute(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", (id, text))
    db.executemany("INSERT OR IGNORE INTO terms VALUES (?, ?, ?)", _terms(id, text, project))


def remove(db: sqlite3.Connection, id: int, text: str, project: int) -> None:
    for table in TEXT_INDEXES:
        db.execute(
            f"INSERT INTO {table} ({table}, rowid, text) VALUES ('delete', ?, ?)", (id, text)
        )
    db.executemany(
        "DELETE FROM terms WHERE term = ? AND project = ? AND fact = ?", _terms(id, text, project)
    )


def rebuild(db: sqlite3.Connection) -> None:
    rebuild_text_indexes(db)
    _rebuild_terms(db)


def rebuild_text_indexes(db: sqlite3.Connection) -> None:
    for table in TEXT_INDEXES:
        db.execute(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")


def bring_up_to_date(db: sqlite3.Connection) -> None:
    """Derive again what this edgar derives otherwise than the last one did."""
    if not terms_are_current(db):
        _rebuild_terms(db)
    rules = str(redact.VERSION)
    if db.execute("SELECT value FROM meta WHERE name = 'redaction'").fetchone() != (rules,):
        for row in db.execute(
            "SELECT id, text, topic FROM facts WHERE status = 'active'"
        ).fetchall():
            note_if_redacted(db, *row)
        db.execute("INSERT OR REPLACE INTO meta VALUES ('redaction', ?)", (rules,))


def note_if_redacted(db: sqlite3.Connection, id: int, text: str, topic: str) -> None:
    if (outgoing(text), outgoing(topic)) == (text, topic):
        db.execute("UPDATE facts SET redacted = ? WHERE id = ?", (redaction_sum(text, topic), id))


def is_sound(db: sqlite3.Connection) -> bool:
    """Whether exactly the active facts are indexed. Checks a copy, as FTS5's check is a write."""
    with closing(in_memory()) as copy:
        copy.deserialize(db.serialize())  # Unlike a backup, this works inside an operation.
        try:
            for table in TEXT_INDEXES:
                copy.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('integrity-check', 1)")
        except sqlite3.DatabaseError:
            return False
    return not terms_are_current(db) or set(db.execute("SELECT * FROM terms")) == _all_terms(db)


def terms_are_current(db: sqlite3.Connection) -> bool:
    stored = db.execute("SELECT value FROM meta WHERE name = 'terms'").fetchone()
    return bool(stored == (TERMS_VERSION,))


def _rebuild_terms(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM terms")
    db.executemany("INSERT INTO terms VALUES (?, ?, ?)", sorted(_all_terms(db)))
    db.execute("INSERT OR REPLACE INTO meta VALUES ('terms', ?)", (TERMS_VERSION,))


def _all_terms(db: sqlite3.Connection) -> set[tuple[str, int, int]]:
    rows = db.execute("SELECT id, text, project FROM facts WHERE status = 'active'").fetchall()
    similarity.prepare(text[:MAX_CHARACTERS] for _, text, _ in rows)
    return {term for row in rows for term in _terms(*row)}


def _terms(id: int, text: str, project: int) -> list[tuple[str, int, int]]:
    return [(term, project, id) for term in terms_of(text)]
