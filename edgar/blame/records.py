"""What blame keeps of a session."""

from typing import NamedTuple

from edgar.transcript.source import SessionKey

ADDED = "+"
KEPT = " "


class Passage(NamedTuple):
    """One hunk of an edit, as the edit left it."""

    session: SessionKey
    turn: int
    #: When the call was made, or else when the session started.
    time: float
    #: The same in every copy of the call.
    call: int
    #: Absolute, with forward slashes.
    path: str
    #: A line for each print, after `ADDED` or `KEPT`.
    prints: str
    #: It may start and end in the middle of a line.
    is_fragment: bool
    #: It replaced a whole file, and nothing recorded what that held.
    may_keep_lines: bool
    #: It is the hunk as the edit found it instead, and `ADDED` marks the lines that it took out.
    is_removal: bool = False


class OwnCommit(NamedTuple):
    """A commit that a session made."""

    session: SessionKey
    turn: int
    time: float
    #: As git abbreviated it, if its output was recorded.
    sha: str
    #: The subject's print.
    subject: str


def file_name(path: str) -> str:
    return path.rpartition("/")[2]
