"""What a response costs at a model's prices. `price_lookup.py` finds those prices."""

from __future__ import annotations

from bisect import bisect_right
from typing import NamedTuple

from edgar.transcript.usage import Usage

DAY_SECONDS = 86_400


class Rates(NamedTuple):
    """In dollars for each token or search."""

    input: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    output: float
    web_search: float


class Tier(NamedTuple):
    #: A prompt of more tokens than this pays these rates for all its tokens.
    above: int
    rates: Rates


class PriceList(NamedTuple):
    """One model's prices. Each list is in ascending order, and starts at 0."""

    #: When each of its prices came into force.
    starts: list[float]
    #: The seconds since midnight UTC at which off-peak prices start or end.
    times_of_day: list[int]
    #: By start, and then by time of day.
    tiers: list[list[list[Tier]]]

    def dollars(self, usage: Usage, time: float) -> float:
        period = self.tiers[max(0, bisect_right(self.starts, time) - 1)]
        tiers = period[bisect_right(self.times_of_day, time % DAY_SECONDS) - 1]
        prompt = 0 if usage.is_sum else usage.input + usage.cached
        rates = tiers[0].rates
        for tier in tiers[1:]:
            if prompt > tier.above:
                rates = tier.rates
        written = min(usage.written, usage.input)
        written_1h = min(usage.written_1h, written)
        return (
            (usage.input - written) * rates.input
            + (written - written_1h) * rates.cache_write
            + written_1h * rates.cache_write_1h
            + usage.cached * rates.cache_read
            + usage.output * rates.output
            + usage.web_searches * rates.web_search
        )
