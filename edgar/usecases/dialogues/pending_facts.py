"""The review's questions, for the browser and the prompt alike."""

from __future__ import annotations

from collections.abc import Sequence

from edgar.base.context import Context
from edgar.base.text import count
from edgar.usecases.dialogues.front_end import QUIT, FrontEnd, Option
from edgar.usecases.dialogues.review_cards import several_card
from edgar.usecases.memory import reviewing
from edgar.usecases.memory.outcome import Outcome
from edgar.usecases.memory.reviewing import Answer, ReviewItem, Waiting

KEEP = Option("yes", ("y",), "keep", needs_reading=True)
REJECT = Option("no", ("n", ""), "reject")
FORGET = KEEP._replace(meaning="forget it")
LET_STAY = REJECT._replace(meaning="it stays")
SKIP = Option("skip", ("s",), "skip")
EDIT = Option("edit", ("e",), "edit", needs_reading=True)
BOTH = Option("both", ("b",), "keep both", needs_reading=True)
_GO_BACK = Option("no", ("n", ""), "change nothing")


def options_for(item: ReviewItem) -> list[Option]:
    if item.request:
        return [FORGET, LET_STAY, SKIP, QUIT]
    if item.against:
        return [KEEP, REJECT, SKIP, EDIT, BOTH, QUIT]
    return [KEEP, REJECT, SKIP, EDIT, QUIT]


def left_pending(waiting: int) -> str:
    """What to say when there is nothing to review, or no terminal to review it on."""
    if not waiting:
        return "Nothing to review."
    return f"{count(waiting, 'proposal')} left pending: a review needs a terminal."


def with_those_left_out(outcome: Outcome, queue: Sequence[Waiting]) -> Outcome:
    """Add a line about the facts of the queue that cannot be decided together."""
    alone = sum(waiting.alone for waiting in queue)
    if not alone:
        return outcome
    note = f"{count(alone, 'proposal')} would replace or forget a fact: review each by itself."
    return outcome._replace(message=f"{outcome.message}\n{note}")


def review_together(
    context: Context, front_end: FrontEnd, queue: Sequence[Waiting], *, take: bool
) -> Outcome:
    """Show all the facts, then ask once whether to keep them, or to reject them."""
    if not queue:
        return Outcome(left_pending(0))
    together = [waiting for waiting in queue if not waiting.alone]
    outcome = Outcome("Nothing was changed.")
    if together:
        verb, amount = "Keep" if take else "Reject", count(len(together), "fact")
        yes = Option("yes", ("y",), f"{verb.lower()} {len(together):,}", needs_reading=take)
        card = several_card(f"{verb} {amount}", together)
        if front_end.choose(card, f"{verb} {these(len(together))}?", [yes, _GO_BACK]) is yes:
            outcome = reviewing.decide_together(context, [Answer(w, take) for w in together])
    return with_those_left_out(outcome, queue)


def these(facts: int) -> str:
    return "this fact" if facts == 1 else f"these {facts:,} facts"
