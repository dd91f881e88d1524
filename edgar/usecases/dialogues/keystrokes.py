"""Telling a deliberate answer from a key that is held, pasted or part of some typed text.

A terminal never says that a key is held. Only the times at which keys arrive show it.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

#: No hand presses two keys within this many seconds, but a paste does.
PASTE_GAP = 0.015
#: A held key repeats within this. The slowest usual setting, that of macOS, is 0.09.
REPEAT_GAP = 0.11
#: A held key starts to repeat within this.
LONGEST_REPEAT_DELAY = 1.1
#: A held key counts as let go after this much quiet.
RELEASE_GAP = 0.3
#: For this long after a key that means nothing, the person is taken to be typing text.
TYPING_GAP = 0.6

NOT_DELIBERATE = "That key was held, pasted or typed among others, so it is no answer."


@dataclass
class Keystroke:
    key: str
    time: float
    #: It is one of a run of held or pasted keys. The next key to arrive can still set this.
    in_run: bool = False
    #: It may be the first repeat of a held key, which only the second would show.
    may_be_repeat: bool = False

    @property
    def known_at(self) -> float:
        """When `in_run` can no longer change."""
        return self.time + (REPEAT_GAP if self.may_be_repeat else PASTE_GAP)


class Keystrokes:
    def __init__(self) -> None:
        self._latest = Keystroke("", -math.inf)
        self._typing_until = -math.inf

    def add(self, key: str, time: float) -> Keystroke:
        """Call this as each key arrives, before any waits its turn."""
        before, stroke = self._latest, Keystroke(key, time)
        gap, longest_in_run = time - before.time, PASTE_GAP
        if key == before.key:
            stroke.may_be_repeat = gap < LONGEST_REPEAT_DELAY
            longest_in_run = RELEASE_GAP if before.in_run else REPEAT_GAP
        if gap < longest_in_run:
            before.in_run = stroke.in_run = True
        self._latest = stroke
        return stroke

    def note_as_text(self, stroke: Keystroke) -> None:
        """The key meant nothing where it was pressed."""
        self._typing_until = stroke.time + TYPING_GAP

    def is_deliberate(self, stroke: Keystroke) -> bool:
        """Ask no sooner than at its `known_at`."""
        return not stroke.in_run and stroke.time >= self._typing_until
