"""Cutting text into pieces that are quick to lay out, and that can be copied alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

_MOST_CHARACTERS = 6000
_MOST_PARSED = 300_000


class ReplyPart(NamedTuple):
    text: str
    is_code: bool = False
    language: str = ""


def chunks(text: str) -> Iterator[str]:
    """Cut at a blank line if there is one, else at a line's end, else anywhere."""
    start = 0
    while len(text) - start > _MOST_CHARACTERS:
        limit = start + _MOST_CHARACTERS
        end = text.rfind("\n\n", start + _MOST_CHARACTERS // 2, limit)
        end = end if end > 0 else text.rfind("\n", start + 1, limit)
        yield text[start : end if end > 0 else limit]
        start = end + 1 if end > 0 else limit
    yield text[start:].rstrip("\n")


def split_reply(text: str) -> list[ReplyPart]:
    """Split it into prose, and the code fences that stand alone."""
    parts, done, lines = [], 0, text.split("\n")
    if ("```" in text or "~~~" in text) and len(text) < _MOST_PARSED:
        from markdown_it import MarkdownIt

        for token in MarkdownIt("commonmark", {"html": False}).disable("inline").parse(text):
            if token.type != "fence" or token.map is None:
                continue
            start, end = token.map
            if not lines[start].lstrip().startswith(token.markup):
                continue  # It shares its line with a list's or a quote's marker.
            language = token.info.strip().partition(" ")[0]
            parts += _prose(lines[done:start])
            parts.append(ReplyPart(token.content.rstrip("\n"), True, language))
            done = end
    return parts + _prose(lines[done:])


def _prose(lines: list[str]) -> list[ReplyPart]:
    # After a fence inside a list, the rest of the item would read as code if it stayed indented.
    text = "\n".join(lines).strip()
    return [ReplyPart(text)] if text else []
