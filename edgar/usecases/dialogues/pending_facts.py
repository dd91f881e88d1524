"""The review: asking about the pending facts, one by one or all at once."""

from __future__ import annotations

from collections.abc import Sequence

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import count
from edgar.render.cards import Card
from edgar.usecases.dialogues.fact_cards import review_card, short_review_card
from edgar.usecases.dialogues.front_end import QUIT, FrontEnd, Option
from edgar.usecases.memory import reviewing
from edgar.usecases.memory.outcome import Outcome
from edgar.usecases.memory.reviewing import Decision, Outdated, ReviewFilter, ReviewItem

KEEP = Option("yes", ("y",), "keep")
REJECT = Option("no", ("n", ""), "reject")
FORGET = KEEP._replace(meaning="forget it")
LET_STAY = REJECT._replace(meaning="it stays")
SKIP = Option("skip", ("s",), "skip")
EDIT = Option("edit", ("e",), "edit")
BOTH = Option("both", ("b",), "keep both")

_DECISIONS: dict[Option, Decision] = {
    KEEP: "yes",
    FORGET: "yes",
    EDIT: "yes",
    BOTH: "both",
    REJECT: "no",
    LET_STAY: "no",
}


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


def review_each(context: Context, front_end: FrontEnd, only: ReviewFilter | None = None) -> str:
    """Ask about each waiting fact. Returns a summary."""
    queue = reviewing.review_queue(context, only)
    if not queue or not front_end.is_interactive:
        return left_pending(len(queue))
    answers = []
    for number, fact in enumerate(queue, 1):
        answer = _review_one(context, front_end, fact.id, f"{number} of {len(queue)}")
        if answer is QUIT:
            break
        answers.append(_DECISIONS.get(answer))
    accepted, rejected = answers.count("yes") + answers.count("both"), answers.count("no")
    left = len(reviewing.review_queue(context, only))
    return f"{accepted} accepted, {rejected} rejected, {left} still pending."


def review_together(
    context: Context,
    front_end: FrontEnd,
    items: Sequence[ReviewItem],
    *,
    take: bool,
    short: bool = False,
) -> Outcome:
    """Show all the items, then ask once whether to take them, or to reject them."""
    if not items:
        return Outcome(left_pending(0))
    if short:
        cards = [short_review_card(item) for item in items]
    else:
        cards = [_numbered(item, f"{n} of {len(items)}") for n, item in enumerate(items, 1)]
    question = f"{'Take' if take else 'Reject'} these {count(len(items), 'proposal')}?"
    if not front_end.agrees(question, cards):
        return Outcome("Nothing was changed.")
    return reviewing.decide_batch(context, items, take)


def _numbered(item: ReviewItem, position: str) -> Card:
    card = review_card(item)
    return card._replace(title=f"{position} · {card.title}")


def _review_one(context: Context, front_end: FrontEnd, fact_id: int, position: str) -> Option:
    """If memory changes while the fact is shown, it is shown again as it now stands."""
    while item := reviewing.review_item(context, fact_id):
        try:
            return _ask_and_decide(context, front_end, item, _numbered(item, position))
        except Outdated as error:
            front_end.complain(error)
    return SKIP


def _ask_and_decide(context: Context, front_end: FrontEnd, item: ReviewItem, card: Card) -> Option:
    draft = item.fact.text
    while True:
        answer = front_end.choose(card, reviewing.question(item), options_for(item))
        if answer in (SKIP, QUIT):
            return answer
        if answer is not EDIT:
            outcome = reviewing.decide(context, item, _DECISIONS[answer])
            front_end.say(outcome.message, outcome.hints)
            return answer
        text = front_end.reword(draft)
        if text is None:
            continue
        try:
            front_end.say(reviewing.decide(context, item, "yes", text).message)
            return answer
        except Outdated:
            raise
        except EdgarError as error:
            # The new text was refused, perhaps as too long. The next edit starts from it.
            front_end.complain(error)
            draft = text
