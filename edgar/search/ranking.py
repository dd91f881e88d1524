"""Scoring documents: BM25 without term counts, plus what their neighbours and sessions hold."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from edgar.search.documents import SESSION_SHIFT, SLOT_BITS, SLOT_IN_SESSION, SLOT_SHIFT, TITLE_SLOT
from edgar.search.matching import Match

#: Scoring is done in Python, so of a common word only the newest documents are scored.
MOST_CANDIDATES = 2500

_FRAGMENT_WEIGHT = 0.5
_TITLE_WEIGHT = 1.5
# An answer often repeats none of the words of the question before it.
NEIGHBOUR_WEIGHTS = {-1: 0.6, 1: 0.3, -2: 0.3, 2: 0.15}
_SESSION_WEIGHT = 0.8
# By length class: each is √2 times as long as the one before, and 7 is about 220 characters.
_LENGTH_WEIGHTS = [2.2 / (1 + 1.2 * (0.8 + 0.2 * min(8, 2 ** ((n - 7) / 2)))) for n in range(16)]


class Ranking:
    """`scores` is by slot: a document's id without its length class."""

    def __init__(
        self,
        matches: list[Match],
        sizes: dict[int, int],
        excluded: set[int],
        is_question: bool,
        limit: int,
    ) -> None:
        """`sizes` has the number of documents of each session that may be found, newest first."""
        self._matches = matches
        self._sizes = sizes
        # With one term, which session has it changes nothing.
        counted = self._held if len(matches) > 1 else ()
        self._in_sessions = [Counter([key >> SESSION_SHIFT for key in held]) for held in counted]
        self._excluded = excluded
        self._is_question = is_question
        self._limit = limit
        self.scores: dict[int, float] = {}
        #: Slots that hold only fragments of words which other documents have whole.
        self.weak: set[int] = set()
        self._score(self._candidates())

    @cached_property
    def _held(self) -> list[set[int]]:
        """Each term's documents. A lone word needs no such set, and a common one's is large."""
        return [{*match.exact, *match.loose} for match in self._matches]

    def _candidates(self) -> set[int]:
        order = self._sessions_to_search()
        required = [self._held[n] for n, match in enumerate(self._matches) if match.required]
        lists = (
            [sorted(set.intersection(*required) - self._excluded)] if required else self._lists()
        )
        share = MOST_CANDIDATES if len(lists) <= 2 else 2 * MOST_CANDIDATES // len(lists) + 200
        share = max(share, 2 * self._limit)
        candidates = {key for documents in lists for key in _newest(documents, order, share)}
        if sum(len(documents) > share for documents in lists) > 1:
            # Wherever they are, the documents with most of the words must not be missed.
            candidates.update(_newest(self._with_most_terms(), order, share))
        return candidates

    def _sessions_to_search(self) -> list[int]:
        sessions = set(self._sizes)
        if not self._is_question:
            # Where no session has all the words, any of them will do.
            sessions = sessions.intersection(*self._in_sessions) or sessions
        return [number for number in self._sizes if number in sessions]

    def _lists(self) -> list[list[int]]:
        lists = [documents for match in self._matches for documents in (match.exact, match.loose)]
        if self._excluded:
            return [[key for key in keys if key not in self._excluded] for keys in lists]
        return lists

    def _with_most_terms(self) -> list[int]:
        common: set[int] = set()
        for held in sorted(filter(None, self._held), key=len):
            common = (common & held) or common or held
        return sorted(common - self._excluded)

    def _score(self, candidates: set[int]) -> None:
        total = sum(self._sizes.values()) + 1
        own: dict[int, float] = defaultdict(float)
        strong: set[int] = set()
        gains = []
        for number, match in enumerate(self._matches):
            rarity = _rarity(match.holders, max(total, match.holders))
            held = candidates & self._held[number] if len(self._matches) > 1 else candidates
            loose = candidates.intersection(match.loose) if match.exact else set()
            gain = {key >> SLOT_SHIFT: rarity * _LENGTH_WEIGHTS[key & 15] for key in held}
            for key in loose:
                gain[key >> SLOT_SHIFT] *= _FRAGMENT_WEIGHT
            strong.update(gain.keys() - {key >> SLOT_SHIFT for key in loose})
            for slot, value in gain.items():
                own[slot] += (
                    value if slot & SLOT_IN_SESSION != TITLE_SLOT else value * _TITLE_WEIGHT
                )
            gains.append(gain)
        self.weak = own.keys() - strong
        self.scores = dict(own)
        if len(self._matches) > 1:
            self._add_surroundings(gains)

    def _session_scores(self) -> dict[int, float]:
        """BM25 of each session as one text, whose words are its messages."""
        sizes = self._sizes
        usual_size = (sum(sizes.values()) + 1) / max(1, len(sizes))
        scores: dict[int, float] = defaultdict(float)
        for counts in self._in_sessions:
            rarity = _rarity(len(counts), max(len(sizes), len(counts)))
            for number in counts.keys() & sizes.keys():
                damping = 1.2 * (0.25 + 0.75 * sizes[number] / usual_size)
                scores[number] += rarity * 2.2 * counts[number] / (counts[number] + damping)
        return scores

    def _add_surroundings(self, gains: list[dict[int, float]]) -> None:
        scores, of_session = self.scores, self._session_scores()
        barred = {key >> SLOT_SHIFT for key in self._excluded}
        open_to_all = self._is_question and not any(match.required for match in self._matches)
        for gain in gains:
            nearby: dict[int, float] = {}
            for distance, weight in NEIGHBOUR_WEIGHTS.items():
                for slot, value in gain.items():
                    near = slot - distance
                    if near not in gain and value * weight > nearby.get(near, 0):
                        nearby[near] = value * weight
            for slot, value in nearby.items():
                if slot in scores:
                    scores[slot] += value
                elif open_to_all and slot & SLOT_IN_SESSION > 1 and slot not in barred:
                    scores[slot] = value
        for slot in scores:
            scores[slot] += _SESSION_WEIGHT * of_session[slot >> SLOT_BITS]


def _rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def _newest(documents: list[int], sessions: Iterable[int], most: int) -> list[int]:
    chosen: list[int] = []
    if len(documents) <= most:
        wanted = set(sessions) if documents else set()
        return [key for key in documents if key >> SESSION_SHIFT in wanted]
    for number in sessions:
        start = bisect_left(documents, number << SESSION_SHIFT)
        end = bisect_left(documents, number + 1 << SESSION_SHIFT, start)
        chosen += documents[max(start, end - most) : end]
        if len(chosen) >= most:
            break
    return chosen
