"""How much was done, and how many tokens it took. Nothing is counted twice."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from edgar.base.context import Context
from edgar.base.text import count, one_line
from edgar.search.filters import Filter, narrow
from edgar.search.index import document_range
from edgar.search.sessions import Session
from edgar.search.usage import usage_of
from edgar.usecases.sessions.library import library_of, reads_index

TOKEN_KINDS = ("input", "cached", "output")
_MOST_ROWS = 6


class Stats(NamedTuple):
    sessions: int
    prompts_by_day: Counter[str]
    #: By `day`, `project`, `agent` and `model`; then by name; then by kind of token.
    tokens: dict[str, dict[str, Counter[str]]]

    @property
    def total(self) -> Counter[str]:
        return sum(self.tokens["agent"].values(), Counter())

    def ranked(self, group: str) -> list[tuple[str, Counter[str]]]:
        return sorted(self.tokens[group].items(), key=lambda item: -item[1].total())

    def lines(self, width: int) -> Iterator[list[tuple[str, str]]]:
        """The report, as lines of (text, role). A role is heading, chart or plain."""
        from edgar.render.charts import bar, compact, day_chart
        from edgar.render.rows import padded

        total, prompts = self.total, self.prompts_by_day
        sizes = count(self.sessions, "session"), count(prompts.total(), "prompt")
        yield [(f"{sizes[0]} · {sizes[1]} · {compact(total.total())} tokens", "heading")]
        yield [(" · ".join(f"{compact(total[kind])} {kind}" for kind in TOKEN_KINDS), "plain")]
        if prompts:
            yield []
            yield [("Prompts by day", "heading"), (f"  peak {max(prompts.values()):,}", "plain")]
            *columns, dates = day_chart(prompts, max(24, width - 2))
            yield from ([(row, "chart")] for row in columns)
            yield [(dates, "plain")]
        for group in ("project", "agent", "model") if total else ():
            ranked = self.ranked(group)
            yield from ([], [(f"Tokens by {group}", "heading")])
            folders = Counter(os.path.basename(name) for name, _ in ranked if group == "project")
            for name, tokens in ranked[:_MOST_ROWS]:
                if namesakes := folders[os.path.basename(name)]:
                    name = os.path.join(*Path(name).parts[-min(2, namesakes) :])
                chart = bar(tokens.total(), ranked[0][1].total(), max(4, min(60, width - 36)))
                yield [
                    (f"{padded(one_line(name), 26)} {compact(tokens.total()):>5} ", "plain"),
                    (chart, "chart"),
                ]
            if rest := ranked[_MOST_ROWS:]:
                others = compact(sum(tokens.total() for _, tokens in rest))
                yield [(f"{count(len(rest), 'other'):26} {others:>5}", "plain")]

    def as_json(self) -> dict[str, Any]:
        def counts(tokens: Counter[str]) -> dict[str, int]:
            return {**{kind: tokens[kind] for kind in TOKEN_KINDS}, "total": tokens.total()}

        days = sorted({*self.prompts_by_day, *self.tokens["day"]})
        return {
            "sessions": self.sessions,
            "prompts": self.prompts_by_day.total(),
            "tokens": counts(self.total),
            "days": [
                {
                    "day": day,
                    "prompts": self.prompts_by_day[day],
                    "tokens": counts(self.tokens["day"].get(day, Counter())),
                }
                for day in days
            ],
            **{
                f"{group}s": [{group: name, "tokens": counts(n)} for name, n in self.ranked(group)]
                for group in ("project", "agent", "model")
            },
        }


@reads_index
def gather_stats(context: Context, filters: Sequence[Filter] = (), since: float = 0.0) -> Stats:
    """Rewound turns count, since their tokens were spent."""
    library = library_of(context)
    chosen = narrow(library.visible(), filters, library.index, context.cwd)
    chosen = [session for session in chosen if session.updated >= since]
    # Parents come first, so that a copied response counts where it was made.
    ordered = [session for session, _ in library.sessions().forest(reversed(chosen))]
    tokens: dict[str, dict[str, Counter[str]]] = {
        group: defaultdict(Counter) for group in ("day", "project", "agent", "model")
    }
    seen: set[tuple[str, str]] = set()
    with closing(usage_of(library.index, library.catalog, ordered)) as usages:
        for session, responses in usages:
            sums: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
            for key, time, model, *counts in responses:
                time = time or session.updated
                if (session.agent, key) not in seen and time >= since and any(counts):
                    seen.add((session.agent, key))
                    totals = sums[_day(time), model or "unknown"]
                    totals[:] = map(sum, zip(totals, counts, strict=True))
            for (day, model), totals in sums.items():
                names = day, session.project or "unknown", session.agent, model
                for group, name in zip(tokens.values(), names, strict=True):
                    group[name].update(dict(zip(TOKEN_KINDS, totals, strict=True)))
    days = Counter(_day(time) for time in _prompt_times(context, ordered) if time >= since)
    return Stats(sum(not session.subagent_of for session in chosen), days, tokens)


def _prompt_times(context: Context, sessions: list[Session]) -> Iterator[float]:
    library = library_of(context)
    everything, counted = library.sessions(), {session.id for session in sessions}
    query = (
        "SELECT turn, chain, time FROM documents WHERE id BETWEEN ? AND ? AND typed AND turn > ?"
    )
    seen = set()  # Forks of a parent that is gone each have its prompts.
    for session in sessions:
        inherited = session.inherited_turns if session.parent in counted else -1
        for turn, chain, time in library.index.rows(
            query, (*document_range(session.number), inherited)
        ):
            if turn <= session.inherited_turns:
                if (key := (everything.family(session), turn, chain)) in seen:
                    continue
                seen.add(key)
            yield time or session.updated


def _day(time: float) -> str:
    return date.fromtimestamp(time).isoformat()
