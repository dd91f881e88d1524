"""Which sessions, or hits, the list has. It reads the index, so it runs off the UI thread."""

from __future__ import annotations

from itertools import pairwise

from edgar.agents.registry import AGENTS
from edgar.base.context import Context
from edgar.base.text import count
from edgar.render.cards import Span
from edgar.render.days import day_headings
from edgar.search.filters import Filter
from edgar.search.hits import Highlighter, Hit, by_session
from edgar.search.query import Query
from edgar.sessions.session import Session
from edgar.tui.keymap import Keymap
from edgar.tui.views.session_rows import Listing, Row
from edgar.usecases.sessions import browsing, navigation
from edgar.usecases.sessions.library import library_of

MOST_HITS = 100
_HITS_OF_A_SESSION = 3


class Lister:
    def __init__(self, context: Context) -> None:
        self._context = context
        #: None until the person chooses: then it is this project, if that has sessions.
        self.all_projects: bool | None = None
        self.order = "updated"
        #: Whether subagents and archived sessions are listed.
        self.everything = False
        #: A session that was opened by name, and is listed whatever the filters say.
        self.opened: Session | None = None
        #: The hits of a scan of tool output, so far.
        self.scanned: list[Hit] = []

    def scope(self, all_projects: bool) -> list[Filter]:
        return [] if all_projects else navigation.this_project()

    def fetch(self, text: str, typing: bool) -> Listing:
        query = Query(text)
        # A project that is named in the query is not looked for inside this one.
        names_a_project = any(name == "project" for name, _, _ in query.filters)
        listing = self._fetch_in(text, query, typing, self.all_projects or names_a_project)
        if not listing.rows and not listing.all_projects and self.all_projects is None:
            return self._fetch_in(text, query, typing, all_projects=True)
        return listing

    def _fetch_in(self, text: str, query: Query, typing: bool, all_projects: bool) -> Listing:
        if query.terms:
            return self._hits(text, typing, all_projects)
        rows = self._session_rows(text, query, all_projects)
        expiring = browsing.days_left(row.session for row in rows)
        listing = Listing(rows, Highlighter(), expiring, all_projects)
        if not text:
            return listing
        from edgar.usecases.sessions.search import query_notices

        scope = self.scope(all_projects)
        return listing._replace(notices=query_notices(library_of(self._context), query, scope))

    def _hits(self, text: str, typing: bool, wide: bool) -> Listing:
        from edgar.usecases.sessions.search import search_sessions, with_scanned

        said = search_sessions(
            self._context, text, self.scope(wide), limit=MOST_HITS, typing=typing
        )
        hits = said.hits
        scanned = self.scanned.copy()  # The scan's thread adds to the list meanwhile.
        if scanned:
            sessions = {hit.session for hit in scanned}
            shown = set(library_of(self._context).narrow(sessions, self.scope(wide)))
            in_scope = [hit for hit in scanned if hit.session in shown]
            hits = list(with_scanned(said, in_scope, text, 2 * MOST_HITS))
        groups = by_session(hits)
        expiring = browsing.days_left(group[0].session for group in groups)
        rows = _hit_rows(groups, are_all=len(hits) < MOST_HITS, shows_all=bool(scanned))
        return Listing(rows, said.highlighter, expiring, wide, len(hits), said.notices)

    def _session_rows(self, text: str, query: Query, all_projects: bool) -> list[Row]:
        sessions = browsing.list_sessions(
            self._context,
            [*self.scope(all_projects), *query.filters],
            order=self.order,
            everything=self.everything,
            pinned_first=True,
            lenient=True,
        )
        if self.opened and not text:
            opened = navigation.refreshed(self._context, self.opened)
            if opened and navigation.name_of(opened) not in map(navigation.name_of, sessions):
                sessions.insert(0, opened)
        forest = library_of(self._context).sessions().forest(sessions)
        rows = [Row(session, branches) for session, branches in forest]
        return _with_days(rows) if self.order == "updated" else rows

    def filter_suggestions(self) -> list[str]:
        from edgar.search.filters import STATES

        sessions = library_of(self._context).visible()
        return [
            *sorted({f"tag:{tag}" for session in sessions for tag in session.tags}),
            *(f"is:{state}" for state in STATES),
            *sorted({f"agent:{session.agent}" for session in sessions}),
            *("on:today", "on:yesterday", "since:today", "since:1w", "since:1mo"),
        ]

    def why_empty(self, listing: Listing, text: str, keymap: Keymap) -> list[Span]:
        if not library_of(self._context).visible():
            return self._first_run_help()
        hints = list(listing.notices)
        if not listing.all_projects:
            hints.append(f"{keymap.key('scope')} looks in all projects.")
        if text:
            hints.append(f"{keymap.key('scan_tools')} scans tool calls and output too.")
        else:
            hints.append(f"{keymap.key('show_all')} shows archived sessions.")
        return [("\nNothing found.\n\n", "heading"), ("\n".join(hints), "muted")]

    def _first_run_help(self) -> list[Span]:
        titles = ", ".join(description.title for description in AGENTS.descriptions)
        return [
            ("\nNo sessions yet.", "heading"),
            (" Quit and run ", ""),
            ("edgar demo", "key"),
            (" to try it on an invented history.\n\n", ""),
            ("edgar doctor", "key"),
            (" lists the folders in which edgar looked for sessions of:\n", ""),
            (titles, "muted"),
        ]


def _hit_rows(groups: list[list[Hit]], *, are_all: bool, shows_all: bool) -> list[Row]:
    """Where several sessions compete for the screen, each shows only its best hits."""
    most = None if shows_all or len(groups) == 1 else _HITS_OF_A_SESSION
    rows = []
    for group in groups:
        # The heading already shows the title.
        first, *others = [hit for hit in group if hit.kind != "title"] or group
        hits = len(others) + 1
        rows.append(
            Row(first.session, [], first, count(hits, "hit") if are_all else f"{hits}+ hits")
        )
        rows += [Row(hit.session, [], hit) for hit in others[: most and most - 1]]
    return rows


def _with_days(rows: list[Row]) -> list[Row]:
    """A tree of forks stays whole, under the day of its newest session."""
    roots = [index for index, row in enumerate(rows) if not row.branches]
    times: list[float | None] = []
    for start, end in pairwise([*roots, len(rows)]):
        tree = [row.session for row in rows[start:end]]
        is_pinned = any(session.pinned for session in tree)
        times.append(None if is_pinned else max(session.updated for session in tree))
    for position, heading in day_headings(times).items():
        rows[roots[position]] = rows[roots[position]]._replace(heading=heading)
    return rows
