"""The cache of vectors. It holds hashes of texts and never the texts."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy

from edgar.base import log
from edgar.base.files import touch_private
from edgar.memory.semantic.model import DIMENSIONS, MOST_CHARACTERS, REVISION, Model

MOST_STORED = 300_000
_ROWS_AT_ONCE = 500


class Vectors:
    """Vectors are stored as signed bytes. A cache that cannot be used only costs time."""

    def __init__(self, folder: Path, model: Model) -> None:
        self._path = folder / f"vectors-{REVISION[:12]}.db"
        self._model = model

    def cosines(self, query: str, texts: Sequence[str], most_new_characters: int) -> list[float]:
        """Each text's cosine with the query. It is 0 for a text that had to wait for a vector."""
        if not texts:
            return []
        wanted = self.of_query(query)
        blocks = self.of_texts(texts, most_new_characters)
        return [cosine for block in blocks for cosine in (block @ wanted).tolist()]

    def of_query(self, query: str) -> Any:
        return self._model.embed([query])[0]

    def of_texts(self, texts: Sequence[str], most_new_characters: int) -> Iterator[Any]:
        """Their vectors, of length 1 or else all zeros, in matrices of a few hundred rows."""
        if not texts:
            return
        digests = [_digest(text) for text in texts]
        known = self._load(digests)
        new: dict[bytes, str] = {}
        for digest, text in zip(digests, texts, strict=True):
            if digest not in known and digest not in new and most_new_characters > 0:
                new[digest] = text
                most_new_characters -= min(len(text), MOST_CHARACTERS) + 20
        made = self._model.embed(list(new.values()))
        packed = {
            digest: numpy.rint(vector * (127 / abs(vector).max())).astype(numpy.int8).tobytes()
            for digest, vector in zip(new, made, strict=True)
        }
        self._store(packed)
        known |= packed

        absent = bytes(DIMENSIONS)
        for start in range(0, len(digests), _ROWS_AT_ONCE):
            rows = b"".join(known.get(d, absent) for d in digests[start : start + _ROWS_AT_ONCE])
            matrix = numpy.frombuffer(rows, numpy.int8).reshape(-1, DIMENSIONS).astype("float32")
            yield matrix / numpy.maximum(numpy.linalg.norm(matrix, axis=1, keepdims=True), 1)

    def _load(self, digests: list[bytes]) -> dict[bytes, bytes]:
        known: dict[bytes, bytes] = {}
        try:
            with closing(self._open()) as db:
                for start in range(0, len(digests), _ROWS_AT_ONCE):
                    some = digests[start : start + _ROWS_AT_ONCE]
                    marks = ",".join("?" * len(some))
                    known.update(
                        db.execute(f"SELECT * FROM vectors WHERE digest IN ({marks})", some)
                    )
        except (sqlite3.OperationalError, OSError) as error:
            log.fault("Reading the cache of vectors", error)
        except sqlite3.DatabaseError as error:
            log.fault("The cache of vectors is damaged, and is made again", error)
            with suppress(OSError):  # In a read-only home it has to stay.
                self._path.unlink()
        return known

    def _store(self, vectors: dict[bytes, bytes]) -> None:
        if not vectors:
            return
        try:
            with closing(self._open()) as db, db:
                db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())
                newest = "SELECT max(rowid) FROM vectors"
                db.execute(f"DELETE FROM vectors WHERE rowid <= ({newest}) - ?", (MOST_STORED,))
        except (sqlite3.Error, OSError) as error:
            log.fault("Writing the cache of vectors", error)

    def _open(self) -> sqlite3.Connection:
        touch_private(self._path)
        db = sqlite3.connect(self._path, timeout=2)
        try:
            db.execute("CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB)")
        except sqlite3.Error:
            db.close()
            raise
        return db


def _digest(text: str) -> bytes:
    return blake2b(text[:MOST_CHARACTERS].encode(errors="replace"), digest_size=12).digest()
