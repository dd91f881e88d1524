"""Times, as people type and read them."""

from __future__ import annotations

import re
import time
from datetime import UTC, date, datetime, timedelta

from edgar.base.errors import UsageError

_UNIT_SECONDS = {
    **dict.fromkeys(("m", "min", "minute"), 60),
    **dict.fromkeys(("h", "hour"), 3600),
    **dict.fromkeys(("d", "day"), 86400),
    **dict.fromkeys(("w", "week"), 7 * 86400),
    **dict.fromkeys(("mo", "month"), 30 * 86400),
    **dict.fromkeys(("y", "year"), 365 * 86400),
}
_LATEST = 253_370_000_000  # Just short of the year 9999, where datetime ends.


def parse_since(text: str) -> float:
    """Return the Unix time for `today`, `yesterday`, `3d`, `2 weeks ago` or an ISO date."""
    word = text.strip().lower()
    if word in ("today", "yesterday"):
        day = date.today()
        if word == "yesterday":
            day -= timedelta(days=1)
        return datetime(day.year, day.month, day.day).timestamp()
    span = re.fullmatch(r"(\d{0,6})\s*([a-z]+?)s?(?:\s+ago)?", word)
    if span and span[2] in _UNIT_SECONDS:
        return time.time() - int(span[1] or 1) * _UNIT_SECONDS[span[2]]
    if re.fullmatch(r"\d{4}(-\d\d)?", word):
        word = f"{word}-01-01"[:10]
    try:
        return datetime.fromisoformat(word.upper()).timestamp()
    except (ValueError, OverflowError, OSError):
        raise UsageError(
            f"{text!r} is not a time.",
            "Use today, yesterday, 12h, 3d, 2w or a date like 2026-03-31.",
        ) from None


def read_time(value: object) -> float:
    """Return the Unix time of a record's ISO text, seconds or milliseconds; 0 for anything else."""
    seconds = 0.0
    if isinstance(value, str):
        try:
            seconds = datetime.fromisoformat(value).timestamp()
        except (ValueError, OverflowError, OSError):
            return 0.0
    elif isinstance(value, int | float) and 0 < value < _LATEST * 1000:
        seconds = value / 1000 if value > _LATEST else float(value)
    return seconds if 0 < seconds < _LATEST else 0.0


def iso(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def ago(seconds: float) -> str:
    """Return a short age such as `now`, `5m` or `3d`."""
    age = time.time() - seconds
    # Days are shown up to two months, because "1mo" would cover too wide a span.
    for unit, least in (("y", 1), ("mo", 2), ("d", 1), ("h", 1), ("m", 1)):
        if age >= least * _UNIT_SECONDS[unit]:
            return f"{int(age // _UNIT_SECONDS[unit])}{unit}"
    return "now"
