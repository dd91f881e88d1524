"""Headings that part a list of sessions by day."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date


def day_headings(times: Iterable[float | None]) -> dict[int, str]:
    """By position, a heading wherever the day changes. `None` stands for a pinned session."""
    headings, today = {}, date.today()
    before: date | None = date.min
    for position, time in enumerate(times):
        day = None if time is None else date.fromtimestamp(time)
        if day != before:
            headings[position] = _day_name(day, today) if day else "Pinned"
            before = day
    return headings


def _day_name(day: date, today: date) -> str:
    name = f"{day:%A} {day.day} {day:%B}" + ("" if day.year == today.year else f" {day.year}")
    nearby = {0: "Today, ", 1: "Yesterday, "}
    return nearby.get((today - day).days, "") + name
