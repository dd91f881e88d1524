"""Finding active facts by stem, fragment, synonym and topic, and by a chosen retriever."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable

from edgar.base.context import Context
from edgar.base.words import stems
from edgar.memory.model import Fact
from edgar.memory.query import Wanted, spellings, wanted_words
from edgar.memory.store import Store
from edgar.memory.view import id_list

# What a hit counts for, beside one of the word itself.
SYNONYM_WEIGHT = 0.6
TOPIC_WEIGHT = 0.6
FRAGMENT_WEIGHT = 0.4
RETRIEVER_WEIGHT = 0.5
#: The best hits so far are ranked again, shorter facts first among equals.
SHORTLIST = 100


def word_scores(store: Store, query: str, limit: int) -> dict[int, float]:
    """Scores from 0 to 1 for the best facts that can be seen from here."""
    total = store.value("SELECT count(*) FROM facts WHERE status = 'active'")
    topics = _facts_by_topic_word(store)
    words = wanted_words(query)
    stem = stems(wanted.word for wanted in words) if topics else {}
    scores: dict[int, float] = defaultdict(float)
    for wanted in words:
        by_topic = topics.get(stem.get(wanted.word, ""), set()) if wanted.word.isalnum() else set()
        hits = _hits(store, wanted, by_topic, total)
        rarity = math.log(1 + total / (sum(hits.values()) or 1))
        for id, weight in hits.items():
            scores[id] += wanted.share * rarity * weight
    return _shortlist(store, scores, limit)


def _hits(store: Store, wanted: Wanted, by_topic: set[int], total: int) -> dict[int, float]:
    """The facts that have a word in any way, each with the weight of the best way."""
    by_stem = _matching(store, "stems", [wanted.word])
    hits: dict[int, float] = {}
    if len(by_stem) < total:
        hits |= dict.fromkeys(_fragment_hits(store, wanted.word), FRAGMENT_WEIGHT)
        hits |= dict.fromkeys(by_topic, TOPIC_WEIGHT)
        hits |= dict.fromkeys(_matching(store, "stems", wanted.synonyms), SYNONYM_WEIGHT)
    return hits | dict.fromkeys(by_stem, 1.0)


def _facts_by_topic_word(store: Store) -> dict[str, set[int]]:
    rows = store.db.execute(
        "SELECT topic, group_concat(id) FROM facts "
        "WHERE status = 'active' AND topic != '' GROUP BY topic"
    )
    pairs = [(word, ids) for topic, ids in rows for word in re.findall(r"[^\W_]+", topic)]
    stem = stems({word for word, _ in pairs}) if pairs else {}
    found: dict[str, set[int]] = defaultdict(set)
    for word, ids in pairs:
        found[stem[word]].update(map(int, ids.split(",")))
    return found


def _shortlist(store: Store, scores: dict[int, float], limit: int) -> dict[int, float]:
    """The indexes hold all projects, so we go down the ranking until enough are in view."""
    ranked = sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)
    best: dict[int, float] = {}
    for start in range(0, len(ranked), SHORTLIST):
        if len(best) >= max(limit, SHORTLIST):
            break
        chunk = ranked[start : start + SHORTLIST]
        rows = store.db.execute(
            f"SELECT id, length(text) FROM facts WHERE id IN ({id_list(chunk)}) "
            f"AND +status = 'active' AND +{store.in_view}"
        )
        best |= {id: scores[id] * (1 + 5 / (50 + length)) for id, length in rows}
    top = max(best.values(), default=1)
    return {id: score / top for id, score in best.items()}


def documents(store: Store) -> list[tuple[str, str]]:
    return [
        (str(fact.id), f"{fact.topic}: {fact.text}" if fact.topic else fact.text)
        for fact in store.facts("active")
    ]


def blend(
    context: Context, query: str, facts: list[tuple[str, str]], scores: dict[int, float], limit: int
) -> dict[int, float]:
    """Add the chosen retriever's scores. It may be slow, so no transaction is open meanwhile."""
    from edgar.base.retrievers import retrieve

    found = retrieve(context, query, facts, max(limit, SHORTLIST))
    return {
        int(key): scores.get(int(key), 0) + RETRIEVER_WEIGHT * min(found.get(key, 0), 1)
        for key, _ in facts
        if key in found or int(key) in scores
    }


def best_facts(store: Store, scores: dict[int, float], limit: int) -> list[Fact]:
    ids = sorted(scores, key=lambda id: (-scores[id], -id))[:limit]
    return [fact for fact in store.by_ids(ids) if fact.status == "active"]


def _fragment_hits(store: Store, word: str) -> set[int]:
    if len(word) >= 3:
        return _matching(store, "trigrams", [word])
    if word.isascii() and word.isalnum():
        return _matching(store, "stems", [word], "*") if len(word) == 2 else set()
    # The word is too short for a trigram.
    query = "SELECT id FROM facts WHERE +status = 'active' AND instr(text, ?)"
    return {id for form in spellings(word) for (id,) in store.db.execute(query, (form,))}


def _matching(store: Store, table: str, words: Iterable[str], suffix: str = "") -> set[int]:
    """The facts that have any of these words."""
    forms = (form.replace('"', '""') for word in words for form in spellings(word))
    query = " OR ".join(f'"{form}"{suffix}' for form in forms)
    if not query:
        return set()
    ids = store.value(f"SELECT group_concat(rowid) FROM {table} WHERE {table} MATCH ?", query)
    return set(map(int, ids.split(","))) if ids else set()
