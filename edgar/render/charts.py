"""Small charts in text, for the command line and the browser alike."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, timedelta

_LEVELS = " ▁▂▃▄▅▆▇█"


def compact(number: float) -> str:
    """1234567 as 1.2M."""
    for suffix in ("", "k", "M", "B"):
        if number < 999.5:
            return f"{number:.1f}{suffix}" if suffix and number < 9.95 else f"{number:.0f}{suffix}"
        number /= 1000
    return f"{number:,.0f}T"


def bar(value: float, largest: float, width: int) -> str:
    eighths = max(1, round(value / largest * width * 8)) if value else 0
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()


def latest(by_day: Mapping[str, float], days: int) -> dict[str, float]:
    """What a chart with that many columns has room for."""
    before = str(date.fromisoformat(max(by_day)) - timedelta(days))
    return {day: value for day, value in by_day.items() if day > before}


def day_chart(by_day: Mapping[str, float], width: int, height: int = 3) -> list[str]:
    """One column a day, ending with the last active one, above a line of dates."""
    last, first = date.fromisoformat(max(by_day)), date.fromisoformat(min(by_day))
    span = min(width, max(28, (last - first).days + 1))
    days = [str(last - timedelta(back)) for back in range(span - 1, -1, -1)]
    values = [by_day.get(day, 0) for day in days]
    largest = max(values) or 1
    levels = [max(1, round(value / largest * height * 8)) if value else 0 for value in values]
    rows = [
        "".join(_LEVELS[min(8, max(0, level - row * 8))] for level in levels)
        for row in reversed(range(height))
    ]
    return [*rows, days[0].ljust(span - len(days[-1])) + days[-1]]
