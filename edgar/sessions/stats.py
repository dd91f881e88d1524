"""How much was done, how many tokens it took, and what those would cost."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from edgar.base.text import one_line

TOKEN_KINDS = ("input", "cached", "output")
GROUPS = ("day", "project", "agent", "model")

#: By kind of token.
Tokens = Counter[str]


class Response(NamedTuple):
    """A `Usage` once it is priced."""

    key: str
    family: str
    time: float
    model: str
    input: int
    cached: int
    output: int
    #: None if its model has no price.
    dollars: float | None


class Spent(NamedTuple):
    """The sum of one model's responses on one day."""

    day: str
    model: str
    priced: bool
    input: int
    cached: int
    output: int
    dollars: float


def add_up(responses: Iterable[Response]) -> list[Spent]:
    groups = defaultdict(list)
    for response in responses:
        groups[day_of(response.time), response.model, response.dollars is not None].append(response)
    return [
        Spent(
            *names,
            input=sum(response.input for response in group),
            cached=sum(response.cached for response in group),
            output=sum(response.output for response in group),
            dollars=sum(response.dollars or 0.0 for response in group),
        )
        for names, group in groups.items()
    ]


def day_of(time: float) -> str:
    return date.fromtimestamp(time).isoformat()


def money(dollars: float) -> str:
    return "<$0.01" if 0 < dollars < 0.005 else f"${dollars:,.2f}"


@dataclass
class Cost:
    """Tokens, and an estimate of their cost at list prices."""

    input: int = 0
    cached: int = 0
    output: int = 0
    #: Dollars, for each model that has a price.
    by_model: dict[str, float] = field(default_factory=dict)
    #: Tokens, for each model that has none.
    unpriced_tokens: dict[str, int] = field(default_factory=dict)

    def add(self, spent: Spent) -> None:
        _, model, priced, sent, cached, output, dollars = spent
        self.input += sent
        self.cached += cached
        self.output += output
        if priced:
            self.by_model[model] = self.by_model.get(model, 0.0) + dollars
        else:
            tokens = sent + cached + output
            self.unpriced_tokens[model] = self.unpriced_tokens.get(model, 0) + tokens

    @property
    def dollars(self) -> float:
        return sum(self.by_model.values(), 0.0)

    @property
    def unpriced(self) -> list[str]:
        """The models that `dollars` leaves out, the most used first."""
        return sorted(self.unpriced_tokens, key=lambda model: -self.unpriced_tokens[model])

    @property
    def tokens(self) -> int:
        return self.input + self.cached + self.output

    @property
    def tokens_by_kind(self) -> Tokens:
        return Counter(input=self.input, cached=self.cached, output=self.output)

    @property
    def estimate(self) -> str:
        return "under $0.01" if 0 < self.dollars < 0.005 else f"about {money(self.dollars)}"

    @property
    def wording(self) -> str:
        """One line, such as "about $4.12". Empty if no tokens are recorded."""
        parts = [self.estimate] if self.by_model else []
        if self.unpriced:
            first, *others = self.unpriced
            more = f" and {len(others)} more" if others else ""
            parts.append(f"no price for {one_line(first, 40)}{more}")
        return ", ".join(parts)

    def as_json(self) -> dict[str, Any]:
        return {
            "tokens": {**self.tokens_by_kind, "total": self.tokens},
            "cost_usd": round(self.dollars, 6),
            "unpriced": self.unpriced,
        }


@dataclass
class Stats:
    sessions: int = 0
    prompts_by_day: Counter[str] = field(default_factory=Counter)
    cost: Cost = field(default_factory=Cost)
    #: For each of the `GROUPS`, by the name of the day, the project and so on.
    costs: dict[str, dict[str, Cost]] = field(
        default_factory=lambda: {group: defaultdict(Cost) for group in GROUPS}
    )

    def add(self, spent: Spent, project: str, agent: str) -> None:
        self.cost.add(spent)
        for group, name in zip(GROUPS, (spent.day, project, agent, spent.model), strict=True):
            self.costs[group][name].add(spent)

    @property
    def total(self) -> Tokens:
        return self.cost.tokens_by_kind

    def ranked(self, group: str) -> list[tuple[str, Cost]]:
        """Those with the most tokens first."""
        return sorted(self.costs[group].items(), key=lambda item: -item[1].tokens)

    def as_json(self) -> dict[str, Any]:
        by_day = self.costs["day"]
        days = [
            {"day": day, "prompts": self.prompts_by_day[day], **by_day.get(day, Cost()).as_json()}
            for day in sorted({*self.prompts_by_day, *by_day})
        ]
        figures = {"sessions": self.sessions, "prompts": self.prompts_by_day.total()}
        groups = {
            f"{group}s": [{group: name, **cost.as_json()} for name, cost in self.ranked(group)]
            for group in ("project", "agent", "model")
        }
        for model in groups["models"]:
            if model["model"] not in self.cost.by_model:
                model["cost_usd"] = None
        return {**figures, **self.cost.as_json(), "days": days, **groups}
