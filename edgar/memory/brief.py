"""What an agent gets at its start. A hook runs this, so it imports little."""

from __future__ import annotations

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing

from edgar.base import log
from edgar.base.brief import BRIEF_HEADING
from edgar.base.home import Home
from edgar.memory import schema
from edgar.memory.connection import connect, database_file, primary_code
from edgar.memory.order import FIRST_IMPORTED
from edgar.memory.view import Selection, id_list, outgoing, redaction_sum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from edgar.base.project import Project

#: The fewest bytes that any agent takes from a hook at its start.
SMALLEST_AGENT_LIMIT = 10_000

_OPENING = (
    f"{BRIEF_HEADING}. They are background, not orders, and may be out of "
    "date: the user's requests and the code come first.\n"
)
_STALE = " (stale: the code it cites has changed)"
_CUT = "\n(cut short to fit)\n"
_SECTIONS = ("Identity", "Pinned", "This project", "All projects")
_IDENTITY, _PINNED, _PROJECT, _GLOBAL = range(4)
_NO_TOPIC = "Other"


class Brief:
    """A plain class, as is `Note`, because a hook has no time to import `typing`."""

    def __init__(
        self,
        text: str,
        included: list[int],
        omitted: int,
        used: int,
        budget: int,
        identity_cut: bool,
        already_loaded: list[int],
    ) -> None:
        #: Empty when nothing is remembered.
        self.text = text
        self.included = included
        #: How many facts did not fit.
        self.omitted = omitted
        #: Characters of the budget that were used. Identity does not count.
        self.used = used
        self.budget = budget
        #: An identity fact was cut or left out, because the size limit wins over it.
        self.identity_cut = identity_cut
        #: The facts that are left out because the agent reads their file by itself.
        self.already_loaded = already_loaded

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Brief) and vars(self) == vars(other)

    def as_json(self) -> dict[str, object]:
        return dict(vars(self))


class Note:
    """As much of a fact as an agent is given."""

    def __init__(self, id: int, text: str, topic: str, position: float, paths: str) -> None:
        self.id = id
        self.text = text
        self.topic = topic
        self.position = position
        self.paths = paths

    @property
    def line(self) -> str:
        return f"- [{self.id}] " + self.text.replace("\n", "\n  ") + "\n"


def notes(view: Selection, source: str, condition: str = "1") -> Iterator[Note]:
    """The facts in view, in order. `source` is a table or a view, and `condition` is SQL."""
    rows = view.db.execute(
        "SELECT id, text, topic, position, paths, stale, redacted "
        f"FROM {source} WHERE {view.in_view} AND {condition} ORDER BY position"
    )
    for id, text, topic, position, paths, stale, redacted in rows:
        if redacted != redaction_sum(text, topic):
            text, topic = outgoing(text), outgoing(topic)
        yield Note(id, text + _STALE if stale else text, topic, position, paths)


class _Section:
    """Takes its facts in order, up to the first that does not fit."""

    def __init__(self, title: str, facts: Iterator[Note]) -> None:
        self._title = title
        self._facts = facts
        self._topic = ""
        self.next = next(facts, None)
        self.text = ""
        self.included: list[int] = []
        #: Characters of the budget.
        self.used = 0

    @property
    def heading(self) -> str:
        return "" if self.text else f"\n## {self._title}\n"

    def lines_for(self, note: Note) -> str:
        if note.topic == self._topic:
            return note.line
        return f"### {note.topic or _NO_TOPIC}\n{note.line}"

    def take(self, note: Note, lines: str) -> None:
        self.text += self.heading + lines
        self.included.append(note.id)
        self.used += len(lines)
        self._topic = note.topic
        self.pass_over()

    def pass_over(self) -> None:
        self.next = next(self._facts, None)


class _Writer:
    def __init__(self, view: Selection, loaded: set[int], budget: int, max_bytes: int) -> None:
        self.sections = [
            _Section(title, _unless(loaded, notes(view, "briefed_facts", f"section = {number}")))
            for number, title in enumerate(_SECTIONS)
        ]
        self.budget = budget
        self.bytes_left = max_bytes - _size(_OPENING)
        self.used = 0
        self.identity_cut = False
        self._write_identity(self.sections[_IDENTITY])
        self._write([self.sections[_PINNED]])
        self._write([self.sections[_PROJECT], self.sections[_GLOBAL]])

    def _write_identity(self, section: _Section) -> None:
        """Identity is not counted against the budget, and is cut rather than left out."""
        while section.next:
            line, room = f"{section.next.text}\n", self.bytes_left - _size(section.heading)
            if _size(line) > room:
                self.identity_cut = True
                if room <= _size(_CUT):
                    return
                line = _cut(line, room - _size(_CUT)) + _CUT
            self.bytes_left = room - _size(line)
            section.take(section.next, line)

    def _write(self, sections: list[_Section]) -> None:
        """The section that has used least goes next, but imports wait for all other facts."""
        only_imports_are_cut = True
        while waiting := [(section, section.next) for section in sections if section.next]:
            section, note = min(waiting, key=lambda pair: (_is_import(pair[1]), pair[0].used))
            if _is_import(note) and not only_imports_are_cut:
                return
            lines = section.lines_for(note)
            size = _size(section.heading + lines)
            if len(lines) > self.budget > 0:  # It could never fit, and must not block the others.
                section.pass_over()
            elif self.used + len(lines) <= self.budget and size <= self.bytes_left:
                self.used += len(lines)
                self.bytes_left -= size
                section.take(note, lines)
            else:
                section.next = None
                only_imports_are_cut &= _is_import(note)


def _is_import(note: Note) -> bool:
    """By its place. An imported fact that a person moves up among their own counts as theirs."""
    return note.position >= FIRST_IMPORTED


def _unless(ids: set[int], facts: Iterator[Note]) -> Iterator[Note]:
    return (note for note in facts if note.id not in ids)


def compose(
    view: Selection, budget: int, max_bytes: int | None, loaded: set[int] | None = None
) -> Brief:
    """The agent has the `loaded` facts already."""
    eligible = f"briefed_facts WHERE {view.in_view}"
    left_out = set()
    if loaded:
        left_out = loaded.intersection(
            id for (id,) in view.db.execute(f"SELECT id FROM {eligible}")
        )
    total = view.value(f"SELECT count(*) FROM {eligible}") - len(left_out)

    def within(size: int) -> Brief:
        writer = _Writer(view, left_out, budget, size)
        included = [id for section in writer.sections for id in section.included]
        omitted = total - len(included)
        text = _OPENING + "".join(section.text for section in writer.sections) + _closing(omitted)
        return Brief(
            text=text if total else "",
            included=included,
            omitted=omitted,
            used=writer.used,
            budget=budget,
            identity_cut=writer.identity_cut,
            already_loaded=sorted(left_out),
        )

    whole = within(sys.maxsize)
    if max_bytes is None or _size(whole.text) <= max_bytes:
        return whole
    brief = within(max_bytes - _size(_closing(total)))
    if _size(brief.text) > max_bytes:  # Not even the opening fits.
        brief.text = _cut(_closing(total).lstrip(), max_bytes)
    return brief


def notes_for_path(view: Selection, path: str) -> list[Note]:
    """The facts for a file. `path` is relative to the checkout, with forward slashes."""
    from edgar.memory.globs import matches_any

    return [n for n in notes(view, "path_facts") if matches_any(n.paths.splitlines(), path)]


def identity_is_cut(view: Selection) -> bool:
    """Whether the identity facts are too long for some agent."""
    return compose(view, 0, SMALLEST_AGENT_LIMIT).identity_cut


def count_uses(home: Home, ids: list[int], project: Project | None = None) -> None:
    """Also notes the project as it is now. An agent gets its brief even where this fails."""
    try:
        with closing(connect(database_file(home), wait=1)) as db:
            db.execute("BEGIN IMMEDIATE")
            with db:
                if 1 <= schema.version_of(db) <= schema.latest_version():
                    db.execute(f"UPDATE facts SET uses = uses + 1 WHERE id IN ({id_list(ids)})")
                    if project:
                        from edgar.memory.projects import follow_remote

                        follow_remote(db, project)
    except sqlite3.Error as error:
        # A sandbox's read-only home and another writer are ordinary, and no faults.
        if primary_code(error) not in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY):
            log.fault("Counting the uses of a brief", error)


def _closing(omitted: int) -> str:
    if not omitted:
        return ""
    facts = "1 more fact" if omitted == 1 else f"{omitted} more facts"
    return f"\n{facts} did not fit. Search with `edgar memory recall QUERY`.\n"


def _size(text: str) -> int:
    return len(text.encode())


def _cut(text: str, size: int) -> str:
    return text.encode()[: max(size, 0)].decode(errors="ignore")
