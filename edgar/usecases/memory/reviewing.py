"""The review queue and its decisions, for any front end."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy
from edgar.base.text import count
from edgar.memory import near, review
from edgar.memory.boundary import fact_text
from edgar.memory.model import Fact
from edgar.memory.operation import Operation, changing
from edgar.memory.review import ReviewItem
from edgar.memory.store import Store, reading
from edgar.usecases.memory.changing import describe_accepted, describe_refused
from edgar.usecases.memory.outcome import Outcome, mention

__all__ = [
    "Decision",
    "Outdated",
    "ReviewFilter",
    "ReviewItem",
    "decide",
    "decide_batch",
    "question",
    "review_batch",
    "review_item",
    "review_queue",
]

#: "yes" keeps a pending fact, or forgets one whose removal was asked. "both" replaces nothing.
Decision = Literal["yes", "no", "both"]


class Outdated(EdgarError):
    """Memory changed after the item was shown. Fetch it again, and ask again."""


class ReviewFilter(NamedTuple):
    #: Part of the proposer's name, session or source.
    origin: str = ""
    kind: str = ""
    #: Part of the text.
    text: str = ""


def review_queue(context: Context, only: ReviewFilter | None = None) -> list[Fact]:
    """What waits, oldest first. An active fact here is one that someone asks to forget."""
    with reading(context) as store:
        return _queue(store, only or ReviewFilter())


def review_item(context: Context, id: int) -> ReviewItem | None:
    """All that a person needs to decide. None if the fact no longer waits."""
    with near.reading_with_terms(context) as store:
        fact = store.find(id)
        return review.item_for(store, fact) if fact else None


def review_batch(context: Context, only: ReviewFilter | None = None) -> list[ReviewItem]:
    """The items to show before `decide_batch`."""
    with near.reading_with_terms(context) as store:
        facts = _queue(store, only or ReviewFilter())
        items = [review.item_for(store, fact, by_similarity=False) for fact in facts]
    return [item for item in items if item]


def question(item: ReviewItem) -> str:
    if item.request:
        return "Forget it?"
    if item.against:
        return f"Keep it, and replace {', '.join(f'[{fact.id}]' for fact in item.against)}?"
    return "Keep it?"


def decide(
    context: Context, item: ReviewItem, decision: Decision, text: str | None = None
) -> Outcome:
    """Apply an answer to the item as it was shown. `text` keeps it in the person's own words."""
    action = "forget" if item.request else "confirm"
    with changing(context, "reject" if decision == "no" else action) as operation:
        now = review.item_for(operation, operation.get(item.fact.id))
        if now is None or (decision != "no" and not _asks_the_same(now, item)):
            raise Outdated(f"Memory changed while fact {item.fact.id} was shown.", "Look again.")
        if decision == "no":
            review.refuse(operation, now.fact)
            return Outcome(describe_refused(now.fact), [operation.get(now.fact.id)], [Remedy.UNDO])
        return _agree(operation, now, decision, text)


def decide_batch(context: Context, items: Iterable[ReviewItem], take: bool) -> Outcome:
    """Say yes or no to all the items that were shown, as one operation."""
    done: list[int] = []
    notes = []
    with changing(context, "confirm" if take else "reject") as operation:
        for item in items:
            now = review.item_for(operation, operation.get(item.fact.id), by_similarity=False)
            if now is None:
                continue
            if not take:
                review.refuse(operation, now.fact)
            elif _asks_the_same(now, item):
                notes += _take(operation, now)
            else:
                notes.append(f"Still pending, as it has a new rival: {mention(now.fact, 40)}")
                continue
            done.append(now.fact.id)
        said = f"{'Took' if take else 'Rejected'} {count(len(done), 'proposal')}."
        hints = [Remedy.UNDO] if done else []
        return Outcome("\n".join([said, *notes]), operation.by_ids(done), hints)


def _agree(operation: Operation, item: ReviewItem, decision: Decision, text: str | None) -> Outcome:
    fact = item.fact
    if item.request:
        if decision != "yes" or text is not None:
            raise EdgarError("This is a request to forget a fact.", "Answer only yes or no.")
        review.forget(operation, fact.id)
        return Outcome(f"Forgot {mention(fact)}", [operation.get(fact.id)])
    replacing = item.against if decision == "yes" else []
    if text is None or fact_text(text, fact.kind) == fact.text:
        accepted = review.accept(operation, fact, replacing)
    else:
        accepted = review.accept_reworded(operation, fact, text, replacing)
    return Outcome(describe_accepted(operation, accepted), [accepted])


def _take(operation: Operation, item: ReviewItem) -> list[str]:
    """Say yes to one item of a batch. Returns what the person should know about it."""
    if item.request:
        review.forget(operation, item.fact.id)
        return []
    review.accept(operation, item.fact, item.against)
    return [f"[{item.fact.id}] is much like {mention(other)}" for other in item.also_near[:1]]


def _queue(store: Store, only: ReviewFilter) -> list[Fact]:
    def wanted(fact: Fact) -> bool:
        origin = store.origin(fact)
        names = f"{origin.provenance}\n{origin.session or ''}\n{origin.source or ''}"
        return (
            only.origin.casefold() in names.casefold()
            and only.text.casefold() in fact.text.casefold()
            and only.kind in ("", fact.kind)
        )

    return [fact for fact in store.by_ids(store.waiting()) if wanted(fact)]


def _asks_the_same(now: ReviewItem, shown: ReviewItem) -> bool:
    """Whether a yes would still do what the person saw."""
    a, b = now.fact, shown.fact
    same_fact = (a.kind, a.scope, a.status) == (b.kind, b.scope, b.status)
    return same_fact and [fact.id for fact in now.against] == [fact.id for fact in shown.against]
