"""Cutting one session's Markdown into prompts, replies and notices.

Nothing in it is escaped. Prompts and notices end in two spaces, and a reply follows a blank line.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

THINKING = r"(?s)\A<(thinking-content-\w+)>(.*?)(?:</\1>|\Z)"


class Piece(NamedTuple):
    kind: Literal["prompt", "notice", "reply"]
    text: str


def pieces_of(text: str) -> Iterator[Piece]:
    text += "\n"
    # An editor or a commit hook may have removed the spaces at the ends of all lines.
    end = "  " if "  \n" in text else ""
    prompt = re.compile(rf"(?:####(?: [^\n]*)?{end}\n)+")
    next_prompt = re.compile(rf"\n\n#### [^\n]*{end}\n")
    next_notice = re.compile(rf"\n\n> [^\n]*{end}\n")
    position, after_blank = 0, True
    while position < len(text):
        if text[position] == "\n":
            position, after_blank = position + 1, True
            continue
        if after_blank and (found := prompt.match(text, position)):
            lines = [line[5:].removesuffix(end) for line in found[0][:-1].split("\n")]
            yield Piece("prompt", "\n".join(lines))
            position = found.end()
        elif not after_blank or _starts_notice(text, position, end):
            stop = text.find(f"{end}\n", position)
            stop = len(text) if stop < 0 else stop
            yield Piece("notice", text[position:stop].removeprefix("> "))
            position = stop + len(end) + 1
        else:
            stop = _end_of_reply(text, position, next_prompt, next_notice)
            yield Piece("reply", text[position:stop].strip())
            position = stop + 2 if text.startswith("\n\n> ", stop) else stop
        after_blank = False


def _starts_notice(text: str, position: int, end: str) -> bool:
    """After a blank line, a quotation starts a reply, unless it is the first line of all."""
    line = text[position : text.index("\n", position)]
    return line.startswith("> ") and (not text[:position].strip() or line.endswith(end or "\0"))


def _end_of_reply(
    text: str, start: int, next_prompt: re.Pattern[str], next_notice: re.Pattern[str]
) -> int:
    """The count of tokens comes right after a reply, and ends it more surely than any notice."""
    prompt = next_prompt.search(text, start)
    stop = prompt.start() if prompt else len(text)
    count = text.find("\n\n> Tokens: ", start, stop)
    if count >= 0:
        return count
    notice = next_notice.search(text, start, stop + 1)
    return notice.start() if notice else stop
