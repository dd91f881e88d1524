"""Finding the active facts that say nearly the same as a text, or its opposite."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import islice
from typing import NamedTuple

from edgar.base.context import Context
from edgar.memory import index, similarity
from edgar.memory.connection import copy_in_memory
from edgar.memory.model import MAX_CHARACTERS, Fact
from edgar.memory.overlap import can_compete
from edgar.memory.store import Store, reading
from edgar.memory.view import id_list

# These bound the work, so that an add costs the same however much is remembered.
FACTS_PER_TERM = 200
CANDIDATES = 30
#: Below this, two facts have little more than a word in common.
_LOWEST_SCORE = similarity.NEAR / 2
#: So many facts may be alike in meaning to a text before they are taken for a crowd.
_CROWD = 3
#: The model finds unrelated facts about this alike.
_USUAL_COSINE = 0.15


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


def neighbours(
    store: Store, text: str, skip: Collection[int] = (), paths: Collection[str] = ()
) -> list[Neighbour]:
    """The active facts for the same files that are like `text` enough for a look, best first."""
    text = text[:MAX_CHARACTERS]
    cosines = _alike_in_meaning(store, text, skip) if store.context.config.semantic else {}
    by_words = islice(
        _for_same_files(store, _by_shared_terms(store, text, skip), paths), CANDIDATES
    )
    ids = dict.fromkeys([*by_words, *_for_same_files(store, list(cosines), paths)])
    candidates = [fact for fact in store.by_ids(ids) if fact.status == "active"]
    similarity.prepare(fact.text[:MAX_CHARACTERS] for fact in candidates)
    found = []
    for fact in candidates:
        score = similarity.relatedness(text, fact.text[:MAX_CHARACTERS], cosines.get(fact.id, 0))
        if score >= _LOWEST_SCORE:
            found.append(Neighbour(fact, score))
    return sorted(found, key=lambda neighbour: (-neighbour.score, -neighbour.fact.id))


def rivals(
    store: Store, text: str, skip: Collection[int] = (), paths: Collection[str] = ()
) -> list[Fact]:
    """The active facts that are so like `text` that the gate would hold it, best first."""
    return rivals_among(neighbours(store, text, skip, paths))


def rivals_among(neighbours: list[Neighbour]) -> list[Fact]:
    return [neighbour.fact for neighbour in neighbours if neighbour.score >= similarity.NEAR]


def _for_same_files(store: Store, ids: list[int], paths: Collection[str]) -> Iterator[int]:
    """Those that can compete with a fact for `paths`, in order. It reads only as far as needed."""
    competes = cache(lambda theirs: can_compete(paths, theirs.splitlines()))
    for start in range(0, len(ids), CANDIDATES):
        some = ids[start : start + CANDIDATES]
        found = dict(store.db.execute(f"SELECT id, paths FROM facts WHERE id IN ({id_list(some)})"))
        yield from (id for id in some if competes(found[id]))


def _alike_in_meaning(store: Store, text: str, skip: Collection[int]) -> dict[int, float]:
    from edgar.memory.semantic import retriever_of

    # This comes before the import, as it turns telemetry off and reports a missing library.
    retriever_of(store.context)
    from edgar.memory.semantic.nearest import nearest_facts

    hits = [(id, cosine) for id, cosine in nearest_facts(store, text, CANDIDATES) if id not in skip]
    # Among many facts on one topic, some are always alike. Only what stands out of them counts.
    crowd = hits[_CROWD][1] if len(hits) > _CROWD else 0
    return {id: cosine - max(0, crowd - _USUAL_COSINE) for id, cosine in hits}


def _by_shared_terms(store: Store, text: str, skip: Collection[int]) -> list[int]:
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
    return [id for id, _ in weights.most_common()]
