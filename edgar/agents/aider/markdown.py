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
    text = text.lstrip("\n") + "\n"
    # An editor or a commit hook may have removed the spaces at the ends of all lines.
    end = "  " if "  \n" in text else ""
    prompt = re.compile(rf"(?:####(?: [^\n]*)?{end}\n)+")
    position, after_blank = 0, text.startswith("#")
    while position < len(text):
        if text[position] == "\n":
            position, after_blank = position + 1, True
            continue
        if not after_blank:
            stop = text.find(f"{end}\n", position)
            stop = len(text) if stop < 0 else stop
            yield Piece("notice", text[position:stop].removeprefix("> "))
            position = stop + len(end) + 1
        elif found := prompt.match(text, position):
            lines = [line[5:].removesuffix(end) for line in found[0][:-1].split("\n")]
            yield Piece("prompt", "\n".join(lines))
            position = found.end()
        else:
            stop = _end_of_reply(text, position, end)
            if stop > position:
                yield Piece("reply", text[position:stop].strip())
            position = stop
        after_blank = text.startswith("\n\n#### ", position - 2)


def _end_of_reply(text: str, start: int, end: str) -> int:
    """Where the next prompt or notice starts. That is `start` if the reply is empty.

    The count of tokens comes right after a reply, and ends it more surely than any other notice.
    """
    prompt = re.compile(rf"(?<=\n\n)#### [^\n]*{end}\n").search(text, start)
    stop = prompt.start() if prompt else len(text)
    for notice in ("Tokens: ", rf"[^\n]*{end}\n"):
        if found := re.compile(rf"(?<=\n\n)> {notice}").search(text, start, stop):
            return found.start()
    return stop
