"""The `semantic` extra: likeness in meaning, by a small embedding model that runs locally."""

from __future__ import annotations

import os
from functools import cache
from itertools import islice
from pathlib import Path

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.retrievers import Documents

# These bound one call. What it leaves without a vector is embedded by later calls.
MOST_DOCUMENTS = 100_000
MOST_NEW_CHARACTERS = 150_000
#: More than the model reads of a document, and little enough to hold them all.
_CHARACTERS_HELD = 1_000

#: The model finds any two English texts about this alike.
_BY_CHANCE = 0.15


class SemanticRetriever:
    """Scores documents by the cosine between their vectors and the query's."""

    def __init__(self, cache_folder: str) -> None:
        # Otherwise ONNX Runtime stores a device id and reports to its maker, from its import on.
        os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        try:
            from edgar.memory.semantic.model import Model
            from edgar.memory.semantic.vectors import Vectors
        except ImportError as error:
            raise EdgarError(
                f"`semantic` is on, but {error.name} is not installed.",
                "Install `edgar-tui[semantic]`, or turn it off in the settings.",
            ) from None
        self.model = Model(Path(cache_folder))
        self.vectors = Vectors(Path(cache_folder), self.model)

    def retrieve(self, query: str, documents: Documents, limit: int) -> list[tuple[str, float]]:
        if not is_readable(query):
            return []
        readable = [
            (key, text[:_CHARACTERS_HELD])
            for key, text in islice(documents, MOST_DOCUMENTS)
            if is_readable(text)
        ]
        cosines = self.vectors.cosines(query, [text for _, text in readable], MOST_NEW_CHARACTERS)
        hits = [
            (key, min(c, 1.0))
            for (key, _), c in zip(readable, cosines, strict=True)
            if c > _BY_CHANCE
        ]
        return sorted(hits, key=lambda hit: -hit[1])[:limit]


def prepare(context: Context) -> None:
    """Load the model, if it is on, so that no download happens while memory is locked."""
    if context.config.semantic:
        retriever_of(context).model.embed([""])


def retriever_of(context: Context) -> SemanticRetriever:
    return _retriever(str(context.home.cache / "retrievers" / "semantic"))


@cache
def _retriever(cache_folder: str) -> SemanticRetriever:
    return SemanticRetriever(cache_folder)


def is_readable(text: str) -> bool:
    """The model knows English. To it, all texts in another script look alike."""
    start = text[:200]
    if start.isascii():
        return bool(start.strip())
    return sum(c.isalpha() and c > "\u024f" for c in start) * 5 < len(start)
