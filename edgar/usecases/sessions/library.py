"""The sessions that the use cases work on: kept current, looked up by name, and opened."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy, UsageError, as_edgar_error
from edgar.base.known_projects import KnownProjects
from edgar.base.text import one_line
from edgar.search import freshness, stored
from edgar.search.filters import Filter, Filtering
from edgar.search.index import Index, Progress
from edgar.sessions import upkeep
from edgar.sessions.catalog import Catalog
from edgar.sessions.kept import Kept
from edgar.sessions.lineage import Lineage
from edgar.sessions.names import sessions_named
from edgar.sessions.roots import projects_with_sessions
from edgar.sessions.session import UNINDEXED, Session
from edgar.transcript.source import SessionKey, file_revision

if TYPE_CHECKING:
    from edgar.transcript.file import TranscriptFile
    from edgar.transcript.history import History

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Library:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.index = Index(context.home)
        #: Set by a front end that calls `refresh` whenever files change, so that no use case waits.
        self.watched = False
        self.progress: Progress | None = None
        self._catalog: Catalog | None = None
        self._projects: tuple[object, KnownProjects] | None = None

    def refresh(self) -> None:
        """Bring the index up to date. Where nothing changed, this only lists folders."""
        self.index.follow_replacement()
        self.projects.learn({str(self.context.cwd): ""})
        generation = self.index.generation()
        catalog, changed = self.new_catalog(), []
        if not freshness.is_current(self.index, catalog):
            with self.index.updating():
                if self.index.generation() != generation:  # Another process has seen newer files.
                    catalog = self.new_catalog()
                changed = self._update(catalog)
                # A project that is new to the index can hold sessions of its own.
                while set(projects_with_sessions(self._folders())) - set(catalog.projects):
                    catalog = self.new_catalog()
                    changed += self._update(catalog)
        self._catalog = catalog
        upkeep.update_marks(catalog, self.sessions)
        if changed and not self.index.in_memory:
            self._catch_up_kept(changed)

    def _update(self, catalog: Catalog) -> list[SessionKey]:
        from edgar.search.update import Update

        updated = Update(self.index, catalog, self.progress).run()
        self.projects.learn(updated.folders)
        return updated.sessions

    def _catch_up_kept(self, changed: list[SessionKey]) -> None:
        catalog, keep_all = self.catalog, self.context.config.keep_all
        if not (keep_all or catalog.kept.keys):
            return
        for session in upkeep.due_for_keeping(catalog, self.sessions(), changed, keep_all):
            try:
                catalog.keep(self.read(session))
            except (OSError, EdgarError) as error:
                failure = as_edgar_error(error)
                cause = f"Could not keep {session.id}: {failure.cause}"
                catalog.problems.append(EdgarError(cause, failure.remedy))

    @property
    def catalog(self) -> Catalog:
        self._catalog = self._catalog or self.new_catalog()
        return self._catalog

    @property
    def problems(self) -> list[EdgarError]:
        """What went wrong since the last refresh, apart from single sessions."""
        return self._catalog.problems if self._catalog else []

    @property
    def projects(self) -> KnownProjects:
        revision = self._revision_of("projects.json")
        if self._projects is None or self._projects[0] != revision:
            self._projects = revision, KnownProjects(self.context.home, self.context.config.homes)
        return self._projects[1]

    def new_catalog(self) -> Catalog:
        return Catalog(self.context, self._folders())

    def _folders(self) -> list[str]:
        folders, projects = stored.working_folders(self.index), self.projects
        return [*folders, *map(projects.root_of, folders)]

    def _revision_of(self, file_name: str) -> object:
        return file_revision(os.path.join(self.context.home.data, file_name))

    def sessions(self) -> Lineage:
        """What the index holds now, private sessions included."""
        home = self.context.home
        kept = Kept(home).keys
        state = self._revision_of("marks.json"), self._revision_of("projects.json"), kept
        return self.index.remembered(
            "sessions",
            state,
            lambda: upkeep.assemble(stored.all_sessions(self.index), home, kept, self.projects),
        )

    def visible(self) -> list[Session]:
        """Newest first. Private sessions are there for a person only."""
        person = current_actor().person
        return [s for s in self.sessions() if s.listed and (person or not s.private)]

    def narrow(
        self, sessions: Iterable[Session], filters: Iterable[Filter], *, lenient: bool = False
    ) -> list[Session]:
        return self._filtering().narrow(sessions, filters, lenient=lenient)

    def named(self, name: str, sessions: list[Session]) -> list[Session]:
        """Those of the sessions that have this whole name. It may be `last`."""
        return self._filtering().named(name, sessions, whole=True)

    def _filtering(self) -> Filtering:
        return Filtering(self.context, self.index, self.sessions(), self.projects)

    def find(self, name: str) -> Session:
        """Look up `ID`, `AGENT:ID`, a unique prefix of either, `last`, or a transcript's path."""
        visible = self.visible()
        found = self.named(name, visible)
        path = self.context.cwd / os.path.expanduser(name)
        if not found and os.path.lexists(path):
            return self._find_file(path, visible)
        found = found or sessions_named(name, visible, whole=False)
        if len(found) == 1:
            return found[0]
        if not found:
            session, _, turn = name.rpartition("@")
            if session and turn.isdecimal() and sessions_named(session, visible, whole=False):
                cause = f"This takes a whole session, not a turn such as `@{turn}`."
                raise UsageError(cause, f"Name it as {session}.")
            cause = f"No session or file is named `{one_line(name, 200)}`."
            raise EdgarError(cause, Remedy.CHOOSE_LISTED_SESSION)
        if len({session.id for session in found}) == 1:
            keys = " or ".join(session.key for session in found)
            raise EdgarError(f"{len(found)} agents have a session `{name}`.", f"Name it as {keys}.")
        some = ", ".join(session.id for session in found[:3])
        raise EdgarError(f"`{name}` starts {len(found)} ids ({some}…).", "Type more of it.")

    def known_file(self, path: Path) -> Session | None:
        """The session that a file belongs to, if it is one of this machine's."""
        revision = file_revision(str(path))
        for source in self.catalog.sources() if revision else ():
            same_inode = revision and source.revision.detail == revision.detail
            if same_inode and os.path.exists(source.path) and path.samefile(source.path):
                return self.sessions().by_key.get(source.session)
        return None

    def _find_file(self, path: Path, visible: list[Session]) -> Session:
        from edgar.sessions.describe import describe
        from edgar.sessions.foreign import open_foreign

        known = self.known_file(path)
        if known and known in visible:
            return known
        if known and known.private:
            raise EdgarError(f"{path} is private.", "Open it from a terminal of your own.")
        file = open_foreign(path, trusted=True)
        session = describe(self.catalog.new_chain().history(file))
        session.id, session.adopted = file.scan.id or session.id, True
        session.project = KnownProjects(self.context.home, self.context.config.homes).root_of(
            session.cwd
        )
        return session

    def history(self, session: Session) -> History:
        file = self.read(session)
        return self.catalog.new_chain().history(file)

    def read(self, session: Session) -> TranscriptFile:
        """The session's file as it is now. Only what the index has not yet seen is read."""
        if session.number == UNINDEXED:
            from edgar.sessions.foreign import open_foreign

            return open_foreign(Path(session.path), trusted=True)
        source = self.catalog.sessions.get(session.key)
        if source is None or source.path != session.path:
            self._catalog = self.new_catalog()
            source = self._catalog.sessions.get(session.key)
        if source is None:
            raise EdgarError(
                f"The file of {session.id} is gone.", "Keeping a session prevents that."
            )
        return self.catalog.read(source, stored.scan_of(self.index, source))


def library_of(context: Context) -> Library:
    """One for each context, so that a long-running front end keeps its connection and caches."""
    if "library" not in vars(context):
        vars(context).setdefault("library", Library(context))
    library: Library = vars(context)["library"]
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
        # It can take two steps: a damaged index is discarded, and a new one does not fit the disk.
        for attempt in range(3):
            try:
                if attempt or not library.watched:
                    library.refresh()
                return use_case(context, *args, **kwargs)
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                failure = error
                if not library.index.recover_from(error):
                    raise
        raise EdgarError(f"The index cannot be built ({failure}).", "Run `edgar doctor`.")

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
