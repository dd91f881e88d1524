"""The sessions that the use cases work on: kept current, looked up by name, and opened."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import one_line
from edgar.search.index import Index, is_unwritable
from edgar.search.sessions import COLUMNS, Session, Sessions
from edgar.search.sync import Progress, known_projects, sync
from edgar.sessions.catalog import Catalog
from edgar.sessions.kept import Kept
from edgar.sessions.marks import Marks, changing_marks
from edgar.transcript.source import file_stamp

if TYPE_CHECKING:
    from edgar.transcript.file import TranscriptFile
    from edgar.transcript.history import History

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

#: The `number` of a session that was given by path, and is not in the index.
FOREIGN = -1


class Library:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.index = Index(context.home)
        #: Set by a front end that calls `refresh` whenever files change, so that no use case waits.
        self.watched = False
        self.progress: Progress | None = None
        self._catalog: Catalog | None = None

    def refresh(self) -> None:
        self._catalog = sync(self.context, self.index, self.progress)
        marks = self._catalog.marks
        anything_to_hand_down = marks.continuations or any(
            m.get("private") for m in marks.sessions.values()
        )
        if anything_to_hand_down and (ties := self.sessions().descent_to_note(marks)):
            with suppress(OSError, EdgarError), changing_marks(self.context.home) as marks:
                marks.descent.update(ties)

    @property
    def catalog(self) -> Catalog:
        self._catalog = self._catalog or self.new_catalog()
        return self._catalog

    @property
    def problems(self) -> list[str]:
        """What went wrong at the last refresh, apart from single sessions."""
        return self._catalog.problems if self._catalog else []

    def new_catalog(self) -> Catalog:
        return Catalog(self.context, known_projects(self.index))

    def sessions(self) -> Sessions:
        """What the index holds now, private sessions included."""
        home = self.context.home
        kept = Kept(home).keys
        state = self.index.generation(), file_stamp(str(home.data / "marks.json")), kept
        known = self.index.memo.get("sessions")
        if known is None or known[0] != state:
            known = self.index.memo["sessions"] = state, Sessions(self.index, Marks(home), kept)
        sessions: Sessions = known[1]
        return sessions

    def visible(self) -> list[Session]:
        """Newest first. Private sessions are there for a person only."""
        person = current_actor().person
        return [s for s in self.sessions().by_id.values() if s.listed and (person or not s.private)]

    def find(self, name: str) -> Session:
        """Look up an id, a unique prefix of one, or a transcript's path."""
        visible = self.visible()
        found = [session for session in visible if session.id == name]
        if not found and os.path.lexists(path := self.context.cwd / os.path.expanduser(name)):
            return self._find_file(path, visible)
        if not found and name:
            found = [session for session in visible if session.id.lower().startswith(name.lower())]
        if len(found) == 1:
            return found[0]
        if found:
            some = ", ".join(session.id for session in found[:3])
            raise EdgarError(f"`{name}` starts {len(found)} ids ({some}…). Type more of it.")
        raise EdgarError(
            f"No session or file is named `{one_line(name, 200)}`. `edgar list` shows the ids."
        )

    def known_file(self, path: Path) -> Session | None:
        """The session that a file belongs to, if it is one of this machine's."""
        catalog, stamp = self.catalog, file_stamp(str(path))
        for source in (*catalog.sessions.values(), *catalog.superseded) if stamp else ():
            same_inode = stamp and source.stamp[2:] == stamp[2:]
            if same_inode and os.path.exists(source.path) and path.samefile(source.path):
                return self.sessions().by_id.get(source.id)
        return None

    def _find_file(self, path: Path, visible: list[Session]) -> Session:
        from edgar.search.digest import describe
        from edgar.search.store import project_of
        from edgar.sessions.foreign import open_foreign

        known = self.known_file(path)
        if known in visible:
            return known
        if known and known.private:
            raise EdgarError(f"{path} is private. Open it from a terminal of your own.")
        file = open_foreign(path, trusted=True)
        row = describe(self.catalog.chain.history(file))
        row |= {"number": FOREIGN, "id": file.scan.id or row["id"], "adopted": True}
        row["project"] = project_of(row["cwd"])
        return Session(*(row[column] for column in COLUMNS))

    def history(self, session: Session) -> History:
        from edgar.transcript.chain import Chain

        file = self.read(session)
        return Chain(self.catalog.bases_of).history(file)

    def read(self, session: Session) -> TranscriptFile:
        """The session's file as it is now. Only what the index has not yet seen is read."""
        from edgar.search.digest import load_scan
        from edgar.sessions.foreign import open_foreign

        source = self.catalog.sessions.get(session.id)
        if source is None or source.path != session.path:
            self._catalog = self.new_catalog()
            source = self._catalog.sessions.get(session.id)
        if session.number == FOREIGN:
            file = open_foreign(Path(session.path), trusted=True)
        elif source is None:
            raise EdgarError(f"The file of {session.id} is gone. `edgar keep` prevents that.")
        else:
            query = "SELECT scan FROM sessions JOIN scans USING (number) WHERE id = ? AND path = ?"
            stored = self.index.rows(query, (source.id, session.path))
            reusable = stored and source.path.endswith(".jsonl")
            file = self.catalog.open(source, load_scan(stored[0][0]) if reusable else None)
            file.read()
        return file


def library_of(context: Context) -> Library:
    """One for each context, so that a long-running front end keeps its connection and caches."""
    library: Library = vars(context).get("library") or vars(context).setdefault(
        "library", Library(context)
    )
    return library


def reads_index(
    use_case: Callable[Concatenate[Context, Arguments], Result],
) -> Callable[Concatenate[Context, Arguments], Result]:
    """Bring the index up to date first. If it proves damaged, make it anew and start over.

    So a use case must have done its reading before it writes anything.
    """

    @wraps(use_case)
    def run(context: Context, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        library = library_of(context)
        for attempt in range(3):
            try:
                if attempt or not library.watched:
                    library.refresh()
                return use_case(context, *args, **kwargs)
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                failure = error
                if isinstance(error, sqlite3.Error) and is_unwritable(error):
                    library.index.move_to_memory()
                else:
                    library.index.discard()
        raise EdgarError(f"The index cannot be built ({failure}). Run `edgar doctor`.")

    return run


@reads_index
def refresh(context: Context) -> None:
    if library_of(context).watched:
        library_of(context).refresh()


def update_index(context: Context, *, rebuild: bool = False) -> list[Session]:
    if rebuild:
        library_of(context).index.discard()
    refresh(context)
    return library_of(context).visible()
