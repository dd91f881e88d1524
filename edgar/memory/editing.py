"""From an edited buffer to changes: a three-way merge of what was shown, saved and is stored."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from edgar.base.errors import EdgarError
from edgar.memory import gate, review
from edgar.memory.boundary import Proposal, clean, fact_text
from edgar.memory.buffer import Line, Problem, parse
from edgar.memory.model import Fact
from edgar.memory.operation import Operation


class Edits(NamedTuple):
    """How the saved buffer differs from the facts as they were shown."""

    added: list[Line]
    changed: list[tuple[Fact, Line]]
    moved: list[tuple[Fact, Line]]
    deleted: list[Fact]
    problems: list[Problem]


class Applied(NamedTuple):
    added: list[Fact]
    pending: list[Fact]
    changed: list[Fact]
    moved: list[Fact]
    forgotten: list[Fact]
    #: New lines that memory already had.
    repeats: list[Fact]
    #: Facts that were changed elsewhere meanwhile.
    left_alone: list[Fact]


def compare(shown: Mapping[int, Fact], buffer: str) -> Edits:
    lines, problems = parse(buffer, {id: fact.text for id, fact in shown.items()})
    edits = Edits([], [], [], [], problems)
    kept = {line.id for line in lines}
    missing: dict[str, list[Fact]] = defaultdict(list)
    for fact in shown.values():
        if fact.id not in kept:
            missing[fact.text].append(fact)
    for line in lines:
        old = None if line.id is None else shown.get(line.id)
        if line.id is None and missing.get(line.text):  # Only its id was removed.
            old = missing[line.text].pop()
        if old and old.text in (line.text, clean(line.text[: len(old.text) * 2 + 100])):
            if old.scope != line.scope:
                edits.moved.append((old, line))
            continue
        try:
            line = line._replace(text=fact_text(line.text, old.kind if old else "fact"))
        except EdgarError as error:
            problems.append(Problem(line.number, str(error)))
        if old:
            edits.changed.append((old, line))
        else:
            edits.added.append(line)
    edits.deleted.extend(sorted(fact for facts in missing.values() for fact in facts))
    problems.sort()
    return edits


def apply(operation: Operation, edits: Edits) -> Applied:
    done = Applied([], [], [], [], [], [], [])
    touched = [*edits.deleted, *(fact for fact, _ in edits.changed + edits.moved)]
    now = {fact.id: fact for fact in operation.by_ids(fact.id for fact in touched)}
    same = {f.id for f in touched if f.id in now and _standing(now[f.id]) == _standing(f)}
    # A pin or more trust does not clash with new words or a new scope, but it does with forgetting.
    in_place = {f.id for f in touched if f.id in now and _place(now[f.id]) == _place(f)}

    # All that goes, goes first, so that new lines are compared with the set as saved.
    for fact in edits.deleted:
        if fact.id in same:
            review.forget(operation, fact.id)
        (done.forgotten if fact.id in same else done.left_alone).append(fact)
    for fact, _ in edits.changed:
        if fact.id in in_place:
            operation.supersede(fact.id, None)
    for fact, line in edits.moved:
        if fact.id in in_place:
            operation.change(fact.id, project=operation.scope(line.scope == "global"))
        (done.moved if fact.id in in_place else done.left_alone).append(fact)
    for fact in done.moved:
        _drop_if_doubled(operation, operation.get(fact.id))
    for fact, line in edits.changed:
        if fact.id in in_place:
            project = operation.scope(line.scope == "global")
            project = fact.project if line.scope == fact.scope else project
            done.changed.append(gate.revise(operation, now[fact.id], line.text, project))
        else:
            done.left_alone.append(fact)
            _admit(operation, done, line, clashing=fact)
    for line in edits.added:
        _admit(operation, done, line)
    return done


def _admit(operation: Operation, done: Applied, line: Line, clashing: Fact | None = None) -> None:
    """New words for a fact that changed meanwhile are kept, but wait for review."""
    rival = clashing and operation.current(clashing.id)
    kind = clashing.kind if clashing else None
    proposal = Proposal(
        line.text, kind, line.scope == "global", replaces=(rival.id,) if rival else ()
    )
    result, fact, _ = gate.admit(operation, proposal, hold=clashing is not None)
    {"active": done.added, "pending": done.pending, "widened": done.moved}.get(
        result, done.repeats
    ).append(fact)


def _drop_if_doubled(operation: Operation, fact: Fact) -> None:
    for twin in operation.twins(fact.text):
        if twin.id != fact.id and _place(twin) == _place(fact) and twin.status == "active":
            operation.supersede(fact.id, twin.id)
            return


def _place(fact: Fact) -> tuple[object, ...]:
    return (fact.status, fact.scope)


def _standing(fact: Fact) -> tuple[object, ...]:
    return (*_place(fact), fact.pinned, fact.trust, fact.kind)
