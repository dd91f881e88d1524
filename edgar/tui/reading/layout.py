"""A transcript as lines that can be walked in both directions, without counting them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from textual.strip import Strip

from edgar.tui.look import Look
from edgar.tui.reading.items import Item, Items
from edgar.tui.reading.paint import paint

_SPACED_KINDS = ("turn", "typed", "reply", "code", "note")
_OPENED_BY_FOLD_ALL = ("tool_call", "thinking")


class Place(NamedTuple):
    #: A message's position, and one of the items that it shows.
    position: int
    number: int


class Spot(NamedTuple):
    place: Place
    line: int


class Layout:
    def __init__(self, items: Items, look: Look, width: int) -> None:
        self.items = items
        self.look = look
        self.width = width
        self.all_open = False
        #: The keys of items whose fold is not as `all_open` says.
        self.toggled: set[tuple[int, ...]] = set()
        self.at = lru_cache(256)(self._at)
        self.lines = lru_cache(512)(self._lines)

    def forget(self) -> None:
        self.at.cache_clear()
        self.lines.cache_clear()

    def is_open(self, item: Item) -> bool:
        return (self.all_open and item.kind in _OPENED_BY_FOLD_ALL) != (item.key in self.toggled)

    def toggle(self, item: Item) -> None:
        self.toggled ^= {item.key}
        self.forget()

    def item(self, place: Place) -> Item:
        return self.at(place.position)[place.number]

    def _at(self, position: int) -> list[Item]:
        return list(self._unfolded(self.items.at(position), (position,)))

    def _unfolded(self, items: list[Item], key: tuple[int, ...]) -> Iterator[Item]:
        for number, item in enumerate(items):
            yield (item := replace(item, key=(*key, number), depth=len(key) - 1))
            if item.inner and self.is_open(item):
                inner = [replace(child, turn=item.turn) for child in item.inner()]
                yield from self._unfolded(inner, item.key)

    def _lines(self, place: Place) -> list[Strip]:
        item = self.item(place)
        return [Strip([])] * self.gap(place) + paint(
            item, self.look, self.width, self.is_open(item)
        )

    def gap(self, place: Place) -> int:
        """The blank lines before an item. One-line items stand close together."""
        item, before = self.item(place), next(self.places(place, -1), None)
        if (
            before is None
            or item.continues
            or item.depth
            or (above := self.item(before)).kind == "turn"
        ):
            return 0
        return int(item.kind in _SPACED_KINDS or above.kind in _SPACED_KINDS or above.depth > 0)

    def places(self, start: Place, step: int) -> Iterator[Place]:
        """The items after `start`, or before it."""
        position, number = start.position, start.number + step
        while 0 <= position < len(self.items):
            while 0 <= number < len(self.at(position)):
                yield Place(position, number)
                number += step
            position += step
            number = 0 if step > 0 or position < 0 else len(self.at(position)) - 1

    def stops(self, start: Place, step: int) -> Iterator[Place]:
        """Those that the cursor can be on."""
        return (place for place in self.places(start, step) if self.item(place).kind != "turn")

    def first_from(self, position: int) -> Place:
        """The first item at or after a position, else the last of all."""
        start = Place(min(position, len(self.items) - 1), -1)
        return next(self.places(start, 1), None) or next(self.places(start._replace(number=0), -1))

    def spots(self, start: Spot, step: int) -> Iterator[Spot]:
        """Each line from `start` on, or back."""
        count = len(self.lines(start.place))
        for line in range(min(start.line, count - 1), count if step > 0 else -1, step):
            yield Spot(start.place, line)
        for place in self.places(start.place, step):
            yield from (Spot(place, line) for line in range(len(self.lines(place)))[::step])
