"""What a session did to its project: its file changes and its commits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from edgar.transcript.edits import FileDiff, file_diffs, hunk_of
from edgar.transcript.history import History, Ref
from edgar.transcript.model import tool_call
from edgar.transcript.scan import Edit


class FileChange(NamedTuple):
    """One tool call's attempt to change one file. What shell commands change cannot be known."""

    #: The position of the call in the history.
    position: int
    ref: Ref
    edit: Edit

    @property
    def path(self) -> str:
        """As the call gave it. A relative one starts from the session's folder."""
        return self.edit.path

    @property
    def succeeded(self) -> bool:
        """False if the call failed, was refused, or has no result."""
        return self.edit.succeeded

    @property
    def call_id(self) -> str:
        return self.edit.call_id

    @property
    def turn(self) -> int:
        return self.ref.turn

    def diff(self) -> FileDiff:
        """Read from the transcript what the call asked for."""
        file, edit = self.ref.file, self.edit
        message = (
            file.message_at(edit.relayed) if edit.relayed else file.recorded_message(self.ref.entry)
        )
        calls = [block for block in message.blocks if block.call_id == edit.call_id]
        diffs = [diff for call in calls for diff in file_diffs(call.name, call.arguments)]
        siblings = [e for e in file.scan.edits[self.ref.entry] if e.call_id == edit.call_id]
        number = next(n for n, sibling in enumerate(siblings) if sibling is edit)
        return diffs[number] if number < len(diffs) else FileDiff(self.path, "update", [])


def recorded_diff(history: History, change: FileChange) -> FileDiff:
    """What the edit did, with line numbers, if its result says. Else what it asked for."""
    diff = change.diff()
    call = tool_call(change.call_id, "", None)
    position = None if change.edit.relayed else history.partner(change.position, call)
    for result in history[position].blocks if position is not None else ():
        if result.call_id == change.call_id and result.patch:
            return diff._replace(action="update", hunks=[hunk_of(lines) for lines in result.patch])
    return diff


class Commit(NamedTuple):
    #: As git abbreviated it. Empty where git's output was not recorded.
    sha: str
    subject: str
    position: int
    ref: Ref
    #: See `MadeCommit.relayed`.
    relayed: bool = False

    @property
    def turn(self) -> int:
        return self.ref.turn


def file_changes(history: History) -> Iterator[FileChange]:
    """Those of the live branch, in order, inherited ones included."""
    if not (history.inherited or history.file.scan.edits):
        return
    for position, ref in enumerate(history.refs):
        if ref.entry in ref.file.scan.edits:
            for edit in ref.file.scan.edits[ref.entry]:
                yield FileChange(position, ref, edit)


def commits(history: History) -> Iterator[Commit]:
    if not (history.inherited or history.file.scan.commits):
        return
    for position, ref in enumerate(history.refs):
        for commit in ref.file.scan.commits.get(ref.entry, ()):
            yield Commit(commit.sha, commit.subject, position, ref, commit.relayed)
