"""The review queue and its decisions, for any front end."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import count
from edgar.memory import gate, review
from edgar.memory.boundary import fact_text
from edgar.memory.model import Fact
from edgar.memory.operation import Operation, changing
from edgar.memory.review import ReviewItem
from edgar.memory.store import Store, reading
from edgar.usecases.memory.changing import kept_words, refused_words
from edgar.usecases.memory.outcome import UNDO_HINT, Outcome, mention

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
    with reading(context) as store:
        return next((review.item_for(store, fact) for fact in store.by_ids([id])), None)


def review_batch(context: Context, only: ReviewFilter | None = None) -> list[ReviewItem]:
    """The items to show before `decide_batch`."""
    with reading(context) as store:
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
    action = "reject" if decision == "no" else "forget" if item.request else "confirm"
    with changing(context, action) as operation:
        now = review.item_for(operation, operation.get(item.fact.id))
        if now is None or (decision != "no" and _basis(now) != _basis(item)):
            raise Outdated(f"Memory changed while fact {item.fact.id} was shown. Look again.")
        fact = now.fact
        if decision == "no":
            review.refuse(operation, fact)
            return Outcome(f"{refused_words(fact)} {UNDO_HINT}", [operation.get(fact.id)])
        if now.request:
            if decision != "yes" or text is not None:
                raise EdgarError("A request to forget takes only a yes or a no.")
            review.forget(operation, fact.id)
            return Outcome(f"Forgot {mention(fact)}", [operation.get(fact.id)])
        replacing = now.against if decision == "yes" else []
        if text is None or fact_text(text, fact.kind) == fact.text:
            kept = review.accept(operation, fact, replacing)
        else:
            kept = _accept_reworded(operation, fact, text, replacing)
        return Outcome(kept_words(operation, kept), [kept])


def decide_batch(context: Context, items: Iterable[ReviewItem], take: bool) -> Outcome:
    """Say yes or no to all the items that were shown, as one operation."""
    done: list[int] = []
    notes = []
    with changing(context, "confirm" if take else "reject") as operation:
        for item in items:
            now = review.item_for(operation, operation.get(item.fact.id), by_similarity=False)
            if now is None:
                continue
            if take and _basis(now) != _basis(item):
                notes.append(f"Still pending, as it has a new rival: {mention(now.fact, 40)}")
                continue
            if not take:
                review.refuse(operation, now.fact)
            elif now.request:
                review.forget(operation, now.fact.id)
            else:
                review.accept(operation, now.fact, now.against)
                notes += [f"[{now.fact.id}] is much like {mention(f)}" for f in now.also_near[:1]]
            done.append(now.fact.id)
        said = f"{'Took' if take else 'Rejected'} {count(len(done), 'proposal')}."
        lines = [f"{said} {UNDO_HINT}" if done else said, *notes]
        return Outcome("\n".join(lines), operation.by_ids(done))


def _accept_reworded(
    operation: Operation, proposed: Fact, text: str, replacing: Sequence[Fact]
) -> Fact:
    kept = gate.revise(operation, proposed, text, proposed.project)
    if others := [fact for fact in replacing if fact.id != kept.id]:
        for other in others:
            operation.supersede(other.id, kept.id)
        pinned = kept.pinned or any(other.pinned for other in others)
        operation.change(kept.id, replaces=tuple(other.id for other in others), pinned=pinned)
    return operation.get(kept.id)


def _queue(store: Store, only: ReviewFilter) -> list[Fact]:
    def wanted(fact: Fact) -> bool:
        origin = store.request(fact) or fact
        names = f"{origin.provenance}\n{origin.session or ''}\n{origin.source or ''}"
        return (
            only.origin.casefold() in names.casefold()
            and only.text.casefold() in fact.text.casefold()
            and only.kind in ("", fact.kind)
        )

    return [fact for fact in store.by_ids(store.waiting()) if wanted(fact)]


def _basis(item: ReviewItem) -> tuple[object, ...]:
    """What a yes rests on."""
    fact = item.fact
    return (fact.kind, fact.scope, fact.status, [other.id for other in item.against])
