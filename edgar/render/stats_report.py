"""Activity, tokens and costs as lines of text, for the command line and the browser alike."""

from __future__ import annotations

import os
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from edgar.base.text import count, one_line
from edgar.render.cards import Span
from edgar.render.charts import bar, compact, day_chart, latest
from edgar.render.rows import padded
from edgar.sessions.stats import TOKEN_KINDS, Cost, Stats, money

_MOST_ROWS = 6
_MOST_ROWS_FOR_A_MODEL = 31
_NAME_WIDTH = 26
_COST_WIDTH = 11


def report_lines(stats: Stats, width: int) -> Iterator[list[Span]]:
    yield from _summary(stats, width)
    dollars = {day: cost.dollars for day, cost in stats.costs["day"].items() if cost.dollars}
    if dollars:
        yield from _days("Cost by day", dollars, money, width)
    for group in ("model", "project", "agent") if stats.cost.tokens else ():
        yield []
        yield _table_heading(f"By {group}")
        yield from _bars(stats, group, max(4, min(60, width - 48)))
    if dollars:
        yield []
        yield _table_heading("Latest days")
        yield from _latest_days(stats, max(4, min(60, width - 48)))
    if prompts := stats.prompts_by_day:
        yield from _days("Prompts by day", prompts, "{:,}".format, width)


def lines_for_a_model(stats: Stats) -> Iterator[str]:
    """Without charts, which a model cannot read."""
    yield from (text for line in _summary(stats, 1000) for text, _ in line)
    tables = {f"By {group}": stats.ranked(group) for group in ("model", "agent")}
    tables["By day, the latest first"] = sorted(stats.costs["day"].items(), reverse=True)
    for title, rows in tables.items() if stats.cost.tokens else ():
        yield f"\n{title}:"
        for name, cost in rows[:_MOST_ROWS_FOR_A_MODEL]:
            yield f"{one_line(name, 60)}: {compact(cost.tokens)} tokens, {cost.wording}"
        if len(rows) > _MOST_ROWS_FOR_A_MODEL:
            yield f"{len(rows) - _MOST_ROWS_FOR_A_MODEL} more are in the total only."


def _summary(stats: Stats, width: int) -> Iterator[list[Span]]:
    cost = stats.cost
    sizes = [count(stats.sessions, "session"), count(stats.prompts_by_day.total(), "prompt")]
    sizes.append(f"{compact(cost.tokens)} tokens")
    if cost.by_model:
        sizes.append(cost.estimate)
    yield [(" · ".join(sizes), "heading")]
    yield [(" · ".join(f"{compact(stats.total[kind])} {kind}" for kind in TOKEN_KINDS), "plain")]
    notes = ["Costs are estimates at API list prices, not your bill."] if cost.by_model else []
    if cost.unpriced:
        sized = [f"{one_line(m, 60)} ({compact(cost.unpriced_tokens[m])})" for m in cost.unpriced]
        notes.append(f"No price for the tokens of {', '.join(sized)}.")
    for note in notes:
        for line in textwrap.wrap(note, max(24, width - 2), break_on_hyphens=False):
            yield [(line, "plain")]


def _days(
    title: str, by_day: Mapping[str, float], worded: Callable[[float], str], width: int
) -> Iterator[list[Span]]:
    room = max(24, width - 2)
    shown = latest(by_day, room)
    peak = max(shown, key=lambda day: shown[day])
    yield []
    yield [(title, "heading"), (f"  peak {worded(shown[peak])} on {peak}", "plain")]
    *columns, dates = day_chart(by_day, room)
    yield from ([(row, "chart")] for row in columns)
    yield [(dates, "plain")]


def _table_heading(title: str) -> list[Span]:
    return [(f"{title:{_NAME_WIDTH}}", "heading"), (f"tokens {'cost':>{_COST_WIDTH}}", "plain")]


def _bars(stats: Stats, group: str, width: int) -> Iterator[list[Span]]:
    ranked = sorted(stats.ranked(group), key=lambda item: -_size(item[1], stats))
    namesakes = Counter(os.path.basename(name) for name, _ in ranked)
    shown = len(ranked) if len(ranked) == _MOST_ROWS + 1 else _MOST_ROWS
    for name, cost in ranked[:shown]:
        if group == "project":  # Projects with one name are told apart by the folder above.
            name = os.path.join(*Path(name).parts[-min(2, namesakes[os.path.basename(name)]) :])
        chart = bar(_size(cost, stats), _size(ranked[0][1], stats), width)
        yield [(_label(name, [cost]), "plain"), (chart, "chart")]
    if rest := [cost for _, cost in ranked[shown:]]:
        yield [(_label(count(len(rest), "other"), rest), "plain")]


def _latest_days(stats: Stats, width: int) -> Iterator[list[Span]]:
    days = sorted(stats.costs["day"].items(), reverse=True)[:7]
    largest = max(cost.dollars for _, cost in days)
    for day, cost in days:
        yield [(_label(day, [cost]), "plain"), (bar(cost.dollars, largest, width), "chart")]


def _size(cost: Cost, stats: Stats) -> float:
    """Bars show dollars, or tokens where nothing has a price."""
    return cost.dollars if stats.cost.dollars else cost.tokens


def _label(name: str, costs: list[Cost]) -> str:
    """A `+` follows a sum that leaves out some tokens."""
    price = "no price "
    if any(cost.by_model for cost in costs):
        price = money(sum(cost.dollars for cost in costs))
        price += "+" if any(cost.unpriced for cost in costs) else " "
    tokens = compact(sum(cost.tokens for cost in costs))
    return f"{padded(one_line(name), _NAME_WIDTH)} {tokens:>5} {price:>{_COST_WIDTH + 1}} "
