"""The cursor and the part in view. It reads files, so it runs off the UI thread."""

from __future__ import annotations

from itertools import islice

from edgar.base.text import one_line
from edgar.search.hits import Highlighter
from edgar.transcript.scan import PROMPT
from edgar.tui.look import Look
from edgar.tui.reading.items import Item, Items
from edgar.tui.reading.layout import Layout, Place, Spot
from edgar.tui.reading.pane import Frame

_STEP_LINES = 3


class Pager:
    def __init__(
        self, items: Items, look: Look, highlighter: Highlighter, width: int, height: int
    ) -> None:
        self._layout = Layout(items, look, width)
        self._highlighter = highlighter
        self._height = height
        self._top = Spot(self._layout.first_from(0), 0)
        self._cursor = self._stop_at(self._top.place)
        #: The line of the match that `n` goes on from.
        self._match: Spot | None = None
        #: The reader went to the end, so the view keeps up with a session that grows.
        self._following = False
        if items.history.turns:
            first_prompt = self._layout.first_from(items.history.end_of_turn(0))
            if first_prompt in [spot.place for spot in self._window()]:
                self._cursor = self._stop_at(first_prompt)

    @property
    def item(self) -> Item:
        return self._layout.item(self._cursor)

    def frame(self) -> Frame:
        layout, window = self._layout, self._window()
        lines = []
        for spot in window:
            style = "current" if spot == self._match else "match"
            line = layout.lines(spot.place)[spot.line]
            if layout.item(spot.place).kind != "turn":
                line = layout.look.marked(line, self._highlighter, style)
            lines.append((line, spot.place == self._cursor and spot.line >= layout.gap(spot.place)))
        size = len(layout.items)
        at_start = self._from(window[0], -1) == window[0]
        at_end = self._from(window[-1], 1) == window[-1]
        start = 0.0 if at_start else max(0.01, window[0].place.position / size)
        end = 1.0 if at_end else min(0.99, (window[-1].place.position + 1) / size)
        return Frame(lines, self.item.turn, layout.items.history.turns, start, end)

    def fit(self, look: Look, width: int, height: int) -> None:
        layout = self._layout
        if (look, width, height) == (layout.look, layout.width, self._height):
            return
        rewrapped = width != layout.width
        layout.look, layout.width, self._height = look, width, height
        layout.lines.cache_clear()
        self._fill()
        if self._match and rewrapped:
            self._show_match(self._match.place, 1)
        elif self._following:
            self._show_end()
            self._pull_cursor_into_view()
        elif self._cursor not in self._stops_in_view():
            self._reveal()

    def follow(self, items: Items) -> None:
        """Take up a session that has changed, and leave the cursor where it is."""
        layout = self._layout
        layout.items = items
        layout.forget()
        self._cursor = self._stop_at(self._surviving(self._cursor))
        self._top = self._top._replace(place=self._surviving(self._top.place))
        self._match = None
        if self._following:
            self._show_end()

    def move(self, how: str) -> None:
        """`how` is the id of a movement action."""
        layout = self._layout
        if how == "first":
            self._put_on_top(layout.first_from(0))
        elif how == "last":
            self._cursor = self._stop_at(self._show_end().place)
        elif how.startswith("page"):
            self.scroll((self._height - 2) * (1 if how == "page_down" else -1))
        else:
            self._step(1 if how == "down" else -1)
        self._match = None
        self._following = next(layout.stops(self._cursor, 1), None) is None and self._sees_end()

    def scroll(self, lines: int) -> None:
        self._top = self._from(self._top, lines)
        self._fill()
        self._following = lines > 0 and self._sees_end()
        self._pull_cursor_into_view()

    def _pull_cursor_into_view(self) -> None:
        stops = self._stops_in_view()
        if stops and self._cursor not in stops:
            self._cursor = stops[0] if self._cursor < stops[0] else stops[-1]

    def click(self, y: int) -> None:
        if y < len(window := self._window()) and self._is_stop(window[y]):
            self._cursor = window[y].place
            self.fold()

    def go_to_share(self, share: float) -> None:
        self._put_on_top(self._layout.first_from(int(share * len(self._layout.items))))

    def go_to_turn(self, turn: int) -> None:
        layout = self._layout
        history = layout.items.history
        start = layout.first_from(history.end_of_turn(min(turn, history.turns) - 1))
        places = [start, *islice(layout.places(start, 1), 20)]
        self._put_on_top(next((p for p in places if layout.item(p).kind == "turn"), start))

    def step_turn(self, step: int) -> None:
        turn, before = self.item.turn, self._cursor
        if step < 0:
            self.go_to_turn(turn)  # From inside a turn, its own start comes first.
        if step > 0 and turn >= self._layout.items.history.turns:
            self.move("last")
        elif step > 0 or self._cursor >= before:
            self.go_to_turn(turn + step)

    def outline(self) -> list[tuple[int, str]]:
        prompts = (ref.load() for ref in self._layout.items.history.refs if ref.flags & PROMPT)
        return [(m.turn, one_line(m.said or m.blocks[0].text, 200)) for m in prompts]

    def fold(self) -> bool:
        """Toggle the item under the cursor, or close the one that it lies in."""
        layout, item = self._layout, self.item
        if not item.inner and item.depth:
            keys = [other.key for other in layout.at(self._cursor.position)]
            self._cursor = self._cursor._replace(number=keys.index(item.key[:-1]))
        if not self.item.inner:
            return False
        self._top = min(self._top, Spot(self._cursor, 0))
        layout.toggle(self.item)
        self._match, self._following = None, False
        if layout.is_open(self.item):  # Bring some of what has opened into view.
            row = [spot.place for spot in self._window()].index(self._cursor)
            self._top = self._from(self._top, max(0, row - self._height // 2))
        self._fill()
        return True

    def fold_all(self) -> None:
        layout, key = self._layout, self.item.key[:2]
        layout.all_open, layout.toggled = not layout.all_open, set()
        layout.forget()
        number = [item.key for item in layout.at(key[0])].index(key)
        self._cursor, self._match = Place(key[0], number), None
        self._top = self._from(Spot(self._cursor, 0), -(self._height // 4))
        self._fill()

    def go_to_match(self, position: int) -> None:
        """Go to the first match in a message, or to the message itself."""
        home = self._layout.items.home_of(position)
        start = self._layout.first_from(home)
        self._put_on_top(start)
        self._seek(start._replace(number=start.number - 1), 1, home)

    def next_match(self, step: int) -> bool:
        lines = self._matching_lines(self._cursor)
        if self._match and self._match.place == self._cursor:
            further = [line for line in lines[::step] if (line - self._match.line) * step > 0]
            if further:
                self._centre(Spot(self._cursor, further[0]))
                return True
            return self._seek(self._cursor, step)
        return self._seek(self._cursor._replace(number=self._cursor.number - (step > 0)), step)

    def match_from_the_other_end(self, step: int) -> bool:
        return self._seek(Place(0, -1) if step > 0 else self._after_the_end(), step)

    def _after_the_end(self) -> Place:
        position = len(self._layout.items) - 1
        return Place(position, len(self._layout.at(position)))

    def _seek(self, start: Place, step: int, only_position: int | None = None) -> bool:
        layout, spans = self._layout, self._highlighter.spans
        places = layout.stops(start, step)
        while (place := next(places, None)) and only_position in (None, place.position):
            item = layout.item(place)
            if not item.inner:
                if spans(item.text):
                    self._show_match(place, step)
                    return True
            elif not layout.is_open(item) and spans(item.source):
                before = len(layout.at(place.position))
                layout.toggle(item)
                opened = len(layout.at(place.position)) - before
                self._top, self._cursor = Spot(place, 0), place
                places = layout.stops(
                    place._replace(number=place.number + (step < 0) * (opened + 1)), step
                )
        return False

    def _matching_lines(self, place: Place) -> list[int]:
        lines = self._layout.lines(place)
        return [n for n, line in enumerate(lines) if self._highlighter.spans(line.text)]

    def _show_match(self, place: Place, step: int) -> None:
        # A match that wraps onto the next line is in none of them.
        lines = self._matching_lines(place) or [self._layout.gap(place)]
        self._centre(Spot(place, lines[::step][0]))

    def _centre(self, spot: Spot) -> None:
        self._cursor, self._match, self._following = spot.place, spot, False
        if spot not in self._window()[:-1]:
            self._top = self._from(spot, -(self._height // 3))
        self._fill()

    def _step(self, step: int) -> None:
        """Move by a block, but read through one that is taller than the view."""
        self._pull_cursor_into_view()  # A session that is followed may have grown past it.
        edge = self._window()[-1 if step > 0 else 0]
        beyond = self._from(edge, step)
        if beyond != edge and beyond.place == self._cursor and self._is_stop(beyond):
            self._top = self._from(self._top, step * _STEP_LINES)
            self._fill()
        elif place := next(self._layout.stops(self._cursor, step), None):
            self._cursor = place
            self._reveal(from_below=step < 0)
        elif step < 0:
            self._top = Spot(self._layout.first_from(0), 0)

    def _reveal(self, from_below: bool = False) -> None:
        """Scroll as little as shows the cursor's block, or the near end of a tall one."""
        first = Spot(self._cursor, 0)
        last = Spot(self._cursor, len(self._layout.lines(self._cursor)) - 1)
        if (above := self._from(first, -1)) and self._layout.item(above.place).kind == "turn":
            first = above
        lowest = self._from(last, 1 - self._height)
        if from_below:
            self._top = max(min(self._top, first), lowest)
        else:
            self._top = min(max(self._top, lowest), first)

    def _put_on_top(self, place: Place) -> None:
        self._top = Spot(place, self._layout.gap(place))
        self._cursor, self._match, self._following = self._stop_at(place), None, False
        self._fill()

    def _show_end(self) -> Spot:
        layout = self._layout
        last = next(layout.places(self._after_the_end(), -1))
        end = Spot(last, len(layout.lines(last)) - 1)
        self._top = self._from(end, 1 - self._height)
        return end

    def _sees_end(self) -> bool:
        last = self._window()[-1]
        return self._from(last, 1) == last

    def _fill(self) -> None:
        """Leave no empty lines at the bottom while there are more above."""
        self._top = self._from(self._top, len(self._window()) - self._height)

    def _stops_in_view(self) -> list[Place]:
        return [spot.place for spot in self._window() if self._is_stop(spot)]

    def _window(self) -> list[Spot]:
        return list(islice(self._layout.spots(self._top, 1), self._height))

    def _from(self, spot: Spot, lines: int) -> Spot:
        return list(islice(self._layout.spots(spot, 1 if lines > 0 else -1), abs(lines) + 1))[-1]

    def _is_stop(self, spot: Spot) -> bool:
        layout = self._layout
        return layout.item(spot.place).kind != "turn" and spot.line >= layout.gap(spot.place)

    def _stop_at(self, place: Place) -> Place:
        if self._layout.item(place).kind != "turn":
            return place
        return next(self._layout.stops(place, 1), place)

    def _surviving(self, place: Place) -> Place:
        layout = self._layout
        exists = place.position < len(layout.items) and place.number < len(
            layout.at(place.position)
        )
        return place if exists else layout.first_from(place.position)
