"""Searching the index."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from edgar.search.dates import date_test
from edgar.search.hits import Highlighter, Hit
from edgar.search.index import (
    FIRST_SLOT,
    SLOT_SHIFT,
    TITLE_SLOT,
    Index,
    document_range,
)
from edgar.search.matching import Matcher
from edgar.search.origins import SLOT_BITS, SLOT_IN_SESSION, Document, Origins
from edgar.search.query import Query
from edgar.search.ranking import NEIGHBOUR_WEIGHTS, Ranking
from edgar.search.sessions import Session, Sessions
from edgar.search.tokens import fold
from edgar.search.vocabulary import Vocabulary

#: Given (key, text) documents, returns scores from 0 to 1 by key.
Retrieve = Callable[["Documents"], dict[str, float]]

_DATE_WEIGHT = 0.4
_RETRIEVER_WEIGHT = 0.45
_VERBATIM_WEIGHT = 1.5
_ASKING_WEIGHT = 0.85  # A question is seldom the answer to one.
_REPEAT_WEIGHT = 0.97
#: How many documents past the limit have their text looked at.
_SECOND_LOOK = 60


class _Found(NamedTuple):
    weak: bool
    score: float
    session: Session
    document: Document


class Documents:
    """What was said in some sessions, newest first, for a retriever. It can be read again."""

    def __init__(self, index: Index, sessions: list[Session]) -> None:
        self._index = index
        self._sessions = sessions

    def __iter__(self) -> Iterator[tuple[str, str]]:
        query = "SELECT id, text FROM documents WHERE id BETWEEN ? AND ? ORDER BY id DESC"
        for session in self._sessions:
            for key, text in self._index.rows(query, document_range(session.number)):
                yield str(key >> SLOT_SHIFT), text


class Search:
    def __init__(
        self,
        index: Index,
        sessions: Sessions,
        allowed: list[Session],
        query: Query,
        limit: int,
        *,
        typing: bool = False,
        retrieve: Retrieve | None = None,
    ) -> None:
        self._index = index
        self._sessions = sessions
        self._origins = Origins(index, sessions, allowed)
        self._searched = self._origins.searched
        self._query = query
        self._limit = limit
        self._retrieved = retrieve(Documents(index, allowed)) if retrieve else {}
        self.highlighter = Highlighter()
        self.hits: list[Hit] = []
        with index.transaction("DEFERRED"):
            if self._run(thorough=False) and len(self.hits) < limit and not (typing and self.hits):
                self._run(thorough=True)

    def _run(self, *, thorough: bool) -> bool:
        """Returns whether a thorough run could find more."""
        query = self._query
        matcher = Matcher(self._index, _vocabulary(self._index), thorough=thorough)
        matches, excluded = matcher.matches(query), matcher.excluded(query)
        rarest = sorted(matches, key=lambda match: len(match.exact) + len(match.loose))
        self.highlighter = Highlighter(
            m.patterns[n] for n in (0, 1) for m in rarest if m[0] or m[1]
        )
        sizes = {number: session.documents for number, session in self._searched.items()}
        ranking = Ranking(matches, sizes, excluded, query.is_question, self._limit)
        scores = ranking.scores
        best = max(scores.values(), default=1.0)
        if query.is_question and (fit := date_test(query.text)):
            fits = {n: fit(s.started or s.updated) for n, s in self._searched.items()}
            for slot in scores:
                scores[slot] += _DATE_WEIGHT * best * fits[slot >> SLOT_BITS]
        if self._retrieved:
            barred = {key >> SLOT_SHIFT for key in excluded}
            self._add_retrieved(scores, best, None if any(m.required for m in matches) else barred)
        self.hits = self._best(scores, ranking.weak)
        return matcher.cut_short

    def _add_retrieved(
        self, scores: dict[int, float], best: float, barred: set[int] | None
    ) -> None:
        """Blend by score. Where `barred` is None, nothing may be added that the words missed."""
        ranked = set(scores)
        for key, score in self._retrieved.items():
            slot, gain = int(key) if key.isdecimal() else -1, _RETRIEVER_WEIGHT * best * score
            admitted = (
                barred is not None and slot not in barred and slot >> SLOT_BITS in self._searched
            )
            if slot in ranked or admitted:
                scores[slot] = scores.get(slot, 0.0) + gain
            for distance, weight in NEIGHBOUR_WEIGHTS.items():
                if slot - distance in ranked:
                    scores[slot - distance] += gain * weight

    def _best(self, scores: dict[int, float], weak: set[int]) -> list[Hit]:
        found = list(islice(self._distinct(scores, weak), self._limit + _SECOND_LOOK))
        found.sort(key=lambda item: (item.weak, -item.score))
        if self._query.is_question:
            # One session's many passable hits should not crowd out another's best.
            taken: Counter[Session] = Counter()
            for place, item in enumerate(found):
                found[place] = item._replace(
                    score=item.score * _REPEAT_WEIGHT ** min(10, taken[item.session])
                )
                taken[item.session] += 1
            found.sort(key=lambda item: (item.weak, -item.score))
        # A whole word outranks a fragment, and the scores have to say so too.
        floor = min((item.score for item in found if not item.weak), default=0.0)
        top_weak = max((item.score for item in found if item.weak), default=0.0)
        shrink = min(1.0, 0.9 * floor / top_weak) if floor and top_weak else 1.0
        return [
            Hit(
                session,
                document.turn,
                document.position,
                self.highlighter.snippet(document.text),
                round(score * (shrink if is_weak else 1), 6),
                "title" if document.is_title else "typed" if document.typed else "reply",
            )
            for is_weak, score, session, document in found[: self._limit]
        ]

    def _distinct(self, scores: dict[int, float], weak: set[int]) -> Iterator[_Found]:
        """The best documents, each once, with what their text adds to their score."""
        # Equal scores go to the newest session, and there to the first message.
        age = {number: place for place, number in enumerate(self._searched)}
        verbatim = fold(self._query.text.strip("?*"))
        seen: set[tuple[object, ...]] = set()
        for slot in sorted(scores, key=lambda s: (s in weak, -scores[s], age[s >> SLOT_BITS], s)):
            if (document := self._origins.document(slot)) is None or self._is_echo(slot, scores):
                continue
            if document.is_title and slot + FIRST_SLOT in scores:
                # The first prompt matches too. It is the same place, and says more.
                first = self._origins.document(slot + FIRST_SLOT)
                document = first if first and first.position == document.position else document
            if (home := self._origins.home(slot >> SLOT_BITS, document)) is None:
                continue
            session, document = home
            same = self._origins.identity(session, document), (session.id, document.position)
            if seen.isdisjoint(same):
                seen.update(same)
                score = scores[slot]
                if not verbatim.isalnum() and verbatim in fold(document.text):
                    score *= _VERBATIM_WEIGHT
                elif self._query.is_question and document.text.endswith("?"):
                    score *= _ASKING_WEIGHT
                yield _Found(slot in weak, score, session, document)

    def _is_echo(self, slot: int, scores: dict[int, float]) -> bool:
        """A fork's title is often its first prompt again, which is found where it was typed."""
        if slot & SLOT_IN_SESSION != TITLE_SLOT:
            return False
        session = self._searched[slot >> SLOT_BITS]
        root = self._sessions.by_id.get(self._sessions.family(session), session)
        return root is not session and root.number << SLOT_BITS | FIRST_SLOT in scores


def said_in(index: Index, session: Session) -> list[Any]:
    """(position, turn, typed, time, chain, text) of what the index has of a session, in order."""
    first, last = document_range(session.number)
    return index.rows(
        "SELECT position, turn, typed, time, chain, text FROM documents WHERE id BETWEEN ? AND ?",
        (first + (FIRST_SLOT << SLOT_SHIFT), last),
    )


def _vocabulary(index: Index) -> Vocabulary:
    generation = index.generation()
    if index.memo.get("vocabulary", (None,))[0] != generation:
        index.memo["vocabulary"] = generation, Vocabulary(index)
    vocabulary: Vocabulary = index.memo["vocabulary"][1]
    return vocabulary
