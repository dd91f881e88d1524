"""Searching the index."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from edgar.search.dates import date_test
from edgar.search.hits import Highlighter, Hit
from edgar.search.index import (
    FIRST_SLOT,
    SESSION_SHIFT,
    SLOT_SHIFT,
    TITLE_SLOT,
    Index,
    document_range,
)
from edgar.search.matching import Matcher
from edgar.search.query import Query
from edgar.search.ranking import Ranking
from edgar.search.sessions import Session, Sessions
from edgar.search.tokens import fold
from edgar.search.vocabulary import Vocabulary

#: Given (key, text) documents, returns scores from 0 to 1 by key.
Retrieve = Callable[["Documents"], dict[str, float]]

_SLOT_BITS = SESSION_SHIFT - SLOT_SHIFT
_SLOT_IN_SESSION = (1 << _SLOT_BITS) - 1
_DATE_WEIGHT = 0.4
_RETRIEVER_WEIGHT = 0.8
_VERBATIM_WEIGHT = 1.5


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
        self._allowed = {session.number: session for session in allowed}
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
        sizes = {number: session.documents for number, session in self._allowed.items()}
        ranking = Ranking(matches, sizes, excluded, query.is_question, self._limit)
        scores = ranking.scores
        best = max(scores.values(), default=1.0)
        if query.is_question and (fit := date_test(query.text)):
            fits = {n: fit(s.started or s.updated) for n, s in self._allowed.items()}
            for slot in scores:
                scores[slot] += _DATE_WEIGHT * best * fits[slot >> _SLOT_BITS]
        barred = {key >> SLOT_SHIFT for key in excluded}
        closed = any(match.required for match in matches)
        for key, score in self._retrieved.items():
            slot = int(key) if key.isdecimal() else -1
            known = slot in scores or not (closed or slot in barred)
            if known and slot >> _SLOT_BITS in self._allowed:
                scores[slot] = scores.get(slot, 0.0) + _RETRIEVER_WEIGHT * best * score
        self.hits = self._best(scores, ranking.weak)
        return matcher.cut_short

    def _best(self, scores: dict[int, float], weak: set[int]) -> list[Hit]:
        # Equal scores go to the newest session, and there to the first message.
        age = {number: place for place, number in enumerate(self._allowed)}
        order = sorted(scores, key=lambda s: (s in weak, -scores[s], age[s >> _SLOT_BITS], s))
        verbatim = fold(self._query.text.strip("?*"))
        found: list[tuple[bool, float, Session, Any, int]] = []
        seen: set[tuple[object, ...]] = set()
        for slot in order:
            if len(found) >= self._limit + min(self._limit, 50):
                break
            if (row := self._document(slot)) is None or self._is_echo(slot, scores):
                continue
            score = scores[slot]
            if slot & _SLOT_IN_SESSION == TITLE_SLOT and slot + FIRST_SLOT in scores:
                # The first prompt matches too. It is the same place, and says more.
                first = self._document(slot + FIRST_SLOT)
                if first and first[0] == row[0]:
                    slot, row = slot + FIRST_SLOT, first
            session, row = self._original(self._allowed[slot >> _SLOT_BITS], slot, row)
            same = (
                (self._sessions.family(session), slot & _SLOT_IN_SESSION, row[3]),
                (session.id, row[0]),
            )
            if seen.isdisjoint(same):
                seen.update(same)
                literal = not verbatim.isalnum() and verbatim in fold(row[4])
                score *= _VERBATIM_WEIGHT if literal else 1
                found.append((slot in weak, score, session, row, slot))
        found.sort(key=lambda item: (item[0], -item[1]))
        # A whole word outranks a fragment, and the scores have to say so too.
        floor = min((item[1] for item in found if not item[0]), default=0.0)
        top_weak = max((item[1] for item in found if item[0]), default=0.0)
        shrink = min(1.0, 0.9 * floor / top_weak) if floor and top_weak else 1.0
        return [
            Hit(
                session,
                turn,
                position,
                self.highlighter.snippet(text),
                round(score * (shrink if is_weak else 1), 4),
                "title" if slot & _SLOT_IN_SESSION == TITLE_SLOT else "typed" if typed else "reply",
            )
            for is_weak, score, session, (position, turn, typed, _, text), slot in found[
                : self._limit
            ]
        ]

    def _is_echo(self, slot: int, scores: dict[int, float]) -> bool:
        """A fork's title is often its first prompt again, which is found where it was typed."""
        if slot & _SLOT_IN_SESSION != TITLE_SLOT:
            return False
        session = self._allowed[slot >> _SLOT_BITS]
        root = self._sessions.by_id.get(self._sessions.family(session), session)
        return root is not session and root.number << _SLOT_BITS | FIRST_SLOT in scores

    def _original(self, session: Session, slot: int, row: Any) -> tuple[Session, Any]:
        """History that was copied into a fork is shown where it was first said."""
        seen = {session.id}
        while (parent := self._sessions.by_id.get(session.parent or "")) and parent.id not in seen:
            if parent.number not in self._allowed:
                break
            earlier = self._document(parent.number << _SLOT_BITS | slot & _SLOT_IN_SESSION)
            if earlier is None or earlier[3] != row[3]:
                break
            session, row = parent, earlier
            seen.add(parent.id)
        return session, row

    def _document(self, slot: int) -> Any:
        query = "SELECT position, turn, typed, chain, text FROM documents WHERE id BETWEEN ? AND ?"
        rows = self._index.rows(query, (slot << SLOT_SHIFT, (slot + 1 << SLOT_SHIFT) - 1))
        return rows[0] if rows else None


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
