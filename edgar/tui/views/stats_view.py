"""The Stats view: activity, tokens and costs."""

from __future__ import annotations

from asyncio import to_thread

from textual.app import ComposeResult

from edgar.render.stats_report import report_lines
from edgar.tui.actions import STATS, Area
from edgar.tui.views.view import View
from edgar.tui.widgets import Sheet
from edgar.tui.window import Window
from edgar.usecases.sessions.stats import gather_stats


class StatsView(View):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.sheet = Sheet()

    def compose(self) -> ComposeResult:
        yield self.sheet

    @property
    def area(self) -> Area:
        return STATS

    async def shown(self) -> None:
        self.sheet.set_titles("All projects")
        await self.window.with_progress("Counting…", self.reload.now())

    async def load(self) -> None:
        stats = await to_thread(gather_stats, self.context)
        self.sheet.show(
            lambda width: [self.painter.strip(line) for line in report_lines(stats, width)]
        )

    def take_focus(self) -> None:
        self.screen.set_focus(self.sheet)

    def repaint(self) -> None:
        self.sheet.redraw()

    def search(self, text: str) -> None:
        """There is nothing to search here."""

    async def move(self, how: str) -> None:
        self.sheet.move(how)

    async def do_other_pane(self) -> None:
        """This view has only one pane."""
