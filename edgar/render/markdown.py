"""A session as Markdown, in which no text of the session can become HTML or load anything."""

from __future__ import annotations

import re
from collections.abc import Iterator

from edgar.base.text import one_line
from edgar.render.page import Page, pieces


def render(page: Page) -> Iterator[str]:
    yield f"# {_escaped(one_line(page.title))}\n\n{_escaped(one_line(page.about))}\n"
    turn = 0
    for piece in pieces(page.messages):
        if piece.turn != turn:
            turn = piece.turn
            yield f"\n## Turn {turn}\n"
        kind, label = piece.block.kind, _escaped(piece.label)
        if kind in ("typed", "reply") and _is_inert(piece.text):
            yield f"\n**{label}**\n\n{piece.text.strip()}\n"
        else:
            yield f"\n**{label}**\n\n{_fenced(piece.text, piece.language)}\n"


def _is_inert(text: str) -> bool:
    """Whether the text can stand as Markdown: no HTML, no picture, and no fence left open."""
    if not any(mark in text for mark in ("<", "![", "```", "~~~")):
        return True
    if len(text) > 100_000:
        return False
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").parse(f"{text.strip()}\n\n# end")
    kinds = {inner.type for token in tokens for inner in (token, *(token.children or ()))}
    return tokens[-1].type == "heading_close" and kinds.isdisjoint(
        ("html_block", "html_inline", "image")
    )


def _fenced(text: str, language: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language or 'text'}\n{text.rstrip()}\n{fence}"


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&])", r"\\\1", text)
