"""Widgets that paint only the lines in view."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from edgar.tui.look import Look, wrapped

if TYPE_CHECKING:
    from edgar.tui.app import Browser

Item = TypeVar("Item")


class Themed(Widget):
    @property
    def browser(self) -> Browser:
        return cast("Browser", self.app)

    @property
    def look(self) -> Look:
        return self.browser.look

    def filled(self, strip: Strip, width: int) -> Strip:
        return strip.adjust_cell_length(width).apply_style(self.rich_style)

    def title_border(self, title: str = "", subtitle: str = "") -> None:
        self.border_title = self.look.text((title, ""))
        self.border_subtitle = self.look.text((subtitle, ""))


class Rows(ScrollView, Themed, Generic[Item], can_focus=True):
    """A list with a cursor. `paint` returns an item's lines for a width."""

    class Clicked(Message):
        def __init__(self, index: int, twice: bool) -> None:
            super().__init__()
            self.index = index
            self.twice = twice

    def __init__(self, paint: Callable[[Item, int], list[Strip]], classes: str = "pane") -> None:
        super().__init__(classes=classes)
        self._paint = paint
        self.items: Sequence[Item] = ()
        self.index = 0
        self.row_height = 1
        #: Shown while there are no items.
        self.empty = Text()

    @property
    def current(self) -> Item | None:
        return self.items[self.index] if self.items else None

    def show(self, items: Sequence[Item], index: int = 0, row_height: int = 1) -> None:
        self.items, self.row_height = items, row_height
        self.virtual_size = Size(0, len(items) * row_height)
        self.go_to(index)
        self.call_after_refresh(self._reveal)

    def go_to(self, index: int) -> None:
        self.index = max(0, min(index, len(self.items) - 1))
        self._reveal()
        self.refresh()

    def move(self, how: str) -> None:
        """`how` is the id of a movement action."""
        page = max(1, self.size.height // self.row_height - 1)
        self.go_to(self.index + _distance(how, page, len(self.items)))

    def _reveal(self) -> None:
        row = Region(0, self.index * self.row_height, 1, self.row_height)
        self.scroll_to_region(row, animate=False, immediate=True, force=True, x_axis=False)

    def on_resize(self) -> None:
        self.call_after_refresh(self._reveal)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            index = (offset.y + self.scroll_offset.y) // self.row_height
            if index < len(self.items):
                self.post_message(self.Clicked(index, event.chain > 1))

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        index, part = divmod(y + self.scroll_offset.y, self.row_height)
        if not self.items:
            lines = wrapped(self.empty, width - 2)
            return self.filled(Strip([Segment(" "), *(lines[y] if y < len(lines) else ())]), width)
        if index >= len(self.items):
            return self.filled(Strip([]), width)
        lines = self._paint(self.items[index], width - 2)
        gutter = Segment("▌" if index == self.index else " ", self.look["primary"])
        strip = Strip([gutter, *(lines[part] if part < len(lines) else ())]).adjust_cell_length(
            width
        )
        return self.filled(
            strip.apply_style(self.look["on selection" if index == self.index else ""]), width
        )


class Sheet(ScrollView, Themed, can_focus=True):
    """Lines that scroll. `write` returns them for a width, again when that changes."""

    def __init__(self, classes: str = "pane") -> None:
        super().__init__(classes=classes)
        self._write: Callable[[int], list[Strip]] = lambda _: []
        self.lines: list[Strip] = []

    def show(self, write: Callable[[int], list[Strip]], *, from_top: bool = True) -> None:
        self._write = write
        self.redraw()
        if from_top:
            self.scroll_to(y=0, animate=False, immediate=True)

    def redraw(self) -> None:
        self.lines = self._write(max(10, self.size.width - 3)) if self.size.width else []
        self.virtual_size = Size(0, len(self.lines))
        self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def move(self, how: str) -> None:
        distance = _distance(how, max(1, self.size.height - 1), len(self.lines))
        self.scroll_to(y=self.scroll_offset.y + distance, animate=False, immediate=True)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        line = self.lines[y] if y < len(self.lines) else ()
        return self.filled(Strip([Segment(" "), *line]), self.scrollable_content_region.width)


def _distance(how: str, page: int, everything: int) -> int:
    size = page if how.startswith("page") else everything if how in ("first", "last") else 1
    return -size if how in ("up", "page_up", "first") else size
