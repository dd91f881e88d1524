"""What the person has typed, as evidence for facts."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from edgar.base.context import Context
from edgar.search.documents import documents_of
from edgar.search.filters import THIS_PROJECT
from edgar.sessions.privacy import why_no_evidence
from edgar.sessions.session import Session
from edgar.transcript.flags import ONLY_TYPED, PERSON_ONLY
from edgar.transcript.source import id_of
from edgar.usecases.sessions.library import library_of, reads_index

if TYPE_CHECKING:
    from edgar.transcript.history import Ref


class Prompt(NamedTuple):
    #: The same on every run, and in every fork that inherits the prompt.
    key: str
    session: str
    agent: str
    turn: int
    message: int
    text: str
    time: float


def is_evidence(session: Session, ref: Ref) -> bool:
    """Whether the typed text of this message may be stored as the evidence for a fact."""
    return _is_evidence(session, ref.flags, ref.turn)


@reads_index
def learnable_prompts(context: Context) -> list[Prompt]:
    """Those of this project: oldest first, redacted, and each once."""
    library = library_of(context)
    lineage, here = library.sessions(), library.narrow(library.visible(), [THIS_PROJECT])
    prompts: dict[str, Prompt] = {}
    for session, _ in lineage.forest(reversed(here)):
        if why_no_evidence(session):
            continue
        for found in documents_of(library.index, session.number):
            if _is_evidence(session, found.flags, found.turn):
                key = f"{id_of(lineage.root_of(session.key))} {found.turn} {found.chain:08x}"
                about = session.id, session.agent, found.turn, found.position
                prompts.setdefault(
                    key, Prompt(key, *about, found.text, found.time or session.updated)
                )
    return sorted(prompts.values(), key=lambda prompt: prompt.time)


def _is_evidence(session: Session, flags: int, turn: int) -> bool:
    # What it inherits counts where it was typed, even if that is gone or may not be used.
    is_inherited = session.parent and turn <= session.inherited_turns
    is_typed = flags & (ONLY_TYPED | PERSON_ONLY) == ONLY_TYPED
    return is_typed and not is_inherited and not why_no_evidence(session)
