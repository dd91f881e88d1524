"""Writing digests into the index."""

from __future__ import annotations

import os
import sqlite3
from functools import lru_cache

from edgar.base.project import find_project
from edgar.base.text import well_formed
from edgar.search import vocabulary
from edgar.search.digest import Digest, Known
from edgar.search.index import FIRST_SLOT, SLOT_SHIFT, Index, document_range
from edgar.search.tokens import prepared


def project_of(cwd: str) -> str:
    if not os.path.isabs(cwd) or len(cwd) > 4096:
        return cwd
    return well_formed(str(find_project(cwd).root))


class Store:
    """Gathers changes, and writes them in one transaction. Each session changes as a whole."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._pending: list[tuple[int, Digest]] = []
        self._project_of = lru_cache(None)(project_of)
        self.pending_characters = 0

    def known(self, session_id: str) -> tuple[bytes | None, list[Known]]:
        """The stored scan of a session, and its documents."""
        query = "SELECT number, scan FROM sessions JOIN scans USING (number) WHERE id = ?"
        for number, scan in self._index.rows(query, (session_id,)):
            first, last = document_range(number)
            documents = self._index.rows(
                "SELECT position, turn, place, chain FROM documents WHERE id BETWEEN ? AND ?",
                (first + (FIRST_SLOT << SLOT_SHIFT), last),
            )
            return scan, [Known(*document) for document in documents]
        return None, []

    def add(self, stamp: int, digest: Digest) -> None:
        self._pending.append((stamp, digest))
        self.pending_characters += sum(map(len, digest.words)) + len(digest.scan or b"") // 4

    def flush(self) -> None:
        if not self._pending:
            return
        with self._index.transaction() as db:
            written = [(self._write(db, stamp, digest), digest) for stamp, digest in self._pending]
            # FTS5 writes a segment whenever another statement ends or a row id falls.
            db.executemany(
                "INSERT INTO words (rowid, text) VALUES (?, ?)",
                [
                    (first + document[0], text)
                    for first, digest in sorted(written, key=lambda pair: pair[0])
                    for document, text in zip(digest.documents, digest.words, strict=True)
                ],
            )
            vocabulary.note_words(db, [text for _, digest in written for text in digest.words])
        self._pending.clear()
        self.pending_characters = 0

    def remove(self, session_ids: list[str]) -> None:
        with self._index.transaction() as db:
            for session_id in session_ids:
                query = "SELECT number, key FROM sessions WHERE id = ?"
                for number, key in db.execute(query, (session_id,)).fetchall():
                    _delete_documents(db, *document_range(number))
                    _outdate_dependants(db, key)
                    for table in ("sessions", "scans", "edits", "usage"):
                        db.execute(f"DELETE FROM {table} WHERE number = ?", (number,))
                db.execute("UPDATE sessions SET linked = 0 WHERE parent = ?", (session_id,))
            vocabulary.forget_words(db)

    def _write(self, db: sqlite3.Connection, stamp: int, digest: Digest) -> int:
        row = {**digest.row, "stamp": stamp, "project": self._project_of(digest.row["cwd"])}
        query = "SELECT number, key, problems, listed, parent FROM sessions WHERE id = ?"
        old = db.execute(query, (row["id"],)).fetchone()
        row["number"] = old[0] if old else None
        if old and row["origin"] and not row["parent"]:
            row["parent"] = old[4]  # Inferred earlier, from evidence that may be gone by now.
        number = db.execute(
            f"REPLACE INTO sessions ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
            list(row.values()),
        ).lastrowid
        assert number is not None
        first, last = document_range(number)
        if old:
            _delete_documents(db, first, first + (1 << SLOT_SHIFT) - 1)
            taken_back = _delete_documents(
                db, first + (FIRST_SLOT + digest.kept << SLOT_SHIFT), last
            )
            db.execute("DELETE FROM edits WHERE number = ?", (number,))
            # Growing changes nothing for a fork. What is taken back, it must index itself.
            changed = old[1:4] != (row["key"], row["problems"], row["listed"])
            if changed or taken_back:
                _outdate_dependants(db, old[1])
        else:
            _outdate_dependants(db, row["key"])
        db.execute("INSERT OR REPLACE INTO scans VALUES (?, ?)", (number, digest.scan))
        db.executemany(
            "INSERT INTO documents VALUES (? + ?, ?, ?, ?, ?, ?, ?, ?)",
            [(first, *document) for document in digest.documents],
        )
        if digest.edits:
            db.executemany(
                "INSERT OR IGNORE INTO edits VALUES (?, ?)", [(number, p) for p in digest.edits]
            )
        return first


def _outdate_dependants(db: sqlite3.Connection, key: str) -> None:
    db.execute("UPDATE sessions SET stamp = 0 WHERE base_key = ? AND key != ?", (key, key))


def _delete_documents(db: sqlite3.Connection, first: int, last: int) -> int:
    query = "SELECT id, text FROM documents WHERE id BETWEEN ? AND ?"
    old = [(key, prepared(text)) for key, text in db.execute(query, (first, last))]
    db.executemany("INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", old)
    db.execute("DELETE FROM documents WHERE id BETWEEN ? AND ?", (first, last))
    return len(old)
