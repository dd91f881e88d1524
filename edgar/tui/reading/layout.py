"""A transcript as lines that can be walked in both directions, without counting them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from textual.strip import Strip

from edgar.tui.painter import Painter
from edgar.tui.reading.item import Item, Page
from edgar.tui.reading.paint import paint

_SPACED_KINDS = ("turn", "typed", "reply", "code", "note", "entry", "file")
_OPENED_BY_FOLD_ALL = ("run", "tool_call", "thinking", "file")


class ItemId(NamedTuple):
    #: The position of a message in the history.
    position: int
    #: Which of the items that the message shows.
    number: int


class LineId(NamedTuple):
    item: ItemId
    line: int


class Layout:
    def __init__(self, items: Page, painter: Painter, width: int) -> None:
        self.items = items
        self.painter = painter
        self.width = width
        self.all_open = items.starts_unfolded
        #: The keys of items whose fold is not as `all_open` says.
        self.toggled: set[tuple[int, ...]] = set()
        self.at = lru_cache(256)(self._at)
        self.lines = lru_cache(512)(self._lines)

    def clear_caches(self) -> None:
        self.at.cache_clear()
        self.lines.cache_clear()

    def is_open(self, item: Item) -> bool:
        return (self.all_open and item.kind in _OPENED_BY_FOLD_ALL) != (item.key in self.toggled)

    def toggle(self, item: Item) -> None:
        self.toggled ^= {item.key}
        self.clear_caches()

    def item(self, item_id: ItemId) -> Item:
        return self.at(item_id.position)[item_id.number]

    def _at(self, position: int) -> list[Item]:
        return list(self._unfolded(self.items.at(position), (position,)))

    def _unfolded(self, items: list[Item], key: tuple[int, ...]) -> Iterator[Item]:
        for number, item in enumerate(items):
            item = replace(item, key=(*key, number), depth=len(key) - 1)
            yield item
            if item.inner and self.is_open(item):
                inner = [replace(child, turn=item.turn) for child in item.inner()]
                yield from self._unfolded(inner, item.key)

    def _lines(self, item_id: ItemId) -> list[Strip]:
        item = self.item(item_id)
        blank_lines = [Strip([])] * self.gap(item_id)
        return blank_lines + paint(item, self.painter, self.width, self.is_open(item))

    def gap(self, item_id: ItemId) -> int:
        """The blank lines before an item. One-line items stand close together."""
        item, before = self.item(item_id), next(self.items_from(item_id, -1), None)
        if before is None or item.continues or item.depth:
            return 0
        above = self.item(before)
        if above.kind == "turn":
            return 0
        is_spaced = item.kind in _SPACED_KINDS or above.kind in _SPACED_KINDS or above.depth > 0
        return 1 if is_spaced else 0

    def items_from(self, start: ItemId, step: int) -> Iterator[ItemId]:
        """Yield the items after `start`, or with a `step` of -1 those before it."""
        position, number = start.position, start.number + step
        while 0 <= position < len(self.items):
            while 0 <= number < len(self.at(position)):
                yield ItemId(position, number)
                number += step
            position += step
            number = 0 if step > 0 or position < 0 else len(self.at(position)) - 1

    def stops(self, start: ItemId, step: int) -> Iterator[ItemId]:
        """Like `items_from`, but only the items that the cursor can be on."""
        return (
            item_id for item_id in self.items_from(start, step) if self.item(item_id).kind != "turn"
        )

    def first_from(self, position: int) -> ItemId:
        """The first item at or after a position, else the last of all."""
        start = ItemId(min(position, len(self.items) - 1), -1)
        return next(self.items_from(start, 1), None) or next(
            self.items_from(start._replace(number=0), -1)
        )

    def lines_from(self, start: LineId, step: int) -> Iterator[LineId]:
        """Yield `start` and the lines after it, or with a `step` of -1 those before it."""
        count = len(self.lines(start.item))
        for line in range(min(start.line, count - 1), count if step > 0 else -1, step):
            yield LineId(start.item, line)
        for item_id in self.items_from(start.item, step):
            yield from (LineId(item_id, line) for line in range(len(self.lines(item_id)))[::step])
