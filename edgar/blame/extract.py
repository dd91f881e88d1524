"""Reading from a history what it wrote: not what it kept as context, and not what it moved."""

from __future__ import annotations

import posixpath
import re
import zlib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from edgar.base.paths import plain_path
from edgar.blame.prints import print_of, prints_of
from edgar.blame.records import ADDED, KEPT, OwnCommit, Passage, file_name
from edgar.blame.shell_writes import written_files
from edgar.redact import redact
from edgar.sessions.session import Session
from edgar.transcript.changes import commits, file_changes, recorded_diff
from edgar.transcript.edits import FileDiff, Hunk, edited_paths
from edgar.transcript.flags import CALL
from edgar.transcript.history import History
from edgar.transcript.model import Block
from edgar.transcript.tools import shell_command, subject

#: Less code than this is often removed in one place and written in another by chance.
_LEAST_MOVED = 12
# Matching lines takes quadratic time.
_MOST_LINE_PAIRS = 1_000_000
_LINE_NUMBERS = r"(?m)^ *\d+(?:[→\t|]|: )"
_REMOVES_TEXT = r"(?:^|[\s;&|(])(?:rm|mv|sed -i)\b"


class _Call(NamedTuple):
    position: int
    time: float
    block: Block
    #: Its command or path.
    subject: str


class _Change(NamedTuple):
    position: int
    call_id: str
    diff: FileDiff


@dataclass
class _Draft:
    """A hunk whose added lines may yet prove to be moved ones."""

    change: _Change
    path: str
    lines: list[str]
    #: For each of the lines, whether it is new.
    added: list[bool]
    removed: list[str] = field(default_factory=list)
    is_fragment: bool = False
    old_lines: list[str] = field(default_factory=list)


class Extraction:
    def __init__(self, session: Session, history: History) -> None:
        self._session = session
        self._history = history
        self._commits = list(commits(history))

    def commits(self) -> list[OwnCommit]:
        key = self._session.key
        return [
            OwnCommit(key, made.turn, self._time(made.position), made.sha, print_of(made.subject))
            for made in self._commits
        ]

    def passages(self) -> Iterator[Passage]:
        drafts = list(self._drafts())
        self._leave_out_moves(drafts)
        for draft in drafts:
            if any(draft.added):
                yield self._passage(draft, draft.lines, draft.added)
            if len(draft.old_lines) > len(draft.lines):
                removed = set(draft.removed)
                marks = [line in removed for line in draft.old_lines]
                yield self._passage(draft, draft.old_lines, marks)._replace(is_removal=True)

    def _passage(self, draft: _Draft, lines: list[str], marks: list[bool]) -> Passage:
        position, call_id, diff = draft.change
        marked = zip(marks, lines, strict=True)
        return Passage(
            self._session.key,
            self._history.refs[position].turn,
            self._time(position),
            zlib.crc32(call_id.encode("utf-8", "replace")),
            draft.path,
            "\n".join((ADDED if is_added else KEPT) + line for is_added, line in marked),
            draft.is_fragment,
            diff.action == "write",
        )

    @cached_property
    def _calls(self) -> list[_Call]:
        calls = []
        for position, ref in enumerate(self._history.refs):
            if ref.flags & CALL:
                message = ref.load()
                blocks = [block for block in message.blocks if block.kind == "tool_call"]
                calls += [_Call(position, message.time, block, subject(block)) for block in blocks]
        return calls

    def _time(self, position: int) -> float:
        return self._history[position].time or self._session.started

    def _result(self, call: _Call) -> Block | None:
        position = self._history.partner(call.position, call.block)
        blocks = self._history[position].blocks if position is not None else []
        results = (block for block in blocks if block.kind == "tool_result")
        return next((block for block in results if block.call_id == call.block.call_id), None)

    def _changes(self) -> list[_Change]:
        changes = [
            _Change(change.position, change.call_id, recorded_diff(self._history, change))
            for change in file_changes(self._history)
            if change.succeeded
        ]
        for call in self._calls:
            command = shell_command(call.block.arguments) if "<<" in call.subject else None
            diffs = list(written_files(command or ""))
            result = self._result(call) if diffs else None
            if result and not result.failed:
                changes += [_Change(call.position, call.block.call_id, diff) for diff in diffs]
        return sorted(changes, key=lambda change: change.position)

    def _drafts(self) -> Iterator[_Draft]:
        #: The lines that the session's edits have shown to be in each file.
        known: dict[str, set[str]] = defaultdict(set)
        for change in self._changes():
            path = self._absolute(change.diff.path)
            for hunk in change.diff.hunks:
                if change.diff.action == "write":
                    before = known[path] | self._lines_read(file_name(path), change.position, path)
                    lines = prints_of(hunk.new)
                    draft = _Draft(change, path, lines, [line not in before for line in lines])
                else:
                    draft = _compared(change, path, hunk)
                known[path].difference_update(draft.removed)
                known[path].update(draft.lines)
                yield draft

    def _absolute(self, path: str) -> str:
        path = plain_path(redact(path)).replace("\\", "/")
        if not (path.startswith("/") or path[1:2] == ":"):
            path = posixpath.join(self._session.cwd.replace("\\", "/"), path)
        return posixpath.normpath(path)

    def _lines_read(self, name: str, before: int, path: str = "") -> set[str]:
        """What tools showed of a file with that name, or at that path, before a position."""
        lines: set[str] = set()
        for call in self._calls:
            if call.position >= before or name not in call.subject:
                continue
            words = re.findall(rf"[^\s'\"=<>]{{0,500}}{re.escape(name)}", call.subject[:2000])
            paths = {self._absolute(word) for word in (*words, call.subject[:2000])}
            if (path and path not in paths) or edited_paths(call.block.name, call.block.arguments):
                continue
            if result := self._result(call):
                lines.update(prints_of(re.sub(_LINE_NUMBERS, "", result.text)))
        return lines

    def _leave_out_moves(self, drafts: list[_Draft]) -> None:
        """A line was moved if the session removed someone else's, or as many as it added."""
        taken = self._lines_taken(drafts) if drafts else set()
        for _, group in groupby(drafts, self._stretch):
            together = list(group)
            balance: Counter[str] = Counter()
            for draft in together:
                balance.update(_added_lines(draft))
                balance.subtract(draft.removed)
            moved = taken | {line for line, surplus in balance.items() if surplus <= 0}
            for draft in together:
                _unmark(draft, moved)

    def _stretch(self, draft: _Draft) -> tuple[int, int]:
        """Nothing is committed in the middle of a stretch: a person commits between turns."""
        position = draft.change.position
        commits_before = bisect_left(self._commits, position, key=lambda made: made.position)
        return self._history.refs[position].turn, commits_before

    def _lines_taken(self, drafts: list[_Draft]) -> set[str]:
        """The lines that the session took out of files, and had not put there itself."""
        taken: set[str] = set()
        own: dict[str, set[str]] = defaultdict(set)
        for draft in drafts:
            taken.update(set(draft.removed) - own[file_name(draft.path)])
            own[file_name(draft.path)].update(_added_lines(draft))
        for name, position in self._files_cut().items():
            taken.update(self._lines_read(name, position) - own[name])
        return taken

    def _files_cut(self) -> dict[str, int]:
        """The names of the files that lost text which no hunk records, and at which position."""
        cut = {}
        for call in self._calls:
            command = (shell_command(call.block.arguments) or "")[:2000]
            for part in re.split(r"[;&|\n]", command):
                if re.search(_REMOVES_TEXT, part):
                    names = re.findall(r"(?<![\w.-])[\w.-]+\.\w+(?![\w./-])", part)
                    cut.update(dict.fromkeys(names, call.position))
        for change in file_changes(self._history):
            if change.succeeded and change.diff().action == "delete":
                cut[file_name(change.path)] = change.position
        return cut


def _compared(change: _Change, path: str, hunk: Hunk) -> _Draft:
    old, new = prints_of(hunk.old), prints_of(hunk.new)
    is_fragment = not (hunk.written or hunk.new[:1].isspace() or hunk.new.endswith("\n"))
    draft = _Draft(change, path, new, [False] * len(new), [], is_fragment, old)
    if len(old) * len(new) > _MOST_LINE_PAIRS:
        kept = set(old).intersection(new)
        draft.added = [line not in kept for line in new]
        draft.removed = [line for line in old if line not in kept]
        return draft
    for _, old_start, old_end, start, end in SequenceMatcher(None, old, new, False).get_opcodes():
        # The same code in other lines has only been wrapped anew.
        if "".join(old[old_start:old_end]) != "".join(new[start:end]):
            draft.added[start:end] = [True] * (end - start)
            draft.removed += old[old_start:old_end]
    return draft


def _added_lines(draft: _Draft) -> list[str]:
    return [line for line, is_added in zip(draft.lines, draft.added, strict=True) if is_added]


def _unmark(draft: _Draft, moved: set[str]) -> None:
    """A few moved lines among new ones are taken for new."""
    is_all_moved = moved.issuperset(_added_lines(draft))
    numbers = range(len(draft.lines))
    for is_moved, group in groupby(numbers, lambda n: draft.added[n] and draft.lines[n] in moved):
        run = list(group)
        if is_moved and (is_all_moved or sum(len(draft.lines[n]) for n in run) >= _LEAST_MOVED):
            draft.added[run[0] : run[-1] + 1] = [False] * len(run)
