"""Turning text into styled lines that are safe to paint, in the colours of a theme."""

from __future__ import annotations

from collections.abc import Iterable

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip
from textual.theme import Theme as TextualTheme

from edgar.base.text import printable
from edgar.render.cards import CardRow, Span
from edgar.render.rows import clipped
from edgar.render.themes import Theme
from edgar.render.wrapping import measuring_console, wrap, wrap_beside
from edgar.search.hits import Highlighter


class Painter:
    """All outside text passes through here, so it is never markup or an escape sequence."""

    def __init__(self, theme: Theme) -> None:
        self.theme = theme
        colours = theme.colours
        self._styles = {name: Style(color=colour) for name, colour in colours.items()}
        self._styles |= {
            "": Style(),
            "plain": Style(),
            "heading": Style(bold=True),
            "chart": self._styles["primary"],
            "key": Style(color=colours["accent"], bold=True),
            "typed": Style(color=colours["primary"], bold=True),
            "added": Style(color=colours["success"], bold=True),
            "removed": Style(color=colours["error"]),
            "match": Style(color=colours["background"], bgcolor=colours["warning"], bold=True),
            "current": Style(color=colours["background"], bgcolor=colours["primary"], bold=True),
            "on selection": Style(bgcolor=colours["selection"]),
            "on surface": Style(bgcolor=colours["surface"]),
        }

    def style(self, name: str) -> Style:
        return self._styles[name]

    def text(self, *spans: Span) -> Text:
        return Text.assemble(*((printable(text), self._styles[style]) for text, style in spans))

    def strip(self, spans: Iterable[Span]) -> Strip:
        return Strip([Segment(_flat(text), self._styles[style]) for text, style in spans])

    def line(self, width: int, left: Iterable[Span], right: Iterable[Span] = ()) -> Strip:
        """One line of exactly that width. Where there is too much, the left part is cut."""
        end = self.strip(right).crop(0, width * 2 // 3)
        room, segments = width - end.cell_length, []
        for text, style in left:
            if room > 0:
                segments.append(Segment(clipped(_flat(text), room), self._styles[style]))
                room -= segments[-1].cell_length
        return Strip([*segments, Segment(" " * max(0, room)), *end])

    def card_lines(self, rows: Iterable[CardRow], width: int, labels: str = "muted") -> list[Strip]:
        """`labels` is the style of the labels."""
        lines = []
        for row in rows:
            label = self.text((row.padded_label, labels))
            lines += wrap_beside(label, self.text(*row.spans), width)
        return [_as_strip(line) for line in lines]

    def highlight(self, strip: Strip, highlighter: Highlighter, style: str = "match") -> Strip:
        """Pick out the matches of a search."""
        matches = highlighter.spans(strip.text)
        if not matches:
            return strip
        text = Text.assemble(*((segment.text, segment.style or "") for segment in strip))
        for start, end in matches:
            text.stylize(self._styles[style], start, end)
        return _as_strip(text)

    def textual_theme(self) -> TextualTheme:
        colours = self.theme.colours
        own = {name: value for name, value in colours.items() if name not in ("muted", "selection")}
        variables = {
            "muted": colours["muted"],
            "selection": colours["selection"],
            "scrollbar": colours["selection"],
            "scrollbar-background": colours["background"],
        }
        name = f"edgar-{self.theme.name}"
        return TextualTheme(name=name, dark=self.theme.dark, variables=variables, **own)  # type: ignore[arg-type]


def wrapped(text: Text, width: int) -> list[Strip]:
    return [_as_strip(line) for line in wrap(text, width)]


def _as_strip(line: Text) -> Strip:
    return Strip(line.render(measuring_console()))


def _flat(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")
