"""Which sessions, or hits, the list has. It reads the index, so it runs off the UI thread."""

from __future__ import annotations

from collections.abc import Callable

from edgar.base.context import Context
from edgar.search.filters import Filter
from edgar.search.hits import Highlighter, Hit
from edgar.search.query import Query
from edgar.search.sessions import Session
from edgar.tui.look import Run
from edgar.tui.views.session_rows import Listing, Row
from edgar.usecases.sessions import browsing
from edgar.usecases.sessions.library import FOREIGN, library_of

MOST_HITS = 100


class Lister:
    def __init__(self, context: Context) -> None:
        self._context = context
        #: None until the person chooses: then it is this project, if that has sessions.
        self.all_projects: bool | None = None
        self.order = "updated"
        self.everything = False
        #: A session that was opened by name, and is listed whatever the filters say.
        self.guest: Session | None = None
        #: The hits of a scan of tool output, so far.
        self.scanned: list[Hit] = []

    def here(self) -> list[Filter]:
        return [("root", str(self._context.project.root), True)]

    def fetch(self, text: str, typing: bool) -> Listing:
        query = Query(text)
        # A project that is named in the query is not looked for inside this one.
        wide = self.all_projects or any(name == "project" for name, _, _ in query.filters)
        listing = self._fetch_in(text, query, typing, bool(wide))
        if not listing.rows and not wide and self.all_projects is None:
            return self._fetch_in(text, query, typing, True)
        return listing

    def _fetch_in(self, text: str, query: Query, typing: bool, wide: bool) -> Listing:
        scope, highlighter = [] if wide else self.here(), Highlighter()
        if query.terms:
            from edgar.usecases.sessions.search import literal_highlighter, search_sessions

            hits, highlighter = search_sessions(
                self._context, text, scope, limit=MOST_HITS, typing=typing
            )
            root = str(self._context.project.root)
            if scanned := [hit for hit in self.scanned[:] if wide or hit.session.project == root]:
                highlighter.patterns += literal_highlighter(text).patterns
            rows = [Row(hit.session, [], hit) for hit in (*scanned, *hits)]
        else:
            sessions = browsing.list_sessions(
                self._context,
                [*scope, *query.filters],
                order=self.order,
                everything=self.everything,
                pinned_first=True,
                lenient=True,
            )
            known = library_of(self._context).sessions()
            if self.guest and not text and all(s.id != self.guest.id for s in sessions):
                guest = (
                    self.guest if self.guest.number == FOREIGN else known.by_id.get(self.guest.id)
                )
                sessions[:0] = [guest] if guest and guest.listed else []
            rows = [Row(session, way) for session, way in known.forest(sessions)]
        return Listing(rows, highlighter, browsing.days_left(row.session for row in rows), wide)

    def why_empty(self, listing: Listing, text: str, key: Callable[[str], str]) -> list[Run]:
        from edgar.usecases.doctor import places

        if library_of(self._context).visible():
            hints = [f"{key('scope')} looks in all projects."] * (not listing.all_projects)
            hints += [f"{key('scan_tools')} scans tool calls and output too."] * bool(text)
            hints += [f"{key('show_all')} shows archived sessions."] * (not text)
            return [("\nNothing found.\n\n", "heading"), ("\n".join(hints), "muted")]
        looked = "".join(f"\n  {place.agent:9}{place.folder}" for place in places(self._context))
        return [
            ("\nNo sessions yet.", "heading"),
            (" Quit and run ", ""),
            ("edgar demo", "key"),
            (" to try it on an invented history.\n\nedgar looked in:", ""),
            (looked, "muted"),
        ]
