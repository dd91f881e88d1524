"""Purging, the one change that cannot be undone. Ask `purge_question` first."""

from __future__ import annotations

from typing import NamedTuple

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.base.errors import EdgarError, explain
from edgar.base.text import count
from edgar.memory import purge as erasing
from edgar.memory.model import Fact
from edgar.memory.operation import changing, require_person
from edgar.memory.store import Store, reading
from edgar.usecases.memory.outcome import fact_id, mention


class Purged(NamedTuple):
    fact: Fact
    #: The agents' sessions that still hold the text. edgar never edits those.
    sessions: list[str]
    #: Other facts that hold the text, or are versions of the purged one.
    related: list[int]
    message: str

    def as_json(self) -> dict[str, object]:
        return {**self.fact.as_json(), "sessions": self.sessions, "related": self.related}


def purge_question(context: Context, id: int | str) -> str:
    require_person(current_actor(), "purge a fact")
    with reading(context) as store:
        fact = store.get(fact_id(id))
        copies = len(erasing.words_of(store.db, _digest(store, fact))[0]) - 1
    others = f" and {count(copies, 'copy', 'copies')} of it" if copies else ""
    return f"{mention(fact)}\nErase this{others} from memory and its backups, for good?"


def purge(context: Context, id: int | str) -> Purged:
    require_person(current_actor(), "purge a fact")
    with reading(context) as store:
        fact = store.get(fact_id(id))
        ids, texts, quotes = erasing.words_of(store.db, _digest(store, fact))
    words = erasing.Words([*texts, *quotes])
    # The copies go first: if this is cut short, the text is still there to find them by.
    notes = erasing.erase_elsewhere(context.home, texts, words)
    with changing(context, "purge") as operation:
        for twin in ids:
            operation.change(twin, status="forgotten", purged=True, undone=False, request=None)
        erasing.erase_rows(operation.db, ids, words)
        related = [
            other
            for other, text, successor in operation.db.execute(
                "SELECT id, text, superseded_by FROM facts WHERE NOT purged"
            )
            if successor in ids or other == fact.superseded_by or words.occur_in(text)
        ]
        purged = operation.get(fact.id)
    erasing.compact(context.home)
    notes += erasing.erase_elsewhere(context.home, texts, words)  # A backup made meanwhile.

    lines = [f"Purged fact {fact.id}. Its text cannot be proposed again.", *notes]
    if related:
        lines.append(f"These facts hold it too, or a version of it: {_listed(related)}.")
    sessions: list[str] = []
    try:
        sessions = _sessions_holding(context, [fact.text, *quotes])
    except (EdgarError, OSError) as error:
        lines.append(f"Sessions could not be searched for it: {explain(error)}")
    if sessions:
        lines.append("These sessions still hold it; `edgar trash ID` removes one:")
        lines += [f"  {session}" for session in sessions]
    return Purged(purged, sessions, related, "\n".join(lines))


def _digest(store: Store, fact: Fact) -> str:
    return str(store.value("SELECT digest FROM facts WHERE id = ?", fact.id))


def _listed(ids: list[int]) -> str:
    return ", ".join(map(str, ids))


def _sessions_holding(context: Context, texts: list[str]) -> list[str]:
    from edgar.usecases.sessions.search import sessions_holding

    found = (sessions_holding(context, text) for text in dict.fromkeys(texts) if text)
    return list(dict.fromkeys(session for sessions in found for session in sessions))
