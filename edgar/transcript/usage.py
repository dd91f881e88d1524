"""The tokens that a session used."""

from __future__ import annotations

from typing import NamedTuple

from edgar.transcript.model import Json


class Usage(NamedTuple):
    """The tokens of one response."""

    #: The same in every copy of the response, so that it counts once.
    key: str
    time: float
    model: str
    input: int
    cached: int
    output: int
    #: Where `key` is unique only among related sessions: the id of one of them.
    family: str = ""


def tokens(counts: Json, *names: str) -> int:
    """Add up those counts. One that is missing or absurd is 0."""
    values = (counts.get(name) for name in names)
    return sum(value for value in values if type(value) is int and 0 < value < 2**40)
