"""A theme as styles, and text as lines that are safe to paint."""

from __future__ import annotations

import io
from collections.abc import Iterable
from functools import cache

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip
from textual.theme import Theme as TextualTheme

from edgar.base.text import printable
from edgar.render.rows import clipped
from edgar.render.themes import Theme
from edgar.search.hits import Highlighter

#: Text with the name of a style of `Look`.
Run = tuple[str, str]


class Look:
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

    def __getitem__(self, name: str) -> Style:
        return self._styles[name]

    def text(self, *runs: Run) -> Text:
        """The way in for all outside text: it is never markup, and never an escape sequence."""
        return Text.assemble(*((printable(text), self[style]) for text, style in runs))

    def line(self, width: int, left: Iterable[Run], right: Iterable[Run] = ()) -> Strip:
        """One line of exactly that width. Where there is too much, the left part is cut."""
        end = self.strip(right).crop(0, width * 2 // 3)
        room, segments = width - end.cell_length, []
        for text, style in left:
            if room > 0:
                segments.append(Segment(clipped(_flat(text), room), self[style]))
                room -= segments[-1].cell_length
        return Strip([*segments, Segment(" " * max(0, room)), *end])

    def strip(self, runs: Iterable[Run]) -> Strip:
        return Strip([Segment(_flat(text), self[style]) for text, style in runs])

    def hanging(self, label: Run, runs: Iterable[Run], width: int) -> list[Strip]:
        """Text wrapped beside a label."""
        first = self.strip([label])
        lines = wrapped(self.text(*runs), width - first.cell_length)
        blank = Strip.blank(first.cell_length)
        return [Strip([*(blank if number else first), *line]) for number, line in enumerate(lines)]

    def marked(self, strip: Strip, highlighter: Highlighter, style: str = "match") -> Strip:
        """The line with the matches of a search picked out."""
        if not (spans := highlighter.spans(strip.text)):
            return strip
        text = Text.assemble(*((segment.text, segment.style or "") for segment in strip))
        for start, end in spans:
            text.stylize(self[style], start, end)
        return Strip(text.render(console()))

    def for_textual(self) -> TextualTheme:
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
    lines = text.wrap(console(), max(1, width), overflow="fold", tab_size=4)
    return [Strip(line.render(console())) for line in lines]


@cache
def console() -> Console:
    return Console(file=io.StringIO(), color_system="truecolor", markup=False, emoji=False)


def _flat(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")
