"""The transcript's widget. It only paints frames, which a `Pager` makes off the UI thread."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from rich.segment import Segment
from textual import events
from textual.geometry import Size
from textual.strip import Strip

from edgar.base.errors import EdgarError, explain
from edgar.base.text import one_line
from edgar.search.hits import Highlighter
from edgar.sessions.session import Session
from edgar.tui.key_queue import BackgroundJob
from edgar.tui.painter import wrapped
from edgar.tui.reading.frame import Frame, FrameLine
from edgar.tui.widgets import Themed
from edgar.tui.window import Window
from edgar.usecases.sessions.navigation import short_id

if TYPE_CHECKING:
    from edgar.tui.reading.pager import Pager

Result = TypeVar("Result")

_WHEEL_LINES = 3


class TranscriptPane(Themed, can_focus=True):
    def __init__(self, window: Window) -> None:
        super().__init__(classes="pane")
        self.frame = Frame()
        self.relayout = BackgroundJob(window.key_queue, self._relayout)
        self._window = window
        self._pager: Pager | None = None
        self._lock = asyncio.Lock()
        self._title = ""
        self._about = ""

    async def load(
        self, session: Session, highlighter: Highlighter, message: int | None, keep_cursor: bool
    ) -> None:
        """Show a session, at the first match in `message` if that is given."""
        painter, size, key = self.painter, self._text_size(), self._window.keymap.key

        def open_pager() -> Pager:
            from edgar.tui.reading.items import ForkKeys, Items
            from edgar.tui.reading.pager import Pager

            items = Items.of(self._window.context, session, ForkKeys(key("parent"), key("sibling")))
            if self._pager and keep_cursor:
                self._pager.follow(items)
                return self._pager
            pager = Pager(items, painter, highlighter, size.width, size.height)
            if message is not None:
                pager.go_to_match(message)
            return pager

        self._title = one_line(session.title) or "(no title)"
        self._about = one_line(f"{session.agent} · {session.project_name} · {short_id(session)}")
        async with self._lock:
            try:
                self._pager = await asyncio.to_thread(open_pager)
            except (EdgarError, OSError) as error:
                self._pager = None
                text = painter.text((explain(error, self._window.wording), "error"))
                self._show(Frame([FrameLine(line) for line in wrapped(text, size.width)]))
        await self._relayout()

    async def with_pager(self, step: Callable[[Pager], Result]) -> Result:
        """Run `step` off the UI thread, then paint what the pager has in view."""
        async with self._lock:
            pager, painter, size = self._pager, self.painter, self._text_size()
            if pager is None:
                raise EdgarError("No transcript is open.", "Choose a session from the list.")

            def run() -> tuple[Result, Frame]:
                pager.fit(painter, size.width, size.height)
                return step(pager), pager.frame()

            result, frame = await asyncio.to_thread(run)
            self._show(frame)
            return result

    def _text_size(self) -> Size:
        """The gutter and the scrollbar take four columns. Before the first layout it is a guess."""
        return Size(max(10, (self.size.width or 80) - 4), self.size.height or 20)

    def _show(self, frame: Frame) -> None:
        self.frame = frame
        turn = f" · turn {frame.turn}/{frame.turns}" if frame.turns else ""
        self.set_titles(self._title, self._about + turn)
        self.refresh()

    async def _relayout(self) -> None:
        if self._pager:
            await self.with_pager(lambda _: None)

    def on_resize(self) -> None:
        self.relayout.request()

    def _enqueue(self, step: Callable[[Pager], object]) -> None:
        """The mouse takes its turn among the keys."""

        async def job() -> None:
            if self._pager:
                await self.with_pager(step)

        self._window.key_queue.add(job)

    def on_mouse_scroll_down(self) -> None:
        self._enqueue(lambda pager: pager.scroll(_WHEEL_LINES))

    def on_mouse_scroll_up(self) -> None:
        self._enqueue(lambda pager: pager.scroll(-_WHEEL_LINES))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None:
            return
        if offset.x == self.size.width - 1:
            share = offset.y / max(1, self.size.height - 1)
            self._enqueue(lambda pager: pager.go_to_share(share))
        else:
            self._enqueue(lambda pager: pager.click(offset.y))

    def render_line(self, y: int) -> Strip:
        lines, width = self.frame.lines, self.size.width
        line = lines[y] if y < len(lines) else FrameLine(Strip([]))
        cursor = "▌ " if line.at_cursor and self.has_focus else "  "
        body = Strip([Segment(cursor, self.painter.style("accent")), *line.strip])
        scrollbar = Segment("▐" if self._is_on_thumb(y) else " ", self.painter.style("muted"))
        return self.filled(Strip([*body.adjust_cell_length(width - 1), scrollbar]), width)

    def _is_on_thumb(self, y: int) -> bool:
        frame, height = self.frame, self.size.height
        if frame.end - frame.start >= 1:
            return False
        first = min(height - 1, int(frame.start * height))
        return first <= y <= max(first, frame.end * height - 1)
