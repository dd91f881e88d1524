"""The vectors of the active facts, held in memory for as long as one store is open."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy

from edgar.memory.semantic import MOST_NEW_CHARACTERS, is_readable, retriever_of
from edgar.memory.semantic.model import DIMENSIONS
from edgar.memory.semantic.vectors import Vectors
from edgar.memory.store import Store

#: One operation may add thousands of facts, so it loads the vectors of the others only once.
_of_store: WeakKeyDictionary[Store, FactVectors] = WeakKeyDictionary()


def nearest_facts(store: Store, text: str, limit: int) -> list[tuple[int, float]]:
    """The ids of the active facts nearest in meaning, with their cosines, best first."""
    if not is_readable(text):
        return []
    if store not in _of_store:
        _of_store[store] = FactVectors(retriever_of(store.context).vectors)
    return _of_store[store].nearest(store, text, limit)


class FactVectors:
    """It takes in new facts as they come. The caller checks that a fact is still active."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._ids: list[int] = []
        self._rows = numpy.empty((0, DIMENSIONS), numpy.float32)
        self._newest = 0

    def nearest(self, store: Store, text: str, limit: int) -> list[tuple[int, float]]:
        self._take_in_new_facts(store)
        if not self._ids:
            return []
        cosines = self._rows[: len(self._ids)] @ self._vectors.of_query(text)
        count = min(limit, len(cosines))
        best = numpy.argpartition(-cosines, count - 1)[:count]
        hits = [(self._ids[row], float(cosines[row])) for row in best]
        return sorted(hits, key=lambda hit: -hit[1])

    def _take_in_new_facts(self, store: Store) -> None:
        rows = store.db.execute(
            f"SELECT id, text FROM facts WHERE id > ? AND +status = 'active' AND +{store.in_view} "
            "ORDER BY id DESC",
            (self._newest,),
        ).fetchall()
        self._newest = rows[0][0] if rows else self._newest
        texts = {id: text for id, text in rows if is_readable(text)}
        start = len(self._ids)
        self._ids += texts
        if len(self._ids) > len(self._rows):  # Doubling keeps the copying linear.
            self._rows = numpy.resize(self._rows, (2 * len(self._ids), DIMENSIONS))
        for block in self._vectors.of_texts(list(texts.values()), MOST_NEW_CHARACTERS):
            self._rows[start : start + len(block)] = block
            start += len(block)
