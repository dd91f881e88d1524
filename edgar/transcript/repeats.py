"""Noticing lines that were written twice, in formats whose records have no ids.

Two equal lines can both be real: a fork by copy gives all its lines one time. So a line is a repeat
only if it directly follows its twin, or if the time goes back to that of an earlier, equal line.
"""

from __future__ import annotations

from functools import cached_property
from typing import IO, TypeVar

import msgspec

from edgar.transcript.reader import Reader
from edgar.transcript.scan import Span


class Trail(msgspec.Struct):
    """What has to be remembered from one pass to the next."""

    latest: str = ""
    previous_offset: int = 0
    previous_length: int = 0
    in_repeated_run: bool = False


class Repeats:
    def __init__(self, stream: IO[bytes], trail: Trail) -> None:
        self._stream = stream
        self._trail = trail
        self._hashes: set[int] = set()
        self._hashed_to = 0

    def is_repeat(self, order: str, offset: int, length: int) -> bool:
        """`order` is the record's time or number, as text that sorts. It may be empty."""
        trail = self._trail
        repeat = False
        if order > trail.latest:
            trail.latest = order
            trail.in_repeated_run = False
        elif (order and order < trail.latest) or trail.in_repeated_run:
            repeat = trail.in_repeated_run = self._stands_earlier(Span(offset, length))
        elif length == trail.previous_length:
            previous = self._line(Span(trail.previous_offset, length))
            repeat = previous == self._line(Span(offset, length))
        trail.previous_offset = offset
        trail.previous_length = length
        return repeat

    def _stands_earlier(self, span: Span) -> bool:
        """Time seldom goes back, so the earlier lines are hashed only when it does."""
        unfinished = b""
        while self._hashed_to < span.offset:
            piece = self._line(Span(self._hashed_to, min(2**20, span.offset - self._hashed_to)))
            if not piece:
                break
            self._hashed_to += len(piece)
            *lines, unfinished = (unfinished + piece).split(b"\n")
            self._hashes.update(map(hash, lines))
        return hash(self._line(span)) in self._hashes

    def _line(self, span: Span) -> bytes:
        self._stream.seek(span.offset)
        return self._stream.read(span.length)


class TrailNotes(msgspec.Struct):
    trail: Trail = msgspec.field(default_factory=Trail)


Notes = TypeVar("Notes", bound=TrailNotes)


class LogReader(Reader[Notes]):
    """For a format whose records count in the order of the file, and each have a time."""

    @cached_property
    def _repeats(self) -> Repeats:
        return Repeats(self.stream, self.notes.trail)

    def is_repeat(self, time: float) -> bool:
        """Whether the record that is being fed was written before."""
        order = f"{time:017.3f}" if time else ""
        return self._repeats.is_repeat(order, self.offset, self.length)
