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
    #: All that was not read from the cache.
    input: int
    cached: int
    output: int
    #: Where `key` is unique only among related sessions: the id of one of them.
    family: str = ""
    #: The part of `input` that was written to the cache, and the part of that kept for an hour.
    written: int = 0
    written_1h: int = 0
    web_searches: int = 0
    #: Who served the model, where the agent records it.
    provider: str = ""
    #: A class of service that has prices of its own, such as `fast` or `flex`.
    service: str = ""
    #: It adds up several responses, so the size of each prompt is unknown.
    is_sum: bool = False


def tokens(counts: Json, *names: str) -> int:
    """Add up those counts. One that is missing or absurd is 0."""
    values = (counts.get(name) for name in names)
    return sum(value for value in values if type(value) is int and 0 < value < 2**40)
