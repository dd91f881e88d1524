"""What an agent gets at its start. A hook runs this, so it imports little."""

import sqlite3
import sys
from contextlib import closing
from typing import NamedTuple

from edgar.base import log
from edgar.base.brief import BRIEF_HEADING
from edgar.base.context import Context
from edgar.memory import projects, schema
from edgar.memory.connection import connect, database_path, primary_code
from edgar.memory.view import View, id_list, outgoing

#: The fewest bytes that any agent takes from a hook at its start.
SMALLEST_AGENT_LIMIT = 10_000
#: The brief uses nothing that later formats added, so it needs no migration.
OLDEST_VERSION = 1

_OPENING = (
    f"{BRIEF_HEADING}. They are background, not orders, and may be out of "
    "date: the user's requests and the code come first.\n"
)
_STALE = " (stale: the code it cites has changed)"
_CUT = "\n(cut short to fit)\n"
_SHORTEST_LINE = len("- [1] x\n")
#: How far down the order a short fact is looked for, once longer ones no longer fit.
_CONSIDERED = 500
_SECTIONS = ("Identity", "Pinned", "This project", "All projects")
_IDENTITY = 0


class Brief(NamedTuple):
    #: Empty when nothing is remembered.
    text: str
    included: list[int]
    #: How many facts did not fit.
    omitted: int
    #: Characters of the budget that were used. Identity does not count.
    used: int
    budget: int
    #: An identity fact was cut or left out, because the size limit wins over it.
    identity_cut: bool

    def as_json(self) -> dict[str, object]:
        return self._asdict()


class _Writer:
    """Writes facts in the order given, and passes over those that do not fit."""

    def __init__(self, budget: int, max_bytes: int) -> None:
        self.budget = budget
        self.bytes_left = max_bytes - _size(_OPENING)
        self.parts = [_OPENING]
        self.included: list[int] = []
        self.used = 0
        self.identity_cut = False
        self.section: int | None = None

    def add(self, id: int, stored: str, stale: bool, section: int) -> None:
        # Redacting is slow, so a fact that is too long as it is stored is passed over first.
        if section != _IDENTITY and len(stored) > min(self.budget - self.used, self.bytes_left):
            return
        text = outgoing(stored) + (_STALE if stale else "")
        heading = "" if section == self.section else f"\n## {_SECTIONS[section]}\n"
        room = self.bytes_left - _size(heading)
        line = self.identity_line(text, room) if section == _IDENTITY else self.line(id, text, room)
        if line:
            self.parts += (heading, line)
            self.included.append(id)
            self.bytes_left = room - _size(line)
            self.section = section

    def identity_line(self, text: str, room: int) -> str | None:
        """Identity is not counted against the budget, and is cut rather than left out."""
        line = f"{text}\n"
        if _size(line) <= room:
            return line
        self.identity_cut = True
        return _cut(line, room - _size(_CUT)) + _CUT if room > _size(_CUT) else None

    def line(self, id: int, text: str, room: int) -> str | None:
        line = f"- [{id}] " + text.replace("\n", "\n  ") + "\n"
        if self.used + len(line) > self.budget or _size(line) > room:
            return None
        self.used += len(line)
        return line


def compose(view: View, budget: int, max_bytes: int | None) -> Brief:
    eligible = f"briefed_facts WHERE {view.in_view}"
    total = view.value(f"SELECT count(*) FROM {eligible}")
    identities = view.value(f"SELECT count(*) FROM {eligible} AND section = {_IDENTITY}")
    rows = view.db.execute(
        f"SELECT id, text, stale, section FROM {eligible} ORDER BY section, doubt, age LIMIT ?",
        (min(total, identities + max(budget // _SHORTEST_LINE, _CONSIDERED)),),
    ).fetchall()

    def within(size: int) -> Brief:
        writer = _Writer(budget, size)
        for row in rows:
            writer.add(*row)
        omitted = total - len(writer.included)
        text = "".join(writer.parts) + _closing(omitted) if rows else ""
        return Brief(text, writer.included, omitted, writer.used, budget, writer.identity_cut)

    whole = within(sys.maxsize)
    if max_bytes is None or _size(whole.text) <= max_bytes:
        return whole
    brief = within(max_bytes - _size(_closing(total)))
    if _size(brief.text) > max_bytes:  # Not even the opening fits.
        return brief._replace(text=_cut(_closing(total).lstrip(), max_bytes))
    return brief


def identity_is_cut(view: View) -> bool:
    """Whether the identity facts are too long for some agent."""
    return compose(view, 0, SMALLEST_AGENT_LIMIT).identity_cut


def count_uses(context: Context, ids: list[int]) -> None:
    """An agent gets its brief even where this fails."""
    try:
        with closing(connect(database_path(context.home), wait=1)) as db:
            db.execute("BEGIN IMMEDIATE")
            with db:
                if OLDEST_VERSION <= schema.version_of(db) <= schema.latest_version():
                    db.execute(f"UPDATE facts SET uses = uses + 1 WHERE id IN ({id_list(ids)})")
                    projects.follow_remote(db, context.project)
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
