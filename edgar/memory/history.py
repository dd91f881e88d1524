"""The log of operations, and undoing and redoing them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from edgar.base.errors import EdgarError
from edgar.memory.model import GLOBAL, Fact
from edgar.memory.operation import Operation
from edgar.memory.store import Store, id_list


class Change(NamedTuple):
    fact: Fact
    #: Each field that changed, as (old, new).
    fields: dict[str, tuple[object, object]]


class Entry(NamedTuple):
    id: int
    time: float
    action: str
    actor: str
    session: str | None
    #: For an undo or a redo: the operation that it took.
    target: int | None
    #: The project's folder, or None if only global facts changed.
    folder: str | None
    changes: list[Change]


def entries(store: Store, condition: str, *values: object, limit: int = -1) -> list[Entry]:
    """The operations that meet an SQL condition, newest first."""
    rows = store.db.execute(
        "SELECT id, time, action, actor, session, target, "
        "(SELECT root FROM projects p WHERE p.id = project) "
        f"FROM operations WHERE {condition} ORDER BY id DESC LIMIT ?",
        (*values, limit),
    )
    return [Entry._make((*row, _changes(store, row[0]))) for row in rows.fetchall()]


def log(store: Store, since: float, everywhere: bool, limit: int | None) -> list[Entry]:
    own = id_list(project for project in store.projects if project != GLOBAL)
    relinked = (
        "SELECT 1 FROM changes JOIN facts f ON f.id = fact "
        f"WHERE operation = operations.id AND f.project IN ({own})"
    )
    seen = "1" if everywhere else f"({store.in_view} OR EXISTS ({relinked}))"
    return entries(store, f"time >= ? AND {seen}", since, limit=limit or -1)


def of_fact(store: Store, id: int) -> list[Entry]:
    found = entries(store, "id IN (SELECT operation FROM changes WHERE fact = ?)", id)
    return [e._replace(changes=[c for c in e.changes if c.fact.id == id]) for e in found]


def undo(operation: Operation) -> Entry:
    """Take back the latest operation that still stands."""
    taken: dict[int, str] = {}
    for id, action, target in _recent(operation):
        if target is not None:
            taken.setdefault(target, action)
        elif taken.get(id) != "undo" and (entry := _replay(operation, id, backwards=True)):
            return entry
    raise EdgarError("There is nothing to undo in this project or among the global facts.")


def redo(operation: Operation) -> Entry:
    """Apply again what the latest undo took back, unless something new was done since."""
    seen = set()
    for _, action, target in _recent(operation):
        if target is None:
            break
        still_undone = action == "undo" and target not in seen
        if still_undone and (entry := _replay(operation, target, backwards=False)):
            return entry
        seen.add(target)
    raise EdgarError("There is nothing to redo. An undo can be redone until the next change.")


def _recent(store: Store) -> Iterator[tuple[int, str, int | None]]:
    """What undo and redo look at, newest first. Agents' proposals are passed over."""
    return store.db.execute(
        "SELECT id, action, target FROM operations "
        f"WHERE (undoable OR target IS NOT NULL) AND {store.in_view} ORDER BY id DESC"
    )


def _replay(operation: Operation, id: int, *, backwards: bool) -> Entry | None:
    """Returns None if all that the operation touched has been purged."""
    [entry] = entries(operation, "id = ?", id)
    changes = [change for change in entry.changes if not change.fact.purged]
    if not changes:
        return None
    for fact, fields in changes:
        steps = {name: pair[::-1] if backwards else pair for name, pair in fields.items()}
        query = f"SELECT {', '.join(steps)} FROM facts WHERE id = ?"
        now = operation.db.execute(query, (fact.id,)).fetchone()
        # A request to forget is an agent's proposal, and must not stand in a person's way.
        moved_on = any(
            name != "request" and value != steps[name][0]
            for name, value in zip(steps, now, strict=True)
        )
        if moved_on or _changed_elsewhere(operation, fact.id, id):
            raise _refusal(operation, entry, f"fact {fact.id} has changed since")
        operation.change(fact.id, **{name: pair[1] for name, pair in steps.items()})
    for fact in operation.by_ids(c.fact.id for c in changes if c.fact.status != "active"):
        if fact.status == "active" and (twin := _later_twin(operation, fact, id)):
            raise _refusal(operation, entry, f"fact {twin} now says the same as fact {fact.id}")
    operation.target = id
    return entry._replace(changes=changes)


def _changed_elsewhere(store: Store, fact: int, since: int) -> bool:
    """Whether an operation of another project, which this one cannot undo, still stands on it."""
    rows = store.db.execute(
        "SELECT DISTINCT o.id, action, target FROM changes JOIN operations o ON o.id = operation "
        f"WHERE fact = ? AND operation > ? AND actor = 'person' AND NOT {store.in_view} "
        "ORDER BY o.id",
        (fact, since),
    )
    standing = {target or id: action != "undo" for id, action, target in rows}
    return any(standing.values())


def _later_twin(store: Store, fact: Fact, since: int) -> int | None:
    """An active fact with the same text and scope, which another project has made since."""
    for twin in store.twins(fact.text):
        same_place = (twin.status, twin.project) == ("active", fact.project)
        if same_place and twin.id != fact.id and _changed_elsewhere(store, twin.id, since):
            return twin.id
    return None


def _refusal(operation: Operation, entry: Entry, cause: str) -> EdgarError:
    return EdgarError(
        f"Cannot {operation.action} operation {entry.id} ({entry.action}): {cause}. "
        "Nothing was changed. See `edgar memory log --all`, and change the fact directly."
    )


def _changes(store: Store, operation: int) -> list[Change]:
    fields: dict[int, dict[str, tuple[object, object]]] = defaultdict(dict)
    query = "SELECT fact, field, old, new FROM changes WHERE operation = ?"
    for fact, field, old, new in store.db.execute(query, (operation,)):
        fields[fact][field] = (old, new)
    facts = store.select(f"id IN ({id_list(fields)}) ORDER BY id")
    return [Change(fact, fields[fact.id]) for fact in facts]
