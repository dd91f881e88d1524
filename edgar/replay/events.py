"""What happened to a project's files during a session. Paths are relative to the project."""

from __future__ import annotations

from dataclasses import dataclass

from edgar.replay.commands import Reach
from edgar.transcript.edits import FileDiff


def turn_name(turn: int) -> str:
    """A continuation that was shortened has no number for the turns that it left out."""
    return f"turn {turn}" if turn > 0 else "an earlier turn"


@dataclass
class Event:
    turn: int
    time: float


@dataclass
class Edited(Event):
    diff: FileDiff
    deletes_line_end: bool


@dataclass
class Copied(Event):
    """The agent recorded a whole file. None stands for a missing one."""

    path: str
    text: str | None
    #: The agent took it to rewind to, and not in the course of a call.
    is_snapshot: bool = False


@dataclass
class Shown(Event):
    """A tool printed this for a file. It may be only a part, so it can confirm but not replace."""

    path: str
    text: str


@dataclass
class Disturbed(Event):
    """Something may have changed files, and what it did is not recorded."""

    reach: Reach
    #: As in "a shell command in turn 3".
    cause: str


@dataclass
class Committed(Event):
    """The session made a commit, between `began` and `time`."""

    sha: str
    subject: str
    began: float


@dataclass
class HeadMoved(Event):
    """The checkout came to stand on a commit that is still in the repository."""

    sha: str
    #: The files that were committed. None where the commit was checked out.
    committed: list[str] | None
    #: It is the very commit, and no copy that a rebase or an amendment made later.
    is_original: bool = True
