"""The Sessions view: the list with its tree of forks, search, and the transcript."""

from __future__ import annotations

import asyncio
import threading
from asyncio import to_thread
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import ComposeResult
from textual.strip import Strip

from edgar.base.errors import EdgarError
from edgar.base.text import count
from edgar.search.hits import Hit
from edgar.search.query import Query
from edgar.search.sessions import Session
from edgar.tui.actions import BAR, LIST, TRANSCRIPT, Action
from edgar.tui.keyboard import Latest
from edgar.tui.reading.pane import TranscriptPane
from edgar.tui.views.base import View
from edgar.tui.views.listing import MOST_HITS, Lister
from edgar.tui.views.session_rows import Row, paint
from edgar.tui.widgets import Rows
from edgar.usecases.sessions import browsing
from edgar.usecases.sessions.library import FOREIGN

if TYPE_CHECKING:
    from edgar.tui.app import Browser

_MOST_SCANNED = 500


def name_of(session: Session) -> str:
    return session.path if session.number == FOREIGN else session.id


class SessionsView(View):
    def __init__(self, browser: Browser, start: str | None) -> None:
        super().__init__(browser)
        self.rows: Rows[Row] = Rows(self._paint)
        self.transcript = TranscriptPane(browser.keyboard)
        self.preview = Latest(browser.keyboard, self._preview)
        self.lister = Lister(self.context)
        self.selected: set[str] = set()
        self._start = start
        self._listed_text = ""
        self._previewed: tuple[object, ...] = ()
        self._scan: threading.Event | None = None
        self._moved = False
        # Fetched before there is a screen, so that its very first paint has the list.
        self.listing = self.lister.fetch("", False)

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

    async def load(self) -> None:
        text = self.text
        self.listing = await to_thread(self.lister.fetch, text, self.browser.place == BAR)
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
        if not rows:
            why = [("\nLooking for sessions…", "muted")]
            if self.browser.live.caught_up:
                why = await to_thread(
                    self.lister.why_empty, self.listing, text, self.browser.keymap.key
                )
            self.rows.empty = self.look.text(*why)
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
        notes = [f"by {self.lister.order}"] * (self.lister.order != "updated") + [
            "all shown"
        ] * self.lister.everything
        notes += [f"{len(self.selected)} selected"] * bool(self.selected)
        is_search = bool(rows and rows[0].hit)
        more = "+" if is_search and len(rows) == MOST_HITS else ""
        total = (
            f"{len(rows)}+ hits" if more else count(len(rows), "hit" if is_search else "session")
        )
        self.rows.title_border(" · ".join([scope, total, *notes]))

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
            self.lister.scanned = []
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
        self.lister.guest = session = await to_thread(browsing.find_session, self.context, name)
        if session.project != str(self.context.project.root):
            self.lister.all_projects = True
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
        self.lister.all_projects, self.lister.guest = not self.listing.all_projects, None
        self.stop_scan()
        self.lister.scanned = []
        self.read(False)
        await self.reload.now()

    async def do_show_all(self) -> None:
        self.lister.everything = not self.lister.everything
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
        from edgar.usecases.sessions.search import scan_tools

        if self.browser.bar.is_command or not Query(self.text).terms:
            raise EdgarError("Type what to look for first. Then this scans tool calls and output.")
        self.stop_scan()
        stop = self._scan = threading.Event()
        found: list[Hit] = []
        self.lister.scanned, self._listed_text = found, ""
        scope = [] if self.listing.all_projects else self.lister.here()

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
            rest = " It stopped there." * (len(found) >= _MOST_SCANNED)
            self.browser.say(
                f"{count(len(found), 'hit')} in tool calls, output and attachments.{rest}"
            )

    def stop_scan(self) -> bool:
        scan, self._scan = self._scan, None
        if scan:
            scan.set()
        return scan is not None
