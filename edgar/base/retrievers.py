"""The interface through which another package adds its own ranking to recall and search."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import cache
from typing import Protocol

from edgar.base import log
from edgar.base.context import Context
from edgar.base.errors import EdgarError

ENTRY_POINT_GROUP = "edgar.retrievers"

Documents = Iterable[tuple[str, str]]


class Retriever(Protocol):
    def retrieve(self, query: str, documents: Documents, limit: int) -> Iterable[tuple[str, float]]:
        """Return up to `limit` pairs of (key, score from 0 to 1) for (key, text) documents."""


def chosen_retriever(context: Context) -> str:
    """The name in the settings, or "" where edgar's own word search works alone."""
    return context.config.retriever or ("semantic" if context.config.semantic else "")


def retrieve(context: Context, query: str, documents: Documents, limit: int) -> dict[str, float]:
    """Ask the chosen retriever for the scores of those documents that it finds."""
    name = chosen_retriever(context)
    try:
        retriever = _load(name, str(context.home.cache / "retrievers" / name))
        hits = [(key, float(score)) for key, score in retriever.retrieve(query, documents, limit)]
    except EdgarError:
        raise
    except Exception as error:
        log.fault(f"The retriever {name} failed", error)
        raise EdgarError(
            f"The retriever `{name}` failed ({type(error).__name__}: {error}).",
            f"Mend it, or turn it off in {context.home.config_file}.",
        ) from error
    return {str(key): score for key, score in hits if math.isfinite(score) and score > 0}


@cache
def _load(name: str, cache_folder: str) -> Retriever:
    import inspect
    from importlib.metadata import entry_points

    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name not in installed.names:
        names = ", ".join(sorted(installed.names)) or "none"
        raise EdgarError(
            f"No retriever is named `{name}`. Installed: {names}.",
            "Install it, or change the `retriever` setting.",
        )
    make: Callable[..., Retriever] = installed[name].load()
    if "cache_folder" in inspect.signature(make).parameters:
        return make(cache_folder=cache_folder)
    return make()
