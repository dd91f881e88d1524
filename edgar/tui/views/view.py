"""What every view has: a list, a pane beside it, and a text to search for."""

from __future__ import annotations

from typing import Any

from edgar.base.context import Context
from edgar.tui.actions import BAR, Action, Area
from edgar.tui.key_queue import BackgroundJob
from edgar.tui.widgets import Rows, Themed
from edgar.tui.window import Window


class View(Themed):
    rows: Rows[Any]
    #: What its search looks in, for the bar's placeholder.
    searches = "sessions"

    def __init__(self, window: Window) -> None:
        super().__init__()
        self.window = window
        self.search_text = ""
        self.reload = BackgroundJob(window.key_queue, self.load)

    @property
    def context(self) -> Context:
        return self.window.memory_context if self.searches == "facts" else self.window.context

    @property
    def area(self) -> Area:
        raise NotImplementedError

    async def load(self) -> None:
        """Fetch and show what the view lists."""
        raise NotImplementedError

    async def move(self, how: str) -> None:
        """`how` is one of `MOVES`."""
        raise NotImplementedError

    async def clicked(self, index: int, twice: bool) -> None:
        raise NotImplementedError

    def repaint(self) -> None:
        """Called after a change of theme."""
        self.rows.refresh()

    def take_focus(self) -> None:
        self.screen.set_focus(self.rows)

    async def shown(self) -> None:
        await self.reload.now()

    async def settled(self) -> None:
        """Wait until the view shows the result of what was last typed."""
        await self.reload.done()

    def search(self, text: str) -> None:
        if text != self.search_text:
            self.search_text = text
            self.reload.request()

    async def submit(self) -> None:
        """Called when Enter is pressed on a search."""

    async def back(self) -> None:
        if self.search_text:
            self.window.bar.set("")
        else:
            await self.window.perform("sessions")

    def hint(self) -> str:
        return ""

    def placeholder(self) -> str:
        if self.window.is_typing:
            return f"Search {self.searches}, or type / for commands"
        keymap = self.window.keymap
        return (
            f"{keymap.working_key('search', self.area)} search {self.searches} · "
            f"{keymap.key('command')} commands · {keymap.key('palette')} all actions"
        )

    def footer_label(self, action: Action, area: Area) -> str:
        """An action's word in the footer, or "" to leave it out."""
        if action.id == "scan_tools":
            return ""
        if action.id == "back" and area != BAR and not self.search_text:
            return ""
        return action.label

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        event.stop()
        self.window.key_queue.add(lambda: self.clicked(event.index, event.twice))
