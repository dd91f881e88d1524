"""Finding active facts by stem, by fragment and by a chosen retriever."""

from __future__ import annotations

import math
import re
from collections import defaultdict

from edgar.base.context import Context
from edgar.base.text import one_line
from edgar.base.words import CJK, STOP_WORDS
from edgar.memory.model import Fact
from edgar.memory.store import Store
from edgar.memory.view import id_list

MAX_QUERY_WORDS = 32
FRAGMENT_WEIGHT = 0.4
RETRIEVER_WEIGHT = 0.5
_PARTS_WEIGHT = 0.3
#: The best hits so far are ranked again, shorter facts first among equals.
SHORTLIST = 100

_PUNCTUATION = "\"'`()[]{}<>,.;:!?*“”‘’"


def word_scores(store: Store, query: str, limit: int) -> dict[int, float]:
    """Scores from 0 to 1 for the best facts that can be seen from here."""
    total = store.value("SELECT count(*) FROM facts WHERE status = 'active'")
    scores: dict[int, float] = defaultdict(float)
    for word, share in _words(query).items():
        by_stem = _matching(store, "stems", word)
        by_fragment = _fragment_hits(store, word) - by_stem if len(by_stem) < total else set()
        weight = share * math.log(1 + total / (len(by_stem) + len(by_fragment) or 1))
        for id in by_stem:
            scores[id] += weight
        for id in by_fragment:
            scores[id] += weight * FRAGMENT_WEIGHT
    return _shortlist(store, scores, limit)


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
    return [(str(fact.id), fact.text) for fact in store.facts("active")]


def blend(
    context: Context, query: str, facts: list[tuple[str, str]], scores: dict[int, float], limit: int
) -> dict[int, float]:
    """Add the chosen retriever's scores. It may be slow, so no transaction is open meanwhile."""
    from edgar.base.retrievers import retrieve

    found = retrieve(context, query, facts, limit)
    return {
        int(key): scores.get(int(key), 0) + RETRIEVER_WEIGHT * min(found.get(key, 0), 1)
        for key, _ in facts
        if key in found or int(key) in scores
    }


def best_facts(store: Store, scores: dict[int, float], limit: int) -> list[Fact]:
    ids = sorted(scores, key=lambda id: (-scores[id], -id))[:limit]
    return [fact for fact in store.by_ids(ids) if fact.status == "active"]


def _words(query: str) -> dict[str, float]:
    """Each word to look for, with its share of the score."""
    words: dict[str, float] = {}
    for word in _split(query):
        words[word] = 1
        parts = _parts(word)
        for part in parts:
            words.setdefault(part, _PARTS_WEIGHT / len(parts))
    telling = {word: share for word, share in words.items() if word not in STOP_WORDS} or words
    return dict(sorted(telling.items(), key=lambda item: -item[1])[:MAX_QUERY_WORDS])


def _split(query: str) -> list[str]:
    pieces: list[str] = []
    for chunk in one_line(query, 2000).lower().split():
        pieces += [chunk] if chunk.isascii() else re.split(f"([{CJK}]+)|[、。，？！]", chunk)
    stripped = (piece.strip(_PUNCTUATION) for piece in pieces if piece)
    words = (word.removesuffix("'s").removesuffix("’s") for word in stripped)
    return [word for word in words if word]


def _parts(word: str) -> list[str]:
    if word.isascii() or not re.match(f"[{CJK}]", word):
        return re.findall(r"[^\W_]{3,}", word)
    # No spaces mark the words of these scripts, so we search by pairs of characters.
    return [word[n : n + 2] for n in range(len(word) - 1)]


def _fragment_hits(store: Store, word: str) -> set[int]:
    if len(word) >= 3:
        return _matching(store, "trigrams", word)
    if word.isascii() and word.isalnum():
        return _matching(store, "stems", word, "*") if len(word) == 2 else set()
    # The word is too short for a trigram.
    query = "SELECT id FROM facts WHERE +status = 'active' AND instr(text, ?)"
    return {id for (id,) in store.db.execute(query, (word,))}


def _matching(store: Store, table: str, word: str, suffix: str = "") -> set[int]:
    phrase = '"' + word.replace('"', '""') + '"' + suffix
    ids = store.value(f"SELECT group_concat(rowid) FROM {table} WHERE {table} MATCH ?", phrase)
    return set(map(int, ids.split(","))) if ids else set()
