"""Times, as people type and read them."""

from __future__ import annotations

import re
import time
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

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
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Period(NamedTuple):
    """Unix times, of which `end` is the first that is outside. They are equal for a moment."""

    start: float
    end: float


def parse_since(text: str) -> float:
    return parse_period(text).start


def parse_period(text: str) -> Period:
    """Read `today`, `yesterday`, `friday`, `3d`, `2 weeks ago`, or an ISO date, month or year."""
    word = text.strip().lower()
    days_ago = _days_ago(word)
    if days_ago is not None:
        return whole_day(date.today() - timedelta(days=days_ago))
    span = re.fullmatch(r"(\d{0,6})\s*([a-z]+?)s?(?:\s+ago)?", word)
    if span and span[2] in _UNIT_SECONDS:
        moment = max(0.0, time.time() - int(span[1] or 1) * _UNIT_SECONDS[span[2]])
        return Period(moment, moment)
    try:
        return _iso_period(word)
    except (ValueError, OverflowError, OSError):
        raise UsageError(
            f"{text!r} is not a time.",
            "Use today, yesterday, friday, 12h, 3d, 2w or a date like 2026-03-31.",
        ) from None


def whole_day(day: date) -> Period:
    start = datetime(day.year, day.month, day.day)
    return Period(start.timestamp(), (start + timedelta(days=1)).timestamp())


def _days_ago(word: str) -> int | None:
    """A weekday is the latest one before today, which has a name of its own."""
    if word in ("today", "yesterday"):
        return int(word == "yesterday")
    word = word.removeprefix("last ")
    for number, name in enumerate(_WEEKDAYS):
        if len(word) >= 3 and name.startswith(word):
            return (date.today().weekday() - number) % 7 or 7
    return None


def _iso_period(word: str) -> Period:
    if re.fullmatch(r"\d{4}(-\d\d)?", word):
        start = datetime.fromisoformat(f"{word}-01-01"[:10])
        well_into_the_next = start + timedelta(days=31 if "-" in word else 366)
        return Period(start.timestamp(), well_into_the_next.replace(day=1).timestamp())
    if re.fullmatch(r"\d{4}-?\d\d-?\d\d", word):
        return whole_day(date.fromisoformat(word))
    moment = datetime.fromisoformat(word.upper()).timestamp()
    return Period(moment, moment)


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
