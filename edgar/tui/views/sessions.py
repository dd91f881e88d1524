"""The Sessions view: the list with its tree of forks, search, and the transcript."""

from __future__ import annotations

import asyncio
import threading
from asyncio import to_thread
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.strip import Strip

from edgar.base.errors import EdgarError
from edgar.base.text import count
from edgar.search.filters import Filter
from edgar.search.hits import Highlighter, Hit
from edgar.search.query import Query
from edgar.search.sessions import Session
from edgar.tui.actions import BAR, LIST, TRANSCRIPT, Action
from edgar.tui.keyboard import Latest
from edgar.tui.reading.pane import TranscriptPane
from edgar.tui.views.base import View
from edgar.tui.views.session_rows import Listing, Row, paint
from edgar.tui.widgets import Rows
from edgar.usecases import browsing
from edgar.usecases.library import FOREIGN, library_of

if TYPE_CHECKING:
    from edgar.tui.app import Browser

_MOST_HITS = 100
_MOST_SCANNED = 500


def name_of(session: Session) -> str:
    return session.path if session.number == FOREIGN else session.id


class SessionsView(View):
    def __init__(self, browser: Browser, start: str | None) -> None:
        super().__init__(browser)
        self.rows: Rows[Row] = Rows(self._paint)
        self.transcript = TranscriptPane(browser.keyboard)
        self.preview = Latest(browser.keyboard, self._preview)
        #: None until the person chooses: then it is this project, if that has sessions.
        self.all_projects: bool | None = None
        self.order = "updated"
        self.everything = False
        self.selected: set[str] = set()
        self._start = start
        #: A session that was opened by name, and is listed whatever the filters say.
        self._guest: Session | None = None
        self._listed_text = ""
        self._previewed: tuple[object, ...] = ()
        self._scanned: list[Hit] = []
        self._scan: threading.Event | None = None
        self._moved = False
        # Fetched before there is a screen, so that its very first paint has the list.
        self.listing = self._fetch("", False)

    def compose(self) -> ComposeResult:
        self.rows.items, self.rows.row_height = self.listing.rows, self._row_height()
        yield from (self.rows, self.transcript)

    @property
    def place(self) -> str:
        return TRANSCRIPT if self.has_class("reading") else LIST

    async def start(self) -> None:
        await (self.go_to(self._start, catch_up=False) if self._start else self._show(""))

    async def actors(self) -> Sequence[Any]:
        from edgar.tui.views.housekeeping import Housekeeping
        from edgar.tui.views.reading import Reading

        await self.reload.done()
        await self.preview.done()
        return self, Housekeeping(self), Reading(self)

    @property
    def current(self) -> Session:
        if self.rows.current is None:
            raise EdgarError("No session is listed to do that with.")
        return self.rows.current.session

    async def place_in_view(self) -> str | None:
        """`ID`, or while reading `ID@TURN`."""
        await self.actors()
        if self.rows.current is None:
            return None
        turn = self.transcript.frame.turn if self.place == TRANSCRIPT else 0
        return name_of(self.current) + (f"@{turn}" if turn else "")

    def _here(self) -> list[Filter]:
        return [("root", str(self.context.project.root), True)]

    def _fetch(self, text: str, typing: bool) -> Listing:
        query = Query(text)
        # A project that is named in the query is not looked for inside this one.
        wide = self.all_projects or any(name == "project" for name, _, _ in query.filters)
        listing = self._fetch_in(text, query, typing, bool(wide))
        if not listing.rows and not wide and self.all_projects is None:
            return self._fetch_in(text, query, typing, True)
        return listing

    def _fetch_in(self, text: str, query: Query, typing: bool, wide: bool) -> Listing:
        scope, highlighter = [] if wide else self._here(), Highlighter()
        if query.terms:
            from edgar.usecases.search import literal_highlighter, search_sessions

            hits, highlighter = search_sessions(
                self.context, text, scope, limit=_MOST_HITS, typing=typing
            )
            if scanned := list(self._scanned):
                highlighter.patterns += literal_highlighter(text).patterns
            rows = [Row(hit.session, [], hit) for hit in (*scanned, *hits)]
        else:
            sessions = browsing.list_sessions(
                self.context,
                [*scope, *query.filters],
                order=self.order,
                everything=self.everything,
                pinned_first=True,
                lenient=True,
            )
            known = library_of(self.context).sessions()
            if self._guest and not text and all(s.id != self._guest.id for s in sessions):
                guest = (
                    self._guest
                    if self._guest.number == FOREIGN
                    else known.by_id.get(self._guest.id)
                )
                sessions[:0] = [guest] if guest and guest.listed else []
            rows = [Row(session, way) for session, way in known.forest(sessions)]
        return Listing(rows, highlighter, browsing.days_left(row.session for row in rows), wide)

    async def load(self) -> None:
        text = self.text
        self.listing = await to_thread(self._fetch, text, self.browser.place == BAR)
        await self._show(text)

    async def _show(self, text: str) -> None:
        rows, before = self.listing.rows, self.rows.current
        index = 0
        # While the first index is built, a cursor that was never moved stays on the newest.
        settled = self._moved or self.browser.live.caught_up
        if before and text == self._listed_text and settled:
            index = next(
                (n for n, row in enumerate(rows) if row.key == before.key), self.rows.index
            )
        self._listed_text = text
        self.rows.empty = await to_thread(self._why_empty) if not rows else Text()
        self.set_class(not rows, "empty")
        if not rows and self.place == TRANSCRIPT:
            self.read(False)
        self.rows.show(rows, index, self._row_height())
        self._title()
        self.preview.request()
        self.browser.redraw()

    def _row_height(self) -> int:
        return 2 if self.browser.is_wide or any(row.hit for row in self.listing.rows[:1]) else 1

    def on_resize(self) -> None:
        self.rows.show(self.rows.items, self.rows.index, self._row_height())

    def _title(self) -> None:
        rows = self.listing.rows
        scope = "All projects" if self.listing.all_projects else "This project"
        notes = [f"by {self.order}"] * (self.order != "updated") + ["all shown"] * self.everything
        notes += [f"{len(self.selected)} selected"] * bool(self.selected)
        is_search = bool(rows and rows[0].hit)
        more = "+" if is_search and len(rows) == _MOST_HITS else ""
        total = (
            f"{len(rows)}+ hits" if more else count(len(rows), "hit" if is_search else "session")
        )
        self.rows.title_border(" · ".join([scope, total, *notes]))

    def _why_empty(self) -> Text:
        from edgar.usecases.doctor import places

        key, look = self.browser.keymap.key, self.look
        if not self.browser.live.caught_up:
            return look.text(("\nLooking for sessions…", "muted"))
        if library_of(self.context).visible():
            wider = "" if self.listing.all_projects else f"\n{key('scope')} looks in all projects."
            tools = f"\n{key('scan_tools')} scans tool calls and output too." if self.text else ""
            hidden = "" if self.text else f"\n{key('show_all')} shows archived sessions."
            return look.text(("\nNothing found.\n", "heading"), (wider + tools + hidden, "muted"))
        looked = "".join(f"\n  {place.agent:9}{place.folder}" for place in places(self.context))
        return look.text(
            ("\nNo sessions yet.", "heading"),
            (" Quit and run ", ""),
            ("edgar demo", "key"),
            (" to try it on an invented history.\n\nedgar looked in:", ""),
            (looked, "muted"),
        )

    def _paint(self, row: Row, width: int) -> list[Strip]:
        selected, tall = row.session.id in self.selected, self.rows.row_height > 1
        return paint(self.look, self.listing, row, width, selected, tall)

    async def _preview(self) -> None:
        if not self._previewed:  # Reading a first transcript would hold up the list's first paint.
            painted = asyncio.Event()
            self.call_after_refresh(painted.set)
            await painted.wait()
        if (row := self.rows.current) is None:
            return
        session, highlighter = row.session, self.listing.highlighter
        state = (row.key, highlighter.patterns, session.modified, session.messages, session.title)
        if state != self._previewed:
            moved = state[:2] != self._previewed[:2]
            self._previewed = state
            match = row.hit.message if row.hit else None
            await self.transcript.load(self.context, session, highlighter, match, moved)

    async def move(self, how: str) -> None:
        await self.reload.done()
        if self.browser.place == TRANSCRIPT:
            await self.preview.done()
            await self.transcript.do(lambda pager: pager.move(how))
        else:
            self._moved = True
            self.rows.move(how)
            self.preview.request()

    async def clicked(self, index: int, twice: bool) -> None:
        self._moved = True
        self.rows.go_to(index)
        self.preview.request()
        self.read(twice)

    def read(self, reading: bool) -> None:
        self._moved |= reading
        self.set_class(reading, "reading")
        self.enter()

    def enter(self) -> None:
        self.screen.set_focus(self.transcript if self.place == TRANSCRIPT else self.rows)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget is self.screen.focused:  # By the mouse.
            self.set_class(event.widget is self.transcript, "reading")

    def redraw(self) -> None:
        super().redraw()
        self.transcript.relayout.request()

    def search(self, text: str) -> None:
        if text != self.text:
            self.stop_scan()
            self._scanned = []
            self.remove_class("reading")
        super().search(text)

    async def submit(self) -> None:
        await self.reload.done()
        if self.context.config.retriever or self.context.config.semantic:
            self._listed_text = "" if not self.rows.index else self.text
            await self.reload.now()  # A retriever is too slow for each keystroke.
        if self.rows.current and self.rows.current.hit:
            await self.do_open()

    async def go_to(self, name: str, *, turn: int | None = None, catch_up: bool = True) -> None:
        """Open any session, at `@TURN` or at its end."""
        if catch_up:
            await self.browser.live.catch_up()
        name, named_turn = browsing.split_turn(name)
        self._guest = session = await to_thread(browsing.find_session, self.context, name)
        if session.project != str(self.context.project.root):
            self.all_projects = True
        await self.browser.show_view("sessions")
        self.browser.bar.set("")
        await self.reload.now()
        self.rows.go_to([row.session.id for row in self.rows.items].index(session.id))
        self.read(True)
        await self.preview.now()
        if (turn := named_turn or turn) is not None:
            await self.transcript.do(lambda pager: pager.go_to_turn(turn))
        elif catch_up:
            await self.transcript.do(lambda pager: pager.move("last"))

    async def back(self) -> None:
        if self.place == TRANSCRIPT:
            self.read(False)
        elif self.selected:
            await self.do_select_all()
        else:
            self.browser.bar.set("")

    def hint(self) -> str:
        key = self.browser.keymap.key
        if self.place == TRANSCRIPT and self.listing.highlighter.patterns:
            return f"{key('next_match')} and {key('previous_match')} move between matches."
        if self.place == TRANSCRIPT:
            turns = f"{key('previous_turn')} {key('next_turn')} move by turn"
            fact = f"{key('remember_prompt')} makes a fact of a prompt"
            return f"{turns} · {key('fold_all')} unfolds all · {fact}"
        if self.browser.demo:
            return "This is a demo: all of it is invented, and is thrown away when you quit."
        if self.listing.rows and not self.text and not self.context.config.keep_all:
            return f"Agents delete sessions after about 30 days. {key('keep_all')} keeps them all."
        return ""

    def label(self, action: Action, place: str) -> str:
        labels = {
            "scope": ""
            if place != LIST
            else "this project"
            if self.listing.all_projects
            else "all projects",
            "scan_tools": action.label
            if self.text and not self.browser.bar.is_command and place != TRANSCRIPT
            else "",
            "back": action.label if place != LIST or self.text or self.selected else "",
            "quit": action.label if place == LIST else "",
        }
        return labels.get(action.id, action.label)

    async def do_open(self) -> None:
        _ = self.current
        self.read(True)

    async def do_other_pane(self) -> None:
        await (self.do_leave() if self.place == TRANSCRIPT else self.do_open())

    async def do_leave(self) -> None:
        self.read(False)

    async def do_scope(self) -> None:
        self.all_projects, self._guest = not self.listing.all_projects, None
        self.stop_scan()
        self._scanned = []
        self.read(False)
        await self.reload.now()

    async def do_show_all(self) -> None:
        self.everything = not self.everything
        await self.reload.now()

    async def do_select(self) -> None:
        self.selected ^= {self.current.id}
        self._title()
        await self.move("down")

    async def do_select_all(self) -> None:
        self.selected = set() if self.selected else {row.session.id for row in self.rows.items}
        self._title()
        self.rows.refresh()

    async def do_scan_tools(self) -> None:
        from edgar.usecases.search import scan_tools

        if self.browser.bar.is_command or not Query(self.text).terms:
            raise EdgarError("Type what to look for first. Then this scans tool calls and output.")
        self.stop_scan()
        stop = self._scan = threading.Event()
        found: list[Hit] = []
        self._scanned, self._listed_text = found, ""
        scope = [] if self.listing.all_projects else self._here()

        def scan() -> None:
            with closing(scan_tools(self.context, self.text, scope, stop.is_set)) as hits:
                for hit in hits:
                    found.append(hit)
                    self.call_later(self.reload.request)
                    if len(found) >= _MOST_SCANNED:
                        break

        await self.slowly("Scanning tool calls and output… esc stops.", to_thread(scan))
        if not stop.is_set():
            self._scan = None
            self.browser.say(f"{count(len(found), 'hit')} in tool calls, output and attachments.")

    def stop_scan(self) -> bool:
        scan, self._scan = self._scan, None
        if scan:
            scan.set()
        return scan is not None
