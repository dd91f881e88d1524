"""What a session did to its project: its file changes and its commits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from edgar.transcript.edits import FileDiff, file_diffs
from edgar.transcript.history import History, Ref


class FileChange(NamedTuple):
    """One tool call's attempt to change one file. What shell commands change cannot be known."""

    #: As the call gave it. A relative one starts from the session's folder.
    path: str
    #: False if the call failed, was refused, or has no result.
    succeeded: bool
    #: The position of the call in the history.
    position: int
    ref: Ref
    #: Counts the changes of that message, from 0.
    number: int

    @property
    def turn(self) -> int:
        return self.ref.turn

    def diff(self) -> FileDiff:
        """Read the hunks from the transcript."""
        calls = self.ref.file.recorded_message(self.ref.entry).blocks
        diffs = [diff for call in calls for diff in file_diffs(call.name, call.arguments)]
        return diffs[self.number] if self.number < len(diffs) else FileDiff(self.path, "update", [])


class Commit(NamedTuple):
    #: As git abbreviated it. Empty where git's output was not recorded.
    sha: str
    subject: str
    position: int
    ref: Ref

    @property
    def turn(self) -> int:
        return self.ref.turn


def file_changes(history: History) -> Iterator[FileChange]:
    """Those of the live branch, in order, inherited ones included."""
    if not (history.inherited or history.file.scan.edits):
        return
    for position, ref in enumerate(history.refs):
        if ref.entry in ref.file.scan.edits:
            for number, edit in enumerate(ref.file.scan.edits[ref.entry]):
                yield FileChange(edit.path, edit.succeeded, position, ref, number)


def commits(history: History) -> Iterator[Commit]:
    if not (history.inherited or history.file.scan.commits):
        return
    for position, ref in enumerate(history.refs):
        for commit in ref.file.scan.commits.get(ref.entry, ()):
            yield Commit(commit.sha, commit.subject, position, ref)
