"""The log, a fact's own history, undo and redo."""

from __future__ import annotations

from typing import NamedTuple

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.base.when import iso
from edgar.memory import history
from edgar.memory.history import Change, Entry
from edgar.memory.model import GLOBAL, Citation, Evidence, Fact, Request
from edgar.memory.operation import changing, require_person
from edgar.memory.store import Store, id_list, reading
from edgar.usecases.memory.outcome import Outcome, fact_id, labels, mention

__all__ = ["Change", "Details", "Entry", "describe", "entry_json", "log", "redo", "show", "undo"]

_CHANGES_SHOWN = 10
_SWITCHES = {
    "pinned": ("unpinned", "pinned"),
    "stale": ("no longer stale", "stale"),
    "request": ("request to forget closed", "asked to forget"),
    "edition": ("citations changed",) * 2,
    "purged": ("purged",) * 2,
}


class Details(NamedTuple):
    fact: Fact
    evidence: list[Evidence]
    citations: list[Citation]
    request: Request | None
    #: The facts that it replaces, or would.
    replaces: list[Fact]
    #: Newest first.
    history: list[Entry]

    def as_json(self) -> dict[str, object]:
        return {
            **self.fact.as_json(),
            "evidence": [item._asdict() for item in self.evidence],
            "citations": [citation.as_json() for citation in self.citations],
            "history": [entry_json(entry) for entry in self.history],
        }


def show(context: Context, id: int | str) -> Details:
    with reading(context) as store:
        fact = store.get(fact_id(id))
        return Details(
            fact,
            # A quote may come from a session that has since been marked private.
            store.evidence(fact) if current_actor().person else [],
            store.citations(fact),
            store.request(fact),
            store.by_ids(fact.replaces),
            history.of_fact(store, fact.id),
        )


def log(
    context: Context, *, since: float = 0, all_projects: bool = False, limit: int | None = None
) -> list[Entry]:
    """Operations, newest first. Other projects' are for a person's eyes only."""
    if all_projects:
        require_person(current_actor(), "read the log of other projects")
    with reading(context) as store:
        return history.log(store, since, all_projects, limit)


def undo(context: Context) -> Outcome:
    with changing(context, "undo") as operation:
        entry = history.undo(operation)
        facts = _as_they_are(operation, entry)
        purge = "SELECT 1 FROM operations WHERE id > ? AND action = 'purge'"
        note = " A purge cannot be undone." if operation.value(purge, entry.id) else ""
    return _replayed(f"Undid operation {entry.id} ({entry.action}).{note}", facts)


def redo(context: Context) -> Outcome:
    with changing(context, "redo") as operation:
        entry = history.redo(operation)
        facts = _as_they_are(operation, entry)
    return _replayed(f"Redid operation {entry.id} ({entry.action}).", facts)


def describe(change: Change) -> str:
    """What an operation did to one fact: "pending → active"."""
    fields = change.fields
    if "undone" in fields and "status" in fields:
        return "undone" if fields["undone"][1] else f"new, {fields['status'][1]}"
    said = [f"{fields[n][0]} → {fields[n][1]}" for n in ("status", "kind", "trust") if n in fields]
    if "project" in fields:
        said.append("to global" if fields["project"][1] == GLOBAL else "to the project")
    said += [words[bool(fields[name][1])] for name, words in _SWITCHES.items() if name in fields]
    return ", ".join(said) or "updated"


def entry_json(entry: Entry) -> dict[str, object]:
    return {
        "id": entry.id,
        "time": iso(entry.time),
        "action": entry.action,
        "actor": entry.actor,
        "session": entry.session,
        "project": entry.folder,
        "target": entry.target,
        "facts": [change.fact.id for change in entry.changes],
        "changes": [
            {"fact": fact.id, "field": name, "old": old, "new": new}
            for fact, fields in entry.changes
            for name, (old, new) in fields.items()
        ],
    }


def _as_they_are(store: Store, entry: Entry) -> list[Fact]:
    """Also those that an undone relink has sent back to another project."""
    return store.select(f"id IN ({id_list(change.fact.id for change in entry.changes)})")


def _replayed(headline: str, facts: list[Fact]) -> Outcome:
    lines = [
        f"  {mention(fact, 50)} (now {', '.join(labels(fact)) or 'active'})"
        for fact in facts[:_CHANGES_SHOWN]
    ]
    if len(facts) > _CHANGES_SHOWN:
        lines.append(f"  and {len(facts) - _CHANGES_SHOWN:,} more")
    return Outcome("\n".join([headline, *lines]), facts)
