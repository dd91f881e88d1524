"""The order of facts, in the brief and in the editor. A lower `position` comes first.

A new fact's position says where it came from. A person can then move it anywhere.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

#: Imported facts start here, in the order in which they were read.
FIRST_IMPORTED = 1.0
_LEAD_OF_IDENTITY = 4 * 10**6
_LEAD_BY_TRUST = {"confirmed": 10**6, "canonical": 2 * 10**6}


def first_position(id: int, kind: str, provenance: str, trust: str = "working") -> float:
    """Identity goes first, then promoted facts, typed ones, proposals, and imports last.

    Identity and imports are in the order of writing. In the other groups the newest is first.
    """
    if kind == "identity":
        return id - _LEAD_OF_IDENTITY
    if trust in _LEAD_BY_TRUST:
        return -_LEAD_BY_TRUST[trust] - id
    if provenance == "person":
        return -id
    return id if provenance == "import" else 1 / (id + 1)


def rearranged(positions: Sequence[float | None]) -> list[float]:
    """Given positions in the wanted order, return rising ones that change as few as possible.

    None stands for a fact that has no position yet.
    """
    kept = _longest_rising(positions)
    result = [position or 0.0 for position in positions]
    for before, after in pairwise([-1, *kept, len(positions)]):
        low = result[before] if before >= 0 else None
        high = result[after] if after < len(positions) else None
        result[before + 1 : after] = spread(low, high, after - before - 1)
    if all(first < second for first, second in pairwise(result)):
        return result
    # Many moves to one spot have used up the numbers between two neighbours.
    return spread(result[0] - 1, result[-1] + 1, len(result))


def spread(low: float | None, high: float | None, amount: int) -> list[float]:
    """That many rising positions between two others. None is the start or the end of a list."""
    if high is None:
        high = 0 if low is None else math.floor(low) + 1
    if low is None:
        # Not much lower, so that the next typed fact still goes before it.
        low = math.ceil(high) - 1
    return [low + (high - low) * step / (amount + 1) for step in range(1, amount + 1)]


def _longest_rising(positions: Sequence[float | None]) -> list[int]:
    """The indexes of a longest run, with gaps, in which the positions rise."""
    ends: list[float] = []
    end_indexes: list[int] = []
    previous: dict[int, int] = {}
    for index, position in enumerate(positions):
        if position is None:
            continue
        length = bisect_left(ends, position)
        previous[index] = end_indexes[length - 1] if length else -1
        ends[length : length + 1] = [position]
        end_indexes[length : length + 1] = [index]
    run = end_indexes[-1:]
    while run and previous[run[-1]] >= 0:
        run.append(previous[run[-1]])
    return run[::-1]
