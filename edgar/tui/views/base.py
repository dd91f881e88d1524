"""What every view has: a list, a pane beside it, and a text in the bar."""

from __future__ import annotations

from collections.abc import Awaitable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from edgar.tui.actions import BAR, Action, shown
from edgar.tui.keyboard import Latest
from edgar.tui.widgets import Rows, Themed

if TYPE_CHECKING:
    from edgar.tui.app import Browser

Result = TypeVar("Result")

MOVES = ("up", "down", "page_up", "page_down", "first", "last")


class View(Themed):
    rows: Rows[Any]
    #: What its search looks in, for the bar's placeholder.
    searches = "sessions"

    def __init__(self, browser: Browser) -> None:
        super().__init__()
        self.context = browser.context
        self.text = ""
        self.reload = Latest(browser.keyboard, self.load)

    @property
    def place(self) -> str:
        raise NotImplementedError

    async def load(self) -> None:
        """Fetch and show what the view lists."""
        raise NotImplementedError

    async def move(self, how: str) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        """After a change of theme."""
        self.rows.refresh()

    def enter(self) -> None:
        """Take the focus."""
        self.screen.set_focus(self.rows)

    async def shown(self) -> None:
        await self.reload.now()

    async def actors(self) -> Sequence[Any]:
        """The objects with this view's `do_…` methods, once it shows what was last typed."""
        await self.reload.done()
        return (self,)

    def search(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.reload.request()

    async def submit(self) -> None:
        """Enter was pressed on a search."""

    async def back(self) -> None:
        if self.text:
            self.browser.bar.set("")
        else:
            await self.browser.show_view("sessions")

    def hint(self) -> str:
        return ""

    def placeholder(self, focused: bool) -> str:
        if focused:
            return f"Search {self.searches}, or type / for commands"
        keymap = self.browser.keymap
        search = next(
            (
                k
                for k in keymap.keys["search"]
                if (a := keymap.action(self.place, k)) and a.id == "search"
            ),
            "",
        )
        return (
            f"{shown(search)} search {self.searches} · {keymap.key('command')} commands · "
            f"{keymap.key('palette')} all actions"
        )

    def label(self, action: Action, place: str) -> str:
        """An action's word in the footer, or "" to leave it out."""
        idle = {"back": place != BAR and not self.text, "scan_tools": True}
        return "" if idle.get(action.id) else action.label

    async def slowly(self, words: str, work: Awaitable[Result]) -> Result:
        """Show that something long is going on, and let keys through meanwhile."""
        status = self.browser.status
        status.busy = words
        status.redraw()
        self.browser.keyboard.release()
        try:
            return await work
        finally:
            status.busy = ""
            status.redraw()

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        event.stop()
        self.browser.keyboard.later(lambda: self.clicked(event.index, event.twice))

    async def clicked(self, index: int, twice: bool) -> None:
        raise NotImplementedError
