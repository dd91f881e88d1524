"""Activity and tokens as lines of text, for the command line and the browser alike."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from edgar.base.text import count, one_line
from edgar.render.cards import Span
from edgar.render.charts import bar, compact, day_chart
from edgar.render.rows import padded
from edgar.sessions.stats import TOKEN_KINDS, Stats

_MOST_ROWS = 6
_NAME_WIDTH = 26


def report_lines(stats: Stats, width: int) -> Iterator[list[Span]]:
    total, prompts = stats.total, stats.prompts_by_day
    sizes = f"{count(stats.sessions, 'session')} · {count(prompts.total(), 'prompt')}"
    yield [(f"{sizes} · {compact(total.total())} tokens", "heading")]
    yield [(" · ".join(f"{compact(total[kind])} {kind}" for kind in TOKEN_KINDS), "plain")]
    if prompts:
        yield []
        yield [("Prompts by day", "heading"), (f"  peak {max(prompts.values()):,}", "plain")]
        *columns, dates = day_chart(prompts, max(24, width - 2))
        yield from ([(row, "chart")] for row in columns)
        yield [(dates, "plain")]
    for group in ("project", "agent", "model") if total else ():
        yield []
        yield [(f"Tokens by {group}", "heading")]
        yield from _bars(stats, group, max(4, min(60, width - 36)))


def _bars(stats: Stats, group: str, width: int) -> Iterator[list[Span]]:
    ranked = [(name, tokens.total()) for name, tokens in stats.ranked(group)]
    namesakes = Counter(os.path.basename(name) for name, _ in ranked)
    for name, total in ranked[:_MOST_ROWS]:
        if group == "project":  # Projects with one name are told apart by the folder above.
            name = os.path.join(*Path(name).parts[-min(2, namesakes[os.path.basename(name)]) :])
        label = f"{padded(one_line(name), _NAME_WIDTH)} {compact(total):>5} "
        yield [(label, "plain"), (bar(total, ranked[0][1], width), "chart")]
    rest = [total for _, total in ranked[_MOST_ROWS:]]
    if rest:
        yield [(f"{count(len(rest), 'other'):{_NAME_WIDTH}} {compact(sum(rest)):>5}", "plain")]
