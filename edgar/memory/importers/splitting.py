"""Cutting blocks that are too long for one fact into parts, so that no word is lost."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from edgar.base.text import one_line
from edgar.memory.importers.blocks import Block, written

#: With less room than this, a part would be all indentation or fences.
_LEAST_ROOM = 200


def in_parts(blocks: Sequence[Block], room: int) -> list[list[Block]]:
    """Runs of blocks that each take at most `room` characters. A block is cut only if it must."""
    parts: list[list[Block]] = []
    used = room
    for block in blocks:
        for piece in _pieces(block, room):
            size = len(written([piece])) + 1
            if used + size > room:
                parts.append([])
                used = 0
            parts[-1].append(piece)
            used += size
    return parts


def sentences(text: str) -> list[str]:
    """They add up to the text."""
    return re.split(r"(?<!e\.g\. )(?<!i\.e\. )(?<=[.!?] )(?![a-z])|(?<=[。！？])(?=.)", text)


def _pieces(block: Block, room: int) -> Iterator[Block]:
    if len(written([block])) <= room:
        yield block
    elif block.is_list:
        for item in block.children:
            yield from _pieces(item, room)
    elif block.kind == "item":
        yield from _pieces_of_item(block, room)
    elif block.kind == "code":
        yield from _pieces_of_code(block, room)
    else:
        short = (part for text in sentences(block.text) for part in _wrapped(text, room - 1))
        yield from (block._replace(text=text.strip()) for text in _packed(short, room - 1))


def _pieces_of_item(item: Block, room: int) -> Iterator[Block]:
    """Each later piece starts with the item's first words, which say what it is about."""
    opening = item.children[0]
    about = f"{one_line(opening.text, _LEAST_ROOM // 2).rstrip(':. ')} (continued):"
    parts = in_parts(item.children, max(room - _LEAST_ROOM, _LEAST_ROOM))
    for number, part in enumerate(parts):
        first, last = part[0].first, part[-1].last
        if number == 0:
            marked = f"{item.text} {written(part)}" if item.text != "-" else written(part)
        else:
            marked = f"{about}\n{written(part)}" if opening.kind == "text" else written(part)
        yield Block("text", first, last, marked)


def _pieces_of_code(block: Block, room: int) -> Iterator[Block]:
    opening, *lines, closing = block.text.split("\n")
    opening, closing = opening[:40], closing[:40]
    room -= len(opening) + len(closing) + 2
    # An empty line parts two commands with their comments, so it is the best place for a cut.
    groups = re.split(r"(?<=\n\n)", "\n".join(lines) + "\n")
    short = (part for group in groups for part in _lines_that_fit(group, room))
    first = block.first
    for code in _packed(short, room):
        last = min(first + code.count("\n"), block.last)
        yield Block("code", first, last, f"{opening}\n{code.rstrip()}\n{closing}")
        first = min(last + 1, block.last) if first == block.first else last


def _lines_that_fit(code: str, room: int) -> list[str]:
    if len(code) <= room:
        return [code]
    lines = code.splitlines(keepends=True)
    return [line[start : start + room] for line in lines for start in range(0, len(line), room)]


def _wrapped(text: str, room: int) -> list[str]:
    if len(text) <= room:
        return [text]
    return textwrap.wrap(text, room, drop_whitespace=False, break_on_hyphens=False)


def _packed(texts: Iterable[str], room: int) -> list[str]:
    packed = [""]
    for text in texts:
        if len(packed[-1]) + len(text) > room:
            packed.append("")
        packed[-1] += text
    return [text for text in packed if text.strip()]
