"""Adopting files, and offering the session that is already here."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy, as_edgar_error
from edgar.base.ids import new_uid
from edgar.base.text import count, one_line
from edgar.render.cards import list_card
from edgar.sessions.session import Session
from edgar.usecases.dialogues.front_end import FrontEnd
from edgar.usecases.sessions.adopting import Offered, adopt, already_here, read_offered
from edgar.usecases.sessions.forking import Created


class Adoption(NamedTuple):
    created: list[Created]
    #: The sessions that the person took in place of a second copy.
    existing: list[Created]
    failures: list[EdgarError]

    @property
    def sessions(self) -> list[Created]:
        return [*self.created, *self.existing]

    @property
    def message(self) -> str:
        return "\n".join(session.message for session in self.sessions)

    @property
    def hints(self) -> list[Remedy]:
        return [Remedy.UNDO_SESSION] if self.created else []


def adopt_files(
    context: Context, asker: FrontEnd | None, files: Sequence[Path], *, skip_damaged: bool
) -> Adoption:
    """With nobody to ask, each file makes a new session. One bad file does not stop the rest."""
    adoption, batch = Adoption([], [], []), new_uid() if len(files) > 1 else ""
    repeats: list[tuple[Offered, Session]] = []

    def named(created: Created, offered: Offered) -> Created:
        if len(files) == 1:
            return created
        file = Path(offered.file.source.path)
        return created._replace(file=file, message=f"{one_line(file.name)}: {created.message}")

    for path in files:
        try:
            offered = read_offered(context, path, skip_damaged=skip_damaged)
            if asker and (session := already_here(context, offered)):
                repeats.append((offered, session))
            else:
                adoption.created.append(named(adopt(context, offered, batch), offered))
        except (EdgarError, OSError) as error:
            if len(files) == 1:
                raise
            adoption.failures.append(as_edgar_error(error))
    if asker and repeats and _wants_copies(asker, [session for _, session in repeats]):
        for offered, _ in repeats:
            adoption.created.append(named(adopt(context, offered, batch), offered))
    else:
        for offered, session in repeats:
            here = Created(session.id, Path(session.path), f"It is already here, as {session.id}.")
            adoption.existing.append(named(here, offered))
    return adoption


def _wants_copies(asker: FrontEnd, sessions: list[Session]) -> bool:
    titles = [one_line(session.title, 70) or session.id for session in sessions]
    if len(sessions) == 1:
        question = "This session is already here. Make a second copy?"
    else:
        question = f"These {count(len(sessions), 'session')} are already here. Copy them again?"
    return asker.agrees(question, [list_card(titles)])
