"""From an edited buffer to changes: a three-way merge of what was shown, saved and is stored."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from edgar.base.errors import EdgarError
from edgar.memory import gate, review
from edgar.memory.boundary import Proposal, clean, fact_text, path_globs, topic_name
from edgar.memory.buffer import SCOPES, Line, Problem, parse
from edgar.memory.model import Fact
from edgar.memory.operation import Operation
from edgar.memory.order import rearranged


class EditedFact(NamedTuple):
    #: As it was shown.
    fact: Fact
    line: Line


class Edits(NamedTuple):
    """How the saved buffer differs from the facts as they were shown."""

    added: list[Line]
    changed: list[EditedFact]
    moved: list[EditedFact]
    #: Only their order, topic or paths have changed.
    rearranged: list[EditedFact]
    deleted: list[Fact]
    problems: list[Problem]

    @classmethod
    def none(cls) -> Edits:
        return cls([], [], [], [], [], [])


class Applied(NamedTuple):
    added: list[Fact]
    pending: list[Fact]
    changed: list[Fact]
    moved: list[Fact]
    rearranged: list[Fact]
    forgotten: list[Fact]
    #: New lines that memory already had.
    repeats: list[Fact]
    #: Facts that were changed elsewhere meanwhile.
    left_alone: list[Fact]


def compare(shown: Mapping[int, Fact], buffer: str) -> Edits:
    lines, problems = parse(buffer, {id: fact.text for id, fact in shown.items()})
    edits = Edits.none()
    edits.problems.extend(problems)
    missing_by_text: dict[str, list[Fact]] = defaultdict(list)
    for id in sorted(shown.keys() - {line.id for line in lines}):
        missing_by_text[shown[id].text].append(shown[id])
    # A line may have lost only its id.
    lines = [
        line._replace(id=missing_by_text[line.text].pop().id)
        if line.id is None and missing_by_text[line.text]
        else line
        for line in lines
    ]
    for scope in SCOPES:
        for line in _with_positions([line for line in lines if line.scope == scope], shown):
            _sort_line(edits, line, shown.get(line.id or 0))
    edits.deleted.extend(sorted(chain.from_iterable(missing_by_text.values())))
    edits.problems.sort()
    return edits


def _with_positions(lines: list[Line], shown: Mapping[int, Fact]) -> list[Line]:
    """Give the lines of one scope positions in their order. Those that stayed keep theirs."""
    olds = [shown.get(line.id or 0) for line in lines]
    stayed = [old for old, line in zip(olds, lines, strict=True) if old and old.scope == line.scope]
    old_positions = {old.id: old.position for old in stayed}
    positions = [old_positions.get(line.id or 0) for line in lines]
    order = [(old.position, old.id) for old in stayed]
    if None in positions or order != sorted(order):
        positions = list(rearranged(positions))
    return [line._replace(position=p) for line, p in zip(lines, positions, strict=True)]


def _sort_line(edits: Edits, line: Line, old: Fact | None) -> None:
    try:
        if not old or (old.topic, old.paths) != (line.topic, line.paths):
            line = line._replace(topic=topic_name(line.topic), paths=path_globs(line.paths))
    except EdgarError as error:
        edits.problems.append(Problem(line.number, str(error)))
    # Cleaning is slow, so only as much is cleaned as could come out as the old text.
    if old and old.text in (line.text, clean(line.text[: len(old.text) * 2 + 100])):
        if old.scope != line.scope:
            edits.moved.append(EditedFact(old, line))
        elif _changed_place(old, line):
            edits.rearranged.append(EditedFact(old, line))
        return
    try:
        line = line._replace(text=fact_text(line.text, old.kind if old else "fact"))
    except EdgarError as error:
        edits.problems.append(Problem(line.number, str(error)))
    if old:
        edits.changed.append(EditedFact(old, line))
    else:
        edits.added.append(line)


def _changed_place(old: Fact, line: Line) -> dict[str, object]:
    """The fields that the person changed by moving the line, or by editing its paths."""
    names = ("topic", "position", "paths")
    return {
        name: getattr(line, name) for name in names if getattr(line, name) != getattr(old, name)
    }


def apply(operation: Operation, edits: Edits) -> Applied:
    merge = _Merge(operation, edits)
    # Everything that goes is removed first, so that new lines are compared with the set as saved.
    for fact in edits.deleted:
        merge.delete(fact)
    for edited in edits.changed:
        merge.retire(edited.fact)
    for edited in edits.moved:
        merge.move(edited)
    for fact in merge.done.moved:
        _drop_if_doubled(operation, operation.get(fact.id))
    for edited in edits.changed:
        merge.reword(edited)
    for edited in edits.rearranged:
        merge.rearrange(edited)
    for line in edits.added:
        merge.admit(_proposal(line))
    return merge.done


def _proposal(line: Line) -> Proposal:
    return Proposal(
        line.text,
        everywhere=line.scope == "global",
        topic=line.topic,
        paths=line.paths,
        position=line.position,
    )


class _Merge:
    """Applies each edit, unless its fact was changed elsewhere while the editor was open."""

    def __init__(self, operation: Operation, edits: Edits) -> None:
        self.operation = operation
        self.done = Applied([], [], [], [], [], [], [], [])
        edited = edits.changed + edits.moved + edits.rearranged
        touched = [*edits.deleted, *(fact for fact, _ in edited)]
        #: The touched facts as they are stored before this merge.
        self.stored = {fact.id: fact for fact in operation.by_ids(fact.id for fact in touched)}

    def delete(self, fact: Fact) -> None:
        # A pin or more trust clashes with forgetting, though not with new words or a new scope.
        if self._unchanged(fact, "status", "scope", "pinned", "trust", "kind"):
            review.forget(self.operation, fact.id)
            self.done.forgotten.append(fact)
        else:
            self.done.left_alone.append(fact)

    def retire(self, fact: Fact) -> None:
        if self._unchanged(fact, "status", "scope"):
            self.operation.supersede(fact.id, None)

    def move(self, edited: EditedFact) -> None:
        if self._unchanged(edited.fact, "status", "scope"):
            self.operation.change(edited.fact.id, project=self._project_for(edited))
            self._place(edited.fact.id, edited)
            self.done.moved.append(edited.fact)
        else:
            self.done.left_alone.append(edited.fact)

    def rearrange(self, edited: EditedFact) -> None:
        if self._unchanged(edited.fact, "status", "scope"):
            self._place(edited.fact.id, edited)
            self.done.rearranged.append(edited.fact)
        else:
            self.done.left_alone.append(edited.fact)

    def _place(self, id: int, edited: EditedFact) -> None:
        changed = _changed_place(*edited)
        if changed:
            self.operation.change(id, **changed)

    def reword(self, edited: EditedFact) -> None:
        fact, line = edited
        if self._unchanged(fact, "status", "scope"):
            old, project = self.stored[fact.id], self._project_for(edited)
            if line.paths != fact.paths:
                old = old._replace(paths=line.paths)
            id = gate.successor_of(self.operation, old, line.text, project)
            self._place(id, edited)
            # If another line now has the old fact's text, that fact is active again and stays so.
            if self.operation.get(old.id).status != "active":
                self.operation.supersede(old.id, id)
            self.done.changed.append(self.operation.get(id))
            return
        # The person's new words are not lost: they wait for review.
        self.done.left_alone.append(fact)
        rival = self.operation.current(fact.id)
        replaces = (rival.id,) if rival else ()
        self.admit(_proposal(line)._replace(kind=fact.kind, replaces=replaces), hold=True)

    def admit(self, proposal: Proposal, *, hold: bool = False) -> None:
        admission, done = gate.admit(self.operation, proposal, hold=hold), self.done
        groups = {"active": done.added, "pending": done.pending, "widened": done.moved}
        groups.get(admission.result, done.repeats).append(admission.fact)

    def _unchanged(self, shown: Fact, *fields: str) -> bool:
        now = self.stored.get(shown.id)
        return bool(now) and all(getattr(now, name) == getattr(shown, name) for name in fields)

    def _project_for(self, edited: EditedFact) -> int:
        if edited.line.scope == edited.fact.scope:
            return edited.fact.project
        return self.operation.scope(edited.line.scope == "global")


def _drop_if_doubled(operation: Operation, fact: Fact) -> None:
    if fact.status != "active":
        return
    for twin in operation.active_twins(fact.text, fact.paths):
        if twin.id != fact.id and twin.scope == fact.scope:
            operation.supersede(fact.id, twin.id)
            return
