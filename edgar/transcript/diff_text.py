"""The hunks in text that a model or a tool wrote."""

from __future__ import annotations

import re

from edgar.transcript.edits import Hunk

SEARCH_AND_REPLACE = (
    r"(?ms)^[-<]{3,} SEARCH>?\n(?:(?::(?:start|end)_line:[ \d]*\n)+(?:-------\n)?)?"
    r"(.*?)(?:^={3,}\n(.*?)(?:^[+>]{3,} REPLACE|\Z)|\Z)"
)


def replacements_in(text: str) -> list[Hunk]:
    """Read the blocks that go from `<<<<<<< SEARCH` to `>>>>>>> REPLACE`."""
    return [Hunk(old, new) for old, new in re.findall(SEARCH_AND_REPLACE, text)]


def unified_hunks(text: str) -> list[list[str]]:
    """Split the unified diff of one file, as `Block.patch` wants it."""
    hunks = re.split(r"(?m)^(?=@@ )", text)[1:]
    return [[n for n in hunk.split("\n") if n.startswith(("@", " ", "+", "-"))] for hunk in hunks]
