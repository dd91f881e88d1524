"""What waits for a person's yes or no, and what each answer does."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from edgar.base.words import CJK
from edgar.memory import gate, near
from edgar.memory.anchors import file_of
from edgar.memory.model import Citation, Evidence, Fact, Request
from edgar.memory.operation import Operation
from edgar.memory.review_groups import Waiting, group_of
from edgar.memory.store import Store

#: Past this many pieces on a side, a diff is slow to make and useless to read.
_MAX_DIFF_PIECES = 3000

Mark = Literal["same", "removed", "added"]


class Run(NamedTuple):
    """A stretch of text in a word diff."""

    mark: Mark
    text: str


class ReviewItem(NamedTuple):
    fact: Fact
    #: Set when the question is whether to forget `fact`, which is active.
    request: Request | None
    #: The active facts that a yes would replace, as things stand now.
    against: list[Fact]
    #: Other active facts that say nearly the same, which a yes leaves alone.
    also_near: list[Fact]
    evidence: list[Evidence]
    citations: list[Citation]

    @property
    def origin(self) -> Fact | Request:
        """Who asks, and when: the request if there is one, or else the fact."""
        return self.request or self.fact

    @property
    def diff(self) -> list[Run]:
        """The word diff from the first fact that it would replace; empty if there is none."""
        return word_diff(self.against[0].text, self.fact.text) if self.against else []


def item_for(store: Store, fact: Fact) -> ReviewItem | None:
    """Look afresh, so that the second of two rivals is shown against the one that won."""
    request = store.request(fact)
    if request:
        evidence = store.evidence(fact, request.id)
        return ReviewItem(fact, request, [], [], evidence, store.citations(fact))
    if fact.status != "pending":
        return None
    against = would_replace(store, fact)
    also_near = rivals_of(store, fact, {other.id for other in against})
    if not against:
        against, also_near = also_near[:1], also_near[1:]
    return ReviewItem(fact, None, against, also_near, store.evidence(fact), store.citations(fact))


def rivals_of(store: Store, fact: Fact, skip: set[int]) -> list[Fact]:
    """The active facts that say nearly the same as this one, or its opposite."""
    found = near.rivals(store, fact.text, skip, fact.paths)
    return [other for other in found if not _are_from_one_file(fact, other)]


def _are_from_one_file(fact: Fact, other: Fact) -> bool:
    """Whoever wrote a file meant all of its rules, so they are no rivals of each other."""
    if not (fact.source and other.source and fact.provenance == other.provenance == "import"):
        return False
    return file_of(fact.source) == file_of(other.source)


def as_waiting(store: Store, fact: Fact) -> Waiting | None:
    """None if the fact does not wait. Unlike `item_for`, this compares no texts."""
    request = store.request(fact)
    if not request and fact.status != "pending":
        return None
    alone = bool(request or would_replace(store, fact))
    return Waiting(fact, group_of(fact, request or fact), alone)


def would_replace(store: Store, fact: Fact) -> list[Fact]:
    """The facts that `fact` names as replaced, or their active successors."""
    found = (store.current(id) for id in fact.replaces)
    return list({other.id: other for other in found if other and other.id != fact.id}.values())


def accept(operation: Operation, fact: Fact, replacing: Sequence[Fact]) -> Fact:
    """Make a fact active in place of others. It inherits their pin."""
    twins = [
        twin for twin in operation.active_twins(fact.text, fact.paths) if twin.scope == fact.scope
    ]
    old = {other.id: other for other in (*replacing, *twins)}
    for id in old:
        operation.supersede(id, fact.id)
    operation.change(
        fact.id,
        status="active",
        undone=False,
        superseded_by=None,
        replaces=tuple(old),
        pinned=fact.pinned or any(other.pinned for other in old.values()),
    )
    if replacing and not fact.topic:
        operation.change(fact.id, topic=replacing[0].topic, position=replacing[0].position)
    return operation.get(fact.id)


def forget(operation: Operation, id: int) -> None:
    operation.change(id, status="forgotten", undone=False, request=None)


def refuse(operation: Operation, fact: Fact) -> None:
    """Say no: to a pending fact, or to the request that an active one be forgotten."""
    if fact.status == "pending":
        operation.change(fact.id, status="rejected")
    else:
        operation.change(fact.id, request=None, defended=True)


def accept_reworded(operation: Operation, fact: Fact, text: str, replacing: Sequence[Fact]) -> Fact:
    """Like `accept`, but a successor with the person's own words becomes active."""
    new = gate.revise(operation, fact, text, fact.project)
    others = [other for other in replacing if other.id != new.id]
    for other in others:
        operation.supersede(other.id, new.id)
    if others:
        pinned = new.pinned or any(other.pinned for other in others)
        operation.change(new.id, replaces=tuple(other.id for other in others), pinned=pinned)
    return operation.get(new.id)


def word_diff(old: str, new: str) -> list[Run]:
    """The runs that are not "added" spell `old`, and those that are not "removed" spell `new`."""
    from difflib import SequenceMatcher

    before, after = (re.findall(rf"[{CJK}]|[^\W{CJK}]+|\s+|.", text) for text in (old, new))
    if max(len(before), len(after)) > _MAX_DIFF_PIECES:
        before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    runs: list[Run] = []
    removed = added = ""
    small = max(len(before), len(after)) < 500
    steps = SequenceMatcher(None, before, after, autojunk=not small).get_opcodes()
    for tag, start, end, new_start, new_end in steps:
        was, now = "".join(before[start:end]), "".join(after[new_start:new_end])
        # A lone space between two changes would only chop them up.
        if tag == "equal" and not (was == " " and (removed or added)):
            runs += (Run("removed", removed), Run("added", added), Run("same", was))
            removed = added = ""
        else:
            removed, added = removed + was, added + now
    runs += (Run("removed", removed), Run("added", added))
    return [run for run in runs if run.text]
