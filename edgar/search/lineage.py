"""Finding the parent of a fork that was made by copying, and the turn where the two part."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from edgar.search.index import FIRST_SLOT, SLOT_SHIFT, Index, document_range


class _Row(NamedTuple):
    number: int
    id: str
    named_parent: str | None
    parent: str | None
    origin: str | None
    started: float
    #: Where it parts from its parent is already recorded.
    exact: bool
    linked: bool


class _Said(NamedTuple):
    chain: int
    turn: int
    time: float


def link_copies(index: Index) -> None:
    exact = "base_key IS NOT NULL OR parent_turn IS NOT NULL"
    columns = f"number, id, named_parent, parent, origin, started, {exact}, linked"
    rows = {row[1]: _Row(*row) for row in index.rows(f"SELECT {columns} FROM sessions")}
    families = defaultdict(list)
    links: list[tuple[str | None, int | None, int]] = []
    for row in rows.values():
        if row.origin:
            families[row.origin].append(row)
        parent = rows.get(row.named_parent or "")
        if parent and not row.exact and not row.linked:
            said = _said(index, row)
            links.append(_link(row, parent, said, _shared(said, _said(index, parent))))
    for family in families.values():
        if len(family) > 1 and not all(row.linked for row in family):
            links += _infer(index, family)
    with index.transaction() as db:
        db.executemany(
            "UPDATE sessions SET parent = NULL WHERE number = ? AND named_parent IS NULL",
            [
                (family[0].number,)
                for family in families.values()
                if len(family) == 1 and family[0].parent
            ],
        )
        db.executemany(
            "UPDATE sessions SET parent = ?1, parent_turn = ?2, inherited_turns = coalesce(?2, 0) "
            "WHERE number = ?3",
            links,
        )
        db.execute("UPDATE sessions SET linked = 1 WHERE NOT linked")


def _infer(index: Index, family: list[_Row]) -> list[tuple[str | None, int | None, int]]:
    """A copy that names no parent hangs under the older member with which it shares most."""
    said = {row.id: _said(index, row) for row in family}
    common = min(_shared(said[family[0].id], other) for other in said.values())

    def age(row: _Row) -> tuple[bool, float, bool, float, str]:
        # Copies can start with the original's times. The one that went on first is then older.
        own = said[row.id][common : common + 1]
        is_root = bool(row.named_parent) and row.named_parent not in said
        return not is_root, row.started, row.parent in said, own[0].time if own else 0.0, row.id

    family = sorted(family, key=age)
    links: list[tuple[str | None, int | None, int]] = []
    for place, row in enumerate(family):
        older = [other for other in family[:place] if other.named_parent != row.id]
        if row.named_parent:
            continue
        if older:
            parent = max(older, key=lambda other: _shared(said[row.id], said[other.id]))
            links.append(_link(row, parent, said[row.id], _shared(said[row.id], said[parent.id])))
        else:
            links.append((None, None, row.number))
    return links


def _link(row: _Row, parent: _Row, said: list[_Said], shared: int) -> tuple[str, int | None, int]:
    return parent.id, said[shared - 1].turn if shared else None, row.number


def _said(index: Index, row: _Row) -> list[_Said]:
    first, last = document_range(row.number)
    query = "SELECT chain, turn, time FROM documents WHERE id BETWEEN ? AND ?"
    return [
        _Said(*found) for found in index.rows(query, (first + (FIRST_SLOT << SLOT_SHIFT), last))
    ]


def _shared(first: list[_Said], second: list[_Said]) -> int:
    """Chains that differ once never agree again, so the place can be bisected."""
    places = range(min(len(first), len(second)))
    return bisect_left(places, True, key=lambda place: first[place].chain != second[place].chain)
