"""Finding the active facts that say nearly the same as a text, or its opposite."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from edgar.base.context import Context
from edgar.memory import index, similarity
from edgar.memory.connection import copy_in_memory
from edgar.memory.model import MAX_CHARACTERS, Fact
from edgar.memory.store import Store, reading

# These bound the work, so that an add costs the same however much is remembered.
FACTS_PER_TERM = 200
CANDIDATES = 30
#: Below this, two facts have little more than a word in common.
_LOWEST_SCORE = similarity.NEAR / 2


class Neighbour(NamedTuple):
    fact: Fact
    score: float


@contextmanager
def reading_with_terms(context: Context) -> Iterator[Store]:
    """Read memory in order to find neighbours, which must be those that a write would find.

    After an upgrade the stored terms are out of date until the first write, so a copy is used.
    """
    with reading(context) as store:
        if index.terms_are_current(store.db):
            yield store
            return
        with closing(copy_in_memory(store.db)) as copy:
            index.bring_up_to_date(copy)
            yield Store(copy, context)


def neighbours(store: Store, text: str, skip: Collection[int] = ()) -> list[Neighbour]:
    """The active facts that are like `text` enough to be worth a look, best first."""
    text = text[:MAX_CHARACTERS]
    cosines = _alike_in_meaning(store, text, skip) if store.context.config.semantic else {}
    candidates = store.by_ids(dict.fromkeys([*_candidates(store, text, skip), *cosines]))
    similarity.prepare(fact.text[:MAX_CHARACTERS] for fact in candidates)
    found = []
    for fact in candidates:
        score = similarity.relatedness(text, fact.text[:MAX_CHARACTERS], cosines.get(fact.id, 0))
        if fact.status == "active" and score >= _LOWEST_SCORE:
            found.append(Neighbour(fact, score))
    return sorted(found, key=lambda neighbour: (-neighbour.score, -neighbour.fact.id))


def rivals(store: Store, text: str, skip: Collection[int] = ()) -> list[Fact]:
    """The active facts that are so like `text` that the gate would hold it, best first."""
    return rivals_among(neighbours(store, text, skip))


def rivals_among(neighbours: list[Neighbour]) -> list[Fact]:
    return [neighbour.fact for neighbour in neighbours if neighbour.score >= similarity.NEAR]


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
    for term in sorted(index.terms_of(text)):
        holders = [
            id
            for project in store.projects
            for (id,) in store.db.execute(query, (term, project, FACTS_PER_TERM))
            if id not in skip
        ]
        for id in holders:
            weights[id] += 1000 // len(holders) + 50
    return [id for id, _ in weights.most_common(CANDIDATES)]
