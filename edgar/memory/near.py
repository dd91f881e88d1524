"""Finding the active facts that say nearly the same as a text, or its opposite."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from edgar.memory import similarity
from edgar.memory.model import MAX_CHARACTERS, Fact
from edgar.memory.store import Store

#: Raise this when `similarity.terms` changes: stores then index their facts again.
TERMS_VERSION = 2

# These bound the work, so that an add costs the same however much is remembered.
FACTS_PER_TERM = 200
CANDIDATES = 30
#: Below this, two facts have little more than a word in common.
AKIN = similarity.NEAR / 2


class Neighbour(NamedTuple):
    fact: Fact
    score: float
    #: Close enough that the gate holds a new fact back.
    near: bool

    @property
    def akin(self) -> bool:
        """Close enough to be worth a person's look."""
        return self.score >= AKIN


def terms_version() -> str:
    return str(TERMS_VERSION)


def index_terms(text: str) -> set[str]:
    return set(similarity.terms(text[:MAX_CHARACTERS]))


def neighbours(store: Store, text: str, skip: Collection[int] = ()) -> list[Neighbour]:
    """The active facts most like `text`, best first. Near ones come before all others."""
    text = text[:MAX_CHARACTERS]
    cosines = _alike_in_meaning(store, text, skip) if store.context.config.semantic else {}
    found = []
    for fact in store.by_ids(dict.fromkeys([*_candidates(store, text, skip), *cosines])):
        score = similarity.relatedness(text, fact.text[:MAX_CHARACTERS], cosines.get(fact.id, 0))
        if fact.status == "active" and score > 0:
            found.append(Neighbour(fact, score, score >= similarity.NEAR))
    return sorted(found, key=lambda n: (-n.score, -n.fact.id))


def _alike_in_meaning(store: Store, text: str, skip: Collection[int]) -> dict[int, float]:
    from edgar.memory.semantic import retriever_of

    query = f"SELECT id, text FROM facts WHERE status = 'active' AND {store.in_view} ORDER BY -id"
    facts = [(str(id), known) for id, known in store.db.execute(query) if id not in skip]
    hits = retriever_of(store.context).retrieve(text, facts, CANDIDATES)
    return {int(key): cosine for key, cosine in hits}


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
