"""What an agent may read of memory: the active facts, and no more than the ids of the rest."""

from __future__ import annotations

from collections.abc import Iterable

from edgar.agents.actor import current_actor
from edgar.memory.history import Change, Entry
from edgar.memory.model import Fact
from edgar.memory.operation import FieldChange

HIDDEN_TEXT = "(hidden from agents)"
#: The fields of the log whose values are words that someone wrote.
_WORDED_FIELDS = ("topic", "paths", "source", "anchor")


def readable_facts(facts: Iterable[Fact]) -> list[Fact]:
    if current_actor().person:
        return list(facts)
    return [_for_an_agent(fact) for fact in facts]


def readable_entries(entries: Iterable[Entry]) -> list[Entry]:
    if current_actor().person:
        return list(entries)
    return [
        entry._replace(changes=[_change_for_an_agent(change) for change in entry.changes])
        for entry in entries
    ]


def _for_an_agent(fact: Fact) -> Fact:
    if fact.status == "active" or fact.purged:
        return fact
    return fact._replace(text=HIDDEN_TEXT, topic="", paths=(), source=None, anchor="")


def _change_for_an_agent(change: Change) -> Change:
    """Even an active fact's earlier topic may be one that nobody approved."""
    hidden = {name: FieldChange(None, None) for name in _WORDED_FIELDS if name in change.fields}
    return Change(_for_an_agent(change.fact), change.fields | hidden)
