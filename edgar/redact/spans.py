"""What the finders of secrets share."""

from __future__ import annotations

import re
from functools import cache

REDACTED = "[redacted]"

#: Where a secret starts and ends, and its kind.
Span = tuple[int, int, str]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile on first use: a short run of edgar needs few of the patterns, or none."""
    return re.compile(pattern, re.ASCII)
