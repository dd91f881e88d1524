"""Rich's Markdown, made to lose none of a reply's text."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import ClassVar

from markdown_it import MarkdownIt
from rich.console import JustifyMethod
from rich.markdown import Heading, Markdown
from rich.style import Style
from rich.theme import Theme

from edgar.tui.painter import Painter


class _LeftHeading(Heading):
    LEVEL_ALIGN: ClassVar[dict[str, JustifyMethod]] = {f"h{n}": "left" for n in range(1, 7)}


class Reply(Markdown):
    elements: ClassVar = {**Markdown.elements, "heading_open": _LeftHeading}

    def __init__(self, text: str, painter: Painter) -> None:
        super().__init__("", painter.theme.code_style, hyperlinks=False)
        self.parsed = _parser().parse(text)
        for token in (inner for outer in self.parsed for inner in outer.children or ()):
            if token.type == "softbreak":  # Models mean their line ends.
                token.type = "hardbreak"


@cache
def _parser() -> MarkdownIt:
    """Rich would drop HTML, links' definitions and pictures' addresses, so they are text here."""
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
    return parser.enable(["table", "strikethrough"]).disable(["image", "reference"])


@lru_cache(2)
def styles_of(painter: Painter) -> Theme:
    heading = painter.style("primary") + Style(bold=True)
    return Theme(
        {
            **{f"markdown.h{level}": heading for level in range(1, 7)},
            "markdown.code": painter.style("accent"),
            "markdown.block_quote": painter.style("muted"),
            "markdown.list": Style(),
            "markdown.item.bullet": painter.style("primary"),
            "markdown.item.number": painter.style("primary"),
            "markdown.hr": painter.style("muted"),
            "markdown.link": painter.style("primary"),
            "markdown.link_url": painter.style("muted"),
            "markdown.table.border": painter.style("muted"),
            "markdown.table.header": Style(bold=True),
        }
    )
