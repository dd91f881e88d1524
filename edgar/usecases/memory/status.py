"""How this project's memory stands."""

from __future__ import annotations

import time
from collections import Counter
from typing import NamedTuple

from edgar.base.context import Context
from edgar.memory.brief import SMALLEST_AGENT_LIMIT, Brief, compose
from edgar.memory.model import DAY, STATUSES, Fact
from edgar.memory.store import reading
from edgar.usecases.memory.checking import check

AGING_DAYS = 7
OVERDUE_DAYS = 14


class Status(NamedTuple):
    counts: dict[str, int]
    #: Active facts by kind.
    kinds: dict[str, int]
    #: Pending facts and requests to forget.
    waiting: int
    aging: list[Fact]
    overdue: list[Fact]
    probation: list[Fact]
    stale: list[Fact]
    brief: Brief
    identity_too_long: bool

    def as_json(self) -> dict[str, object]:
        lists = ("aging", "overdue", "probation", "stale")
        brief = self.brief
        return {
            "counts": self.counts,
            "kinds": self.kinds,
            "waiting": self.waiting,
            **{name: [fact.id for fact in getattr(self, name)] for name in lists},
            "brief": {"used": brief.used, "budget": brief.budget, "omitted": brief.omitted},
            "identity_too_long": self.identity_too_long,
        }

    @property
    def rows(self) -> list[tuple[str, str]]:
        """A label and a line for each thing worth saying."""
        brief = self.brief
        fill = f"{brief.used:,} of {brief.budget:,} characters ({brief.used / brief.budget:.0%})"
        rows = {
            "Facts": ", ".join(f"{n:,} {name}" for name, n in self.counts.items() if n) or "none",
            "Kinds": ", ".join(f"{n:,} {name}" for name, n in self.kinds.items()),
            "Review": f"{self.waiting:,} waiting: `edgar memory review`" if self.waiting else "",
            "Aging": _ids(self.aging, f"waiting for {AGING_DAYS} days or more"),
            "Overdue": _ids(self.overdue, f"waiting for {OVERDUE_DAYS} days or more"),
            "Probation": _ids(self.probation, "promoted this week"),
            "Stale": _ids(self.stale, "see `edgar memory sync`"),
            "Brief": fill + (f"; {brief.omitted:,} did not fit" if brief.omitted else ""),
            "Warning": "identity exceeds an agent's limit" if self.identity_too_long else "",
        }
        return [(label, line) for label, line in rows.items() if line]


def status(context: Context) -> Status:
    now = time.time()
    with reading(context) as store:
        query = (
            f"SELECT status, count(*) FROM facts WHERE {store.in_view} AND NOT undone GROUP BY 1"
        )
        counts = dict.fromkeys(STATUSES, 0) | dict(store.db.execute(query))
        waiting = store.by_ids(store.waiting())
        days = {f: (now - (store.request(f) or f).created) / DAY for f in waiting}
        brief = compose(store, context.config.brief_budget, None)
        too_long = compose(store, 0, SMALLEST_AGENT_LIMIT).identity_cut
    verdicts = check(context)
    return Status(
        counts,
        dict(Counter(verdict.fact.kind for verdict in verdicts).most_common()),
        len(waiting),
        [fact for fact in waiting if AGING_DAYS <= days[fact] < OVERDUE_DAYS],
        [fact for fact in waiting if days[fact] >= OVERDUE_DAYS],
        [verdict.fact for verdict in verdicts if verdict.fact.on_probation(now)],
        [verdict.fact for verdict in verdicts if verdict.drifted],
        brief,
        too_long,
    )


def _ids(facts: list[Fact], note: str) -> str:
    shown = " ".join(f"[{fact.id}]" for fact in facts[:8]) + (" …" if len(facts) > 8 else "")
    return f"{len(facts):,}, {note}: {shown}" if facts else ""
