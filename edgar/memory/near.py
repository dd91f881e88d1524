"""Finding the active facts that say nearly the same as a text, or its opposite."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from edgar.memory import similarity
from edgar.memory.model import MAX_CHARACTERS, Fact
from edgar.memory.store import Store

#: Raise this when `similarity.terms` changes: stores then index their facts again.
TERMS_VERSION = 1

# These bound the work, so that an add costs the same however much is remembered.
FACTS_PER_TERM = 200
CANDIDATES = 30


class Neighbour(NamedTuple):
    fact: Fact
    score: float
    #: Close enough that the gate holds a new fact back.
    near: bool


def terms_version() -> str:
    return str(TERMS_VERSION)


def index_terms(text: str) -> set[str]:
    return set(similarity.terms(text[:MAX_CHARACTERS]))


def neighbours(store: Store, text: str, skip: Collection[int] = ()) -> list[Neighbour]:
    """The active facts most like `text`, best first. Near ones come before all others."""
    found = []
    for fact in store.by_ids(_candidates(store, text, skip)):
        score = similarity.relatedness(text[:MAX_CHARACTERS], fact.text[:MAX_CHARACTERS])
        if fact.status == "active" and score > 0:
            found.append(Neighbour(fact, score, score >= similarity.NEAR))
    return sorted(found, key=lambda n: (-n.score, -n.fact.id))


def _candidates(store: Store, text: str, skip: Collection[int]) -> list[int]:
    """The facts that share most terms with `text`, rare terms counting most."""
    weights: Counter[int] = Counter()
    query = "SELECT fact FROM terms WHERE term = ? AND project = ? ORDER BY fact DESC LIMIT ?"
    for term in sorted(index_terms(text)):
        holders = [
            id
            for project in store.projects
            for (id,) in store.db.execute(query, (term, project, FACTS_PER_TERM))
            if id not in skip
        ]
        for id in holders:
            weights[id] += 1000 // len(holders) + 50
    return [id for id, _ in weights.most_common(CANDIDATES)]
