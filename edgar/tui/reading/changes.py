"""The page of a session's edits, as diffs, by file or by turn."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from functools import partial

from edgar.base.text import count, one_line, printable
from edgar.render import work as words
from edgar.sessions.work import Change, Work
from edgar.tui.reading.item import Item, Page, body, note


class Changes(Page):
    """Position 0 is the summary, and each file or turn has one after it."""

    starts_unfolded = True

    def __init__(self, work: Work, *, by_turn: bool) -> None:
        self.history = work.history
        self._work = work
        self._by_turn = by_turn
        self._warning = words.shell_warning(work)
        groups = defaultdict(list)
        for change in work.changes if by_turn else sorted(work.changes, key=lambda c: c.path):
            groups[change.turn if by_turn else change.path].append(change)
        self._groups = list(groups.values())

    def __len__(self) -> int:
        return len(self._groups) + 1

    def start_of_turn(self, turn: int) -> int:
        later = (n for n, group in enumerate(self._groups, 1) if group[0].turn >= turn)
        return next(later, len(self._groups)) if self._by_turn else 0

    def position_of(self, path: str) -> int:
        return next((n for n, group in enumerate(self._groups, 1) if group[0].path == path), 0)

    def at(self, position: int) -> list[Item]:
        if position:
            return [self._group(self._groups[position - 1])]
        changes, files = self._work.changes, self._work.files
        summary = note("No edit succeeded in this session.", "muted")
        if changes:
            amount = f"{count(len(changes), 'edit')} of {count(len(files), 'file')} "
            summary = Item("row", head=[(amount, "heading"), *words.size_spans(changes)])
        warning = Item("warning", head=[(self._warning, "warning")], source=self._warning)
        return [summary, warning] if self._warning else [summary]

    def _group(self, changes: list[Change]) -> Item:
        first = changes[0]
        head = [(one_line(first.path), "heading")]
        if self._by_turn:
            request = self._work.turn(first.turn).headline if first.turn else ""
            head = [(f"Turn {first.turn} ", "accent"), (request, "typed")]
        return Item(
            "file",
            head=head,
            tail=[(" ", ""), *words.size_spans(changes)],
            inner=partial(self._diffs, changes),
            source=first.path,
            noun="the path",
            turn=first.turn,
        )

    def _diffs(self, changes: list[Change]) -> list[Item]:
        items: list[Item] = []
        label = ""
        for change in changes:
            before, label = label, self._label(change)
            shown = [Item("row", head=[(label, "muted")])] if label != before else []
            old, new, *lines = printable(self._work.patch(change)).rstrip("\n").split("\n")
            shown += body("code", "\n".join(lines or [old, new]), "diff", "the diff")
            items += [replace(item, opens_turn=max(1, change.turn)) for item in shown]
        return items

    def _label(self, change: Change) -> str:
        who = ", by a subagent" if change.by_subagent else ""
        if self._by_turn:
            return f"{one_line(change.path)}{who}"
        request = self._work.turn(change.turn).headline if change.turn else ""
        return f"Turn {change.turn}{who}: {request}"
