"""The Stats view: activity and tokens."""

from __future__ import annotations

from asyncio import to_thread
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from edgar.tui.actions import STATS
from edgar.tui.views.base import View
from edgar.tui.widgets import Sheet
from edgar.usecases.sessions.stats import gather_stats

if TYPE_CHECKING:
    from edgar.tui.app import Browser


class StatsView(View):
    def __init__(self, browser: Browser) -> None:
        super().__init__(browser)
        self.sheet = Sheet()

    def compose(self) -> ComposeResult:
        yield self.sheet

    @property
    def place(self) -> str:
        return STATS

    async def shown(self) -> None:
        self.sheet.title_border("All projects")
        await self.slowly("Counting…", self.reload.now())

    async def load(self) -> None:
        stats = await to_thread(gather_stats, self.context)
        self.sheet.show(lambda width: [self.look.strip(line) for line in stats.lines(width)])

    def enter(self) -> None:
        self.screen.set_focus(self.sheet)

    def redraw(self) -> None:
        self.sheet.redraw()

    def search(self, text: str) -> None:
        """There is nothing to search here."""

    async def move(self, how: str) -> None:
        self.sheet.move(how)

    async def do_other_pane(self) -> None:
        """There is only one."""


VIEW = StatsView
