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
from edgar.memory.store import reading
from edgar.usecases.memory.outcome import fact_id, listed, mention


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
        copies = len(erasing.target_of(store, fact).ids) - 1
    others = f" and {count(copies, 'copy', 'copies')} of it" if copies else ""
    return f"{mention(fact)}\nErase this{others} from memory and its backups, for good?"


def purge(context: Context, id: int | str) -> Purged:
    require_person(current_actor(), "purge a fact")
    with reading(context) as store:
        fact = store.get(fact_id(id))
        target = erasing.target_of(store, fact)
    # The other files go first: if this is cut short, the text is still there to find them by.
    deleted = erasing.erase_in_other_files(context.home, target)
    with changing(context, "purge") as operation:
        erasing.erase_in_database(operation, target)
        related = erasing.related_facts(operation, fact, target)
        purged = operation.get(fact.id)
    erasing.compact(context.home)
    # A backup may have been made meanwhile.
    deleted += erasing.erase_in_other_files(context.home, target)

    lines = [f"Purged fact {fact.id}. Its text cannot be proposed again."]
    lines += [f"The backup {file} could not be scrubbed, so it was deleted." for file in deleted]
    if related:
        ids = ", ".join(map(str, related))
        lines.append(f"These facts hold it too, or a version of it: {ids}.")
    sessions: list[str] = []
    try:
        sessions = _sessions_holding(context, [fact.text, *target.quotes])
    except (EdgarError, OSError) as error:
        lines.append(f"Sessions could not be searched for it: {explain(error)}")
    finally:
        erasing.erase_in_log(context.home, target)  # The search may have logged a fault.
    if sessions:
        lines += ["These sessions still hold it; `edgar trash ID` removes one:", *listed(sessions)]
    return Purged(purged, sessions, related, "\n".join(lines))


def _sessions_holding(context: Context, texts: list[str]) -> list[str]:
    from edgar.usecases.sessions.search import sessions_holding

    found = (sessions_holding(context, text) for text in dict.fromkeys(texts) if text)
    return list(dict.fromkeys(session for sessions in found for session in sessions))
