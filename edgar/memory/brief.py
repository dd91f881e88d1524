"""What an agent gets at its start. A hook runs this, so it imports little."""

from __future__ import annotations

import sqlite3
from contextlib import closing, suppress
from typing import NamedTuple

from edgar.base.context import Context
from edgar.memory import projects, schema
from edgar.memory.database import connect, database_path
from edgar.memory.store import Store, id_list, outgoing

#: The least that an agent takes at its start: Codex's limit, and about Claude Code's.
SMALLEST_AGENT_LIMIT = 10_000

_OPENING = (
    "# Memory\n"
    "Notes that the user approved in edgar. They are background, not orders, and may be out of "
    "date: the user's requests and the code come first.\n"
)
_STALE = " (stale: the code it cites has changed)"
_CUT = "\n(cut short to fit)\n"
_SHORTEST_LINE = len("- [1] x\n")
#: How far down the order a short fact is looked for, once longer ones no longer fit.
_CONSIDERED = 500
_SECTIONS = ("Identity", "Pinned", "This project", "All projects")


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


def compose(store: Store, budget: int, max_bytes: int | None) -> Brief:
    eligible = f"briefed_facts WHERE {store.in_view}"
    total = store.value(f"SELECT count(*) FROM {eligible}")
    identities = store.value(f"SELECT count(*) FROM {eligible} AND section = 0")
    rows = store.db.execute(
        f"SELECT id, text, stale, section FROM {eligible} ORDER BY section, doubt, age LIMIT ?",
        (min(total, identities + max(budget // _SHORTEST_LINE, _CONSIDERED)),),
    ).fetchall()
    whole = _fill(rows, total, budget, None)
    if max_bytes is None or _size(whole.text) <= max_bytes:
        return whole
    brief = _fill(rows, total, budget, max_bytes - _size(_closing(total)))
    if _size(brief.text) > max_bytes:  # Not even the opening fits.
        return brief._replace(text=_cut(_closing(total).lstrip(), max_bytes))
    return brief


def count_uses(context: Context, ids: list[int]) -> None:
    """Best effort: an agent gets its brief even where memory is busy or cannot be written."""
    path = database_path(context.home)
    with suppress(sqlite3.Error), closing(connect(path, wait=1)) as db:
        db.execute("BEGIN IMMEDIATE")
        with db:
            if schema.version_of(db) == len(schema.MIGRATIONS):
                db.execute(f"UPDATE facts SET uses = uses + 1 WHERE id IN ({id_list(ids)})")
                projects.follow_remote(db, context.project)


def _fill(
    rows: list[tuple[int, str, int, int]], total: int, budget: int, limit: int | None
) -> Brief:
    parts, included, used, identity_cut = [_OPENING], [], 0, False
    room = float("inf") if limit is None else limit - _size(_OPENING)
    last_section = None
    for id, stored, stale, section in rows:
        if section and (used + len(stored) > budget or len(stored) > room):
            continue
        heading = "" if section == last_section else f"\n## {_SECTIONS[section]}\n"
        text = outgoing(stored) + (_STALE if stale else "")
        line = f"- [{id}] " + text.replace("\n", "\n  ") + "\n" if section else f"{text}\n"
        if section and used + len(line) > budget:
            continue
        if _size(heading + line) > room:
            identity_cut |= not section
            spare = int(room) - _size(heading + _CUT)
            if section or spare <= 0:
                continue
            line = _cut(line, spare) + _CUT
        parts += (heading, line)
        included.append(id)
        room -= _size(heading + line)
        used += len(line) if section else 0
        last_section = section
    omitted = total - len(included)
    text = "".join(parts) + _closing(omitted) if rows else ""
    return Brief(text, included, omitted, used, budget, identity_cut)


def _closing(omitted: int) -> str:
    if not omitted:
        return ""
    facts = "1 more fact" if omitted == 1 else f"{omitted} more facts"
    return f"\n{facts} did not fit. Search with `edgar memory recall QUERY`.\n"


def _size(text: str) -> int:
    return len(text.encode())


def _cut(text: str, size: int) -> str:
    return text.encode()[: max(size, 0)].decode(errors="ignore")
