"""How much was done, and how many tokens it took."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

TOKEN_KINDS = ("input", "cached", "output")
GROUPS = ("day", "project", "agent", "model")

#: By kind of token.
Tokens = Counter[str]


@dataclass
class Stats:
    sessions: int = 0
    prompts_by_day: Counter[str] = field(default_factory=Counter)
    #: For each of the `GROUPS`, by the name of the day, the project and so on.
    tokens: dict[str, dict[str, Tokens]] = field(
        default_factory=lambda: {group: defaultdict(Counter) for group in GROUPS}
    )

    @property
    def total(self) -> Tokens:
        return sum(self.tokens["agent"].values(), Counter())

    def ranked(self, group: str) -> list[tuple[str, Tokens]]:
        return sorted(self.tokens[group].items(), key=lambda item: -item[1].total())

    def as_json(self) -> dict[str, Any]:
        days = [
            {
                "day": day,
                "prompts": self.prompts_by_day[day],
                "tokens": _counts(self.tokens["day"].get(day, Counter())),
            }
            for day in sorted({*self.prompts_by_day, *self.tokens["day"]})
        ]
        figures = {"sessions": self.sessions, "prompts": self.prompts_by_day.total()}
        groups = {
            f"{group}s": [{group: name, "tokens": _counts(n)} for name, n in self.ranked(group)]
            for group in ("project", "agent", "model")
        }
        return {**figures, "tokens": _counts(self.total), "days": days, **groups}


def _counts(tokens: Tokens) -> dict[str, int]:
    return {**{kind: tokens[kind] for kind in TOKEN_KINDS}, "total": tokens.total()}
