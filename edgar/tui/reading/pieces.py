"""Cutting text into pieces that are quick to lay out, and that can be copied alone."""

from __future__ import annotations

from collections.abc import Iterator

_MOST_CHARACTERS = 6000
_MOST_PARSED = 300_000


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


def split_reply(text: str) -> Iterator[tuple[str, str, bool]]:
    """Yield (text, language, whether it is code): the prose, and each fence that stands alone."""
    done, lines = 0, text.split("\n")
    if ("```" in text or "~~~" in text) and len(text) < _MOST_PARSED:
        from markdown_it import MarkdownIt

        for token in MarkdownIt("commonmark", {"html": False}).disable("inline").parse(text):
            if token.type == "fence" and token.map:
                start, end = token.map
                if not lines[start].lstrip().startswith(token.markup):
                    continue  # It shares its line with a list's or a quote's marker.
                if prose := _dedented(lines[done:start]):
                    yield prose, "", False
                yield token.content.rstrip("\n"), token.info.strip().partition(" ")[0], True
                done = end
    if prose := _dedented(lines[done:]):
        yield prose, "", False


def _dedented(lines: list[str]) -> str:
    """After a fence inside a list, the rest of the item would read as indented code."""
    return "\n".join(lines).strip()
