"""The indexes of active facts: two for recall, and the terms that find near matches."""

from __future__ import annotations

import sqlite3

from edgar.memory import near

TEXT_INDEXES = ("stems", "trigrams")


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
    for table in TEXT_INDEXES:
        db.execute(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")
    _rebuild_terms(db)


def bring_up_to_date(db: sqlite3.Connection) -> None:
    """Make the terms again if this edgar derives them otherwise than the last one did."""
    if not _terms_are_current(db):
        _rebuild_terms(db)


def is_sound(db: sqlite3.Connection) -> bool:
    """Whether exactly the active facts are indexed. Checks a copy, as FTS5's check is a write."""
    from contextlib import closing

    from edgar.memory.database import scratch

    with closing(scratch()) as copy:
        copy.deserialize(db.serialize())
        try:
            for table in TEXT_INDEXES:
                copy.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('integrity-check', 1)")
        except sqlite3.DatabaseError:
            return False
    return not _terms_are_current(db) or set(db.execute("SELECT * FROM terms")) == _all_terms(db)


def _terms_are_current(db: sqlite3.Connection) -> bool:
    stored = db.execute("SELECT value FROM meta WHERE name = 'terms'").fetchone()
    return bool(stored == (near.terms_version(),))


def _rebuild_terms(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM terms")
    db.executemany("INSERT INTO terms VALUES (?, ?, ?)", sorted(_all_terms(db)))
    db.execute("INSERT OR REPLACE INTO meta VALUES ('terms', ?)", (near.terms_version(),))


def _all_terms(db: sqlite3.Connection) -> set[tuple[str, int, int]]:
    rows = db.execute("SELECT id, text, project FROM facts WHERE status = 'active'")
    return {term for row in rows for term in _terms(*row)}


def _terms(id: int, text: str, project: int) -> list[tuple[str, int, int]]:
    return [(term, project, id) for term in near.index_terms(text)]
