"""Finding what is left of a passage in a file."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from edgar.blame.prints import print_of
from edgar.blame.records import ADDED, Passage

# All sizes count the characters of prints, which is about one for each word or operator.
#: A match of this size is as good as any longer one.
CERTAIN = 40
#: A shorter match counts only if the file has that code just once, or it is the whole passage.
_DISTINCT = 24
#: A shorter one counts only if it is the whole passage, and the file has it just once.
_LEAST = 4
_LEAST_SEED = 3
_MOST_PLACES = 50
_MARGIN = 200


class Text:
    """A file's prints, joined."""

    def __init__(self, lines: list[str]) -> None:
        self.prints = list(map(print_of, lines))
        self.joined = "".join(self.prints)
        #: Where each line starts, then where the last ends.
        self.offsets = [0, *accumulate(map(len, self.prints))]
        self.breaks = set(self.offsets)

    def lines_in(self, start: int, end: int) -> range:
        return range(bisect_right(self.offsets, start) - 1, bisect_left(self.offsets, end))

    def has_once(self, code: str) -> bool:
        return self.joined.find(code) == self.joined.rfind(code)


class Match(NamedTuple):
    passage: Passage
    #: The lines of the file that the passage added, from 0.
    lines: list[int]
    #: The prints that matched, those of kept lines included.
    code: str
    #: From 0 to `CERTAIN`.
    strength: int


def matches(passage: Passage, text: Text, wanted: range) -> Iterator[Match]:
    """Each stretch of the passage that the text has, around the wanted lines."""
    marked = passage.prints.split("\n")
    low = max(0, text.offsets[wanted.start] - _MARGIN)
    high = text.offsets[wanted.stop] + _MARGIN
    seeds = {line[1:]: n for n, line in enumerate(marked) if line[0] == ADDED}
    long_seeds = {seed: n for seed, n in seeds.items() if len(seed) >= _LEAST_SEED}
    alignment = None
    for seed, number in (long_seeds or seeds).items():
        place = text.joined.find(seed, max(0, low - len(seed)), high + len(seed))
        for _ in range(_MOST_PLACES):
            if place < 0:
                break
            alignment = alignment or _Alignment(passage, marked, text)
            if match := alignment.grown_from(number, place):
                yield match
            place = text.joined.find(seed, place + 1, high + len(seed))


class _Alignment:
    def __init__(self, passage: Passage, marked: list[str], text: Text) -> None:
        self._passage, self._marked, self._text = passage, marked, text
        self._lines = [line[1:] for line in marked]
        self._offsets = [0, *accumulate(map(len, self._lines))]
        #: The lines already matched, by how far the passage is shifted against the text.
        self._done: dict[int, list[range]] = {}

    def grown_from(self, number: int, place: int) -> Match | None:
        """Grow the match of one line in both directions."""
        lines, offsets, joined = self._lines, self._offsets, self._text.joined
        shift = place - offsets[number]
        if any(number in done for done in self._done.get(shift, ())):
            return None
        first, end = number, number + 1
        while first and joined.endswith(lines[first - 1], 0, shift + offsets[first]):
            first -= 1
        while end < len(lines) and joined.startswith(lines[end], shift + offsets[end]):
            end += 1
        self._done.setdefault(shift, []).append(range(first, end))
        # A line of the text that has more than the passage gave it was changed by someone else.
        while first < end and not self._may_stop_at(first, shift):
            first += 1
        while first < end and not self._may_stop_at(end, shift):
            end -= 1
        return self._judged(range(first, end), shift) if first < end else None

    def _may_stop_at(self, number: int, shift: int) -> bool:
        is_open_end = self._passage.is_fragment and number in (0, len(self._lines))
        return is_open_end or shift + self._offsets[number] in self._text.breaks

    def _judged(self, run: range, shift: int) -> Match | None:
        text, offsets = self._text, self._offsets
        start, end = shift + offsets[run.start], shift + offsets[run.stop]
        code, is_whole = text.joined[start:end], len(run) == len(self._lines)
        if len(code) < _DISTINCT:
            is_large = len(code) >= _LEAST
            if not (is_whole or is_large) or not (text.has_once(code) or (is_whole and is_large)):
                return None
        in_whole_lines = start in text.breaks and end in text.breaks
        if not (in_whole_lines or text.has_once(code)):
            return None
        lines = [
            line
            for n in run
            if self._marked[n][0] == ADDED
            for line in text.lines_in(shift + offsets[n], shift + offsets[n + 1])
            if text.prints[line]
        ]
        strength = len(code) * (4 if is_whole and in_whole_lines else 1)
        return Match(self._passage, lines, code, min(strength, CERTAIN))
