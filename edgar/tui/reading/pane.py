"""The transcript's widget. It only paints frames, which a `Pager` makes off the UI thread."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from rich.segment import Segment
from textual import events
from textual.strip import Strip

from edgar.base.context import Context
from edgar.base.errors import EdgarError, explain
from edgar.base.text import one_line
from edgar.search.hits import Highlighter
from edgar.search.sessions import Session
from edgar.tui.keyboard import Keyboard, Latest
from edgar.tui.look import wrapped
from edgar.tui.widgets import Themed

if TYPE_CHECKING:
    from edgar.tui.reading.pager import Pager

Result = TypeVar("Result")

_WHEEL_LINES = 3


class Frame(NamedTuple):
    #: Each line in view, and whether it is of the block under the cursor.
    lines: Sequence[tuple[Strip, bool]] = ()
    turn: int = 0
    turns: int = 0
    #: The part in view, from 0 to 1.
    start: float = 0.0
    end: float = 1.0


class TranscriptPane(Themed, can_focus=True):
    def __init__(self, keyboard: Keyboard) -> None:
        super().__init__(classes="pane")
        self.frame = Frame()
        self.relayout = Latest(keyboard, self._relayout)
        self._keyboard = keyboard
        self._pager: Pager | None = None
        self._lock = asyncio.Lock()
        self._titles = "", ""

    async def load(
        self,
        context: Context,
        session: Session,
        highlighter: Highlighter,
        match: int | None,
        moved: bool,
    ) -> None:
        """Show a session. Unless the list has `moved` to another, the cursor stays."""
        look, size, key = self.look, self._room(), self.browser.keymap.key

        def open_pager() -> Pager:
            from edgar.tui.reading.items import ForkKeys, Items
            from edgar.tui.reading.pager import Pager

            items = Items.of(context, session, ForkKeys(key("parent"), key("sibling")))
            if self._pager and not moved:
                self._pager.follow(items)
                return self._pager
            pager = Pager(items, look, highlighter, *size)
            if match is not None:
                pager.go_to_match(match)
            return pager

        about = f"{session.agent} · {session.project_name} · {session.id[:13]}"
        self._titles = one_line(session.title) or "(no title)", one_line(about)
        async with self._lock:
            try:
                self._pager = await asyncio.to_thread(open_pager)
            except (EdgarError, OSError) as error:
                lines = wrapped(look.text((explain(error), "error")), size[0])
                self._pager = None
                self._show(Frame([(line, False) for line in lines]))
        await self._relayout()

    async def do(self, step: Callable[[Pager], Result]) -> Result:
        async with self._lock:
            if (pager := self._pager) is None:
                raise EdgarError("No transcript is open.")
            look, size = self.look, self._room()

            def run() -> tuple[Result, Frame]:
                pager.fit(look, *size)
                return step(pager), pager.frame()

            result, frame = await asyncio.to_thread(run)
            self._show(frame)
            return result

    def _room(self) -> tuple[int, int]:
        """Less the cursor's gutter and the scrollbar. Before the first layout, a guess."""
        return max(10, (self.size.width or 80) - 4), self.size.height or 20

    def _show(self, frame: Frame) -> None:
        self.frame = frame
        title, about = self._titles
        self.title_border(
            title, f"{about} · turn {frame.turn}/{frame.turns}" if frame.turns else about
        )
        self.refresh()

    async def _relayout(self) -> None:
        if self._pager:
            await self.do(lambda _: None)

    def on_resize(self) -> None:
        self.relayout.request()

    def _later(self, step: Callable[[Pager], object]) -> None:
        async def job() -> None:
            if self._pager:
                await self.do(step)

        self._keyboard.later(job)

    def on_mouse_scroll_down(self) -> None:
        self._later(lambda pager: pager.scroll(_WHEEL_LINES))

    def on_mouse_scroll_up(self) -> None:
        self._later(lambda pager: pager.scroll(-_WHEEL_LINES))

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        if offset.x == self.size.width - 1:
            share = offset.y / max(1, self.size.height - 1)
            self._later(lambda pager: pager.go_to_share(share))
        else:
            self._later(lambda pager: pager.click(offset.y))

    def render_line(self, y: int) -> Strip:
        frame, (width, height), look = self.frame, self.size, self.look
        line, at_cursor = frame.lines[y] if y < len(frame.lines) else (Strip([]), False)
        gutter = Segment("▌ " if at_cursor and self.has_focus else "  ", look["accent"])
        first = min(height - 1, int(frame.start * height))
        on_thumb = frame.end - frame.start < 1 and first <= y <= max(first, frame.end * height - 1)
        body = Strip([gutter, *line]).adjust_cell_length(width - 1)
        return self.filled(Strip([*body, Segment("▐" if on_thumb else " ", look["muted"])]), width)
