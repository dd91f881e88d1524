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
    #: The same for a session, its forks and its copies.
    family: str


def is_evidence(session: Session, ref: Ref) -> bool:
    """Whether the typed text of this message may be stored as the evidence for a fact."""
    return _is_evidence(session, ref.flags, ref.turn)


@reads_index
def learnable_prompts(context: Context) -> list[Prompt]:
    """Those of this project: oldest first, redacted, and each once."""
    library = library_of(context)
    lineage, here = library.sessions(), library.narrow(library.visible(), [THIS_PROJECT])
    prompts: dict[str, Prompt] = {}
    families: dict[str, str] = {}
    first_seen: dict[tuple[float, str], Prompt] = {}
    for session, _ in lineage.forest(reversed(here)):
        if why_no_evidence(session):
            continue
        root = lineage.root_of(session.key)
        family = families.get(root, root)
        for found in documents_of(library.index, session.number):
            if not _is_evidence(session, found.flags, found.turn):
                continue
            # A copy that names no parent still has the same words at the same instant.
            original = first_seen.get((found.time, found.text)) if found.time else None
            if original and original.session != session.id:
                family = families[root] = original.family
                continue
            key = f"{id_of(root)} {found.turn} {found.chain:08x}"
            about = session.id, session.agent, found.turn, found.position
            prompt = Prompt(key, *about, found.text, found.time or session.updated, family)
            first_seen[found.time, found.text] = prompts.setdefault(key, prompt)
    return sorted(prompts.values(), key=lambda prompt: prompt.time)


def _is_evidence(session: Session, flags: int, turn: int) -> bool:
    # What it inherits counts where it was typed, even if that is gone or may not be used.
    is_inherited = session.parent and turn <= session.inherited_turns
    is_typed = flags & (ONLY_TYPED | PERSON_ONLY) == ONLY_TYPED
    return is_typed and not is_inherited and not why_no_evidence(session)
