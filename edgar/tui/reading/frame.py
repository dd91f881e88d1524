"""What the pager hands to the pane: the lines in view, ready to paint."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from textual.strip import Strip


class FrameLine(NamedTuple):
    strip: Strip
    #: Whether it belongs to the block under the cursor.
    at_cursor: bool = False


class Frame(NamedTuple):
    lines: Sequence[FrameLine] = ()
    #: The turn under the cursor, and how many the session has.
    turn: int = 0
    turns: int = 0
    #: The part in view, from 0 to 1.
    start: float = 0.0
    end: float = 1.0
