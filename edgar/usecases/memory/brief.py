"""The brief. A hook imports this module alone, so it stays light."""

from __future__ import annotations

from edgar.base.context import Context
from edgar.memory.brief import OLDEST_VERSION, Brief, compose, count_uses
from edgar.memory.database import open_to_read
from edgar.memory.view import View

__all__ = ["Brief", "brief"]


def brief(context: Context, budget: int | None = None, max_bytes: int | None = None) -> Brief:
    """What an agent gets at its start. `max_bytes`, in UTF-8, wins over identity and budget."""
    budget = context.config.brief_budget if budget is None else budget
    with open_to_read(context.home, OLDEST_VERSION) as db:
        made = compose(View(db, context), budget, max_bytes)
    if made.included:
        count_uses(context, made.included)
    return made
