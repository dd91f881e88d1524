"""The month or day that a question names, as in "what broke in May 2026"."""

from __future__ import annotations

import re
import time
from collections.abc import Callable

_MONTHS = "january february march april may june july august september october november december"
# People ask about a day, but often spoke of it a little later.
_DAYS_AFTER = 7


def date_test(question: str) -> Callable[[float], float] | None:
    """Return a function from a time to how well it fits, 0 to 1, if the question has a date."""
    months = _MONTHS.split()
    ordinal = r"(\d\d?)(?:st|nd|rd|th)?"
    named = re.search(
        rf"(?:\b{ordinal} (?:of )?)?\b({'|'.join(months)})\b(?: {ordinal}\b)?(?:,? (\d{{4}})\b)?",
        question.lower(),
    )
    if named is None:
        return None
    day, month, year = (
        int(named[1] or named[3] or 0),
        months.index(named[2]) + 1,
        int(named[4] or 0),
    )
    if month == 5 and not (day or year or "in may" in question.lower()):
        return None

    def fit(moment: float) -> float:
        when = time.localtime(moment)
        in_month = when.tm_mon == month and year in (0, when.tm_year)
        if not day:
            return float(in_month)
        start = time.mktime((max(1971, year or when.tm_year), month, day, 0, 0, 0, 0, 0, -1))
        return 1.5 if -86400 <= moment - start < _DAYS_AFTER * 86400 else 0.5 * in_month

    return fit
