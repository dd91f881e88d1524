"""What the person has typed in this project, as evidence for facts."""

from __future__ import annotations

from typing import NamedTuple

from edgar.base.context import Context
from edgar.search.engine import said_in
from edgar.search.sessions import Session
from edgar.usecases.sessions.library import library_of, reads_index


class Prompt(NamedTuple):
    #: The same on every run, and in every fork that inherits the prompt.
    key: str
    session: str
    agent: str
    turn: int
    message: int
    text: str
    time: float


def may_learn_from(session: Session) -> bool:
    return not (session.private or session.adopted or session.scripted or session.subagent_of)


@reads_index
def learnable_prompts(context: Context) -> list[Prompt]:
    """Oldest first, redacted, and each once."""
    library = library_of(context)
    sessions, root = library.sessions(), str(context.project.root)
    prompts: dict[str, Prompt] = {}
    for session, _ in sessions.forest(reversed(library.visible())):
        if session.project != root or not may_learn_from(session):
            continue
        # What it inherits counts where it was typed, even if that is gone or may not be used.
        first_turn = session.inherited_turns + 1 if session.parent else 0
        for position, turn, typed, time, chain, text in said_in(library.index, session):
            if typed and turn >= first_turn:
                key = f"{sessions.family(session)} {turn} {chain:08x}"
                when = time or session.updated
                prompts.setdefault(
                    key, Prompt(key, session.id, session.agent, turn, position, text, when)
                )
    return sorted(prompts.values(), key=lambda prompt: prompt.time)
