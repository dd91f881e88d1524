"""What the finders of secrets share."""

import re
from functools import cache
from typing import NamedTuple


class Span(NamedTuple):
    """Where a secret is in a text, and its kind."""

    start: int
    end: int
    kind: str


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile on first use: a short run of edgar needs few of the patterns, or none."""
    return re.compile(pattern, re.ASCII)
