"""What a session did: its turns, the edits that succeeded and its commits, subagents' included."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from edgar.base.text import one_line
from edgar.redact import redact
from edgar.sessions import titles
from edgar.sessions.describe import request_in
from edgar.sessions.paths import ProjectPaths
from edgar.sessions.session import Session
from edgar.transcript import changes as recorded
from edgar.transcript.edits import FileDiff
from edgar.transcript.ending import State, state_of
from edgar.transcript.flags import CALL, PERSON_ONLY, PROMPT, REPLY
from edgar.transcript.history import History, Ref
from edgar.transcript.scan import Edit
from edgar.transcript.shell import may_change_files
from edgar.transcript.tools import shell_command

OUTCOME_CHARACTERS = 200
#: A first line shorter than this, such as "Done.", does not say what happened.
_TELLING_CHARACTERS = 60


class Change(NamedTuple):
    """One edit of one file."""

    path: str
    turn: int
    added: int
    removed: int
    by_subagent: bool
    source: recorded.FileChange
    #: The history that holds the call: a subagent's, or the session's own.
    history: History


class Commit(NamedTuple):
    sha: str
    subject: str
    turn: int


class ChangedFile(NamedTuple):
    path: str
    added: int
    removed: int
    turns: list[int]


class Turn(NamedTuple):
    turn: int
    request: str
    #: The request in one line.
    headline: str
    #: The start of its last reply, in one line.
    outcome: str
    state: State
    time: float
    files: list[ChangedFile]
    commits: list[Commit]


class Part(NamedTuple):
    """The history of the session itself, or of a subagent."""

    history: History
    paths: ProjectPaths
    #: Of a subagent: the session's turn that it worked for.
    turn: int | None = None


class Work:
    """For a model, all text is redacted, and what the person kept from models is left out."""

    def __init__(
        self, session: Session, own: Part, subagents: Sequence[Part], *, for_a_person: bool
    ) -> None:
        self.session = session
        self.history = own.history
        self.paths = own.paths
        # A subagent's own file says more than what its caller's relays, so it goes first.
        self._parts = [*subagents, own]
        self._for_a_person = for_a_person
        self.turn = lru_cache(256)(self._turn)

    @property
    def state(self) -> State:
        return state_of(self.history.refs)

    @cached_property
    def last_words(self) -> str:
        """The question that waits for an answer, or else the last turn's outcome."""
        if not self.history.turns:
            return ""
        last = next(
            ref for ref in reversed(self.history.refs) if ref.flags & (REPLY | CALL | PROMPT)
        )
        if self.state == "waiting" and last.flags & REPLY:
            return first_line(self._text(last.load().said, last).rstrip().rpartition("\n")[2])
        return self.turn(self.history.turns).outcome

    @cached_property
    def changes(self) -> list[Change]:
        """By turn, and within a turn in the order of their calls."""
        found: list[Change] = []
        relayed = {c.call_id for c in recorded.file_changes(self.history) if c.edit.relayed}
        own = {c.call_id for c in recorded.file_changes(self.history)} - relayed
        in_subagents = set()
        for part in self._parts:
            for change in recorded.file_changes(part.history):
                if part.turn is None:
                    is_repeat = change.edit.relayed and change.call_id in in_subagents
                else:
                    in_subagents.add(change.call_id)
                    is_repeat = change.call_id in own and self._is_copied(part, change.ref)
                if change.succeeded and not is_repeat and self._may_show(change.ref):
                    found.append(self._change(part, change))
        return sorted(found, key=lambda change: change.turn)

    def _is_copied(self, part: Part, ref: Ref) -> bool:
        """A subagent can start with its caller's conversation."""
        return ref.file is not part.history.file or ref.file.scan.may_copy_caller

    def _change(self, part: Part, change: recorded.FileChange) -> Change:
        return Change(
            path=redact(part.paths.relative(change.path)),
            turn=part.turn or change.turn,
            added=change.edit.added,
            removed=change.edit.removed,
            by_subagent=part.turn is not None or change.edit.relayed is not None,
            source=change,
            history=part.history,
        )

    @cached_property
    def commits(self) -> list[Commit]:
        found: list[Commit] = []
        for part in reversed(self._parts):
            known = {(commit.sha, commit.subject) for commit in found}
            for made in recorded.commits(part.history):
                commit = Commit(made.sha, redact(made.subject), part.turn or made.turn)
                if (commit.sha, commit.subject) not in known and self._may_show(made.ref):
                    found.append(commit)
        return sorted(found, key=lambda commit: commit.turn)

    @cached_property
    def files(self) -> list[ChangedFile]:
        return by_file(self.changes)

    @cached_property
    def changes_by_turn(self) -> dict[int, list[Change]]:
        grouped = defaultdict(list)
        for change in self.changes:
            grouped[change.turn].append(change)
        return dict(grouped)

    def turns(self) -> Iterator[Turn]:
        return map(self.turn, range(1, self.history.turns + 1))

    def _turn(self, number: int) -> Turn:
        history = self.history
        refs = history.refs[history.end_of_turn(number - 1) : history.end_of_turn(number)]
        prompt, replies = refs[0].load(), [ref for ref in refs if ref.flags & REPLY]
        request = self._text(prompt.said or prompt.blocks[0].text, refs[0])
        reply = self._text(replies[-1].load().said, replies[-1]) if replies else ""
        asked = request_in(request, refs[0].flags)
        return Turn(
            turn=number,
            request=request,
            headline=titles.headline(asked) if asked.is_document else one_line(request, 300),
            outcome=first_line(reply),
            state=state_of(refs),
            time=prompt.time,
            files=by_file(self.changes_by_turn.get(number, ())),
            commits=[commit for commit in self.commits if commit.turn == number],
        )

    def diff(self, change: Change) -> FileDiff:
        return recorded.recorded_diff(change.history, change.source)

    def patch(self, change: Change) -> str:
        """The edit as a unified diff. A hunk has line numbers only if its agent recorded them."""
        diff = self.diff(change)
        lines = [line for hunk in diff.hunks for line in hunk.diff()]
        if diff.action == "write" and lines:
            lines[0] = f"@@ -0,0 +1,{len(lines) - 1} @@"
        old = self.paths.relative(diff.moved_from) if diff.moved_from else change.path
        head = [
            "--- /dev/null" if diff.action == "write" else f"--- a/{old.lstrip('/')}",
            "+++ /dev/null" if diff.action == "delete" else f"+++ b/{change.path.lstrip('/')}",
        ]
        return self._text("\n".join([*head, *lines]) + "\n", change.source.ref)

    def turns_with_writing_commands(self) -> list[int]:
        """The turn of each shell command that may have changed files."""
        turns = []
        for part in self._parts:
            for ref in (ref for ref in part.history.refs if ref.flags & CALL):
                for block in ref.load().blocks:
                    command = shell_command(block.arguments)
                    is_edit = any(e.call_id == block.call_id for e in _edits_of(ref))
                    if command and not is_edit and may_change_files(command):
                        turns.append(part.turn or ref.turn)
        return sorted(turns)

    def _may_show(self, ref: Ref) -> bool:
        return self._for_a_person or not ref.flags & PERSON_ONLY

    def _text(self, text: str, ref: Ref) -> str:
        if self._for_a_person:
            return text
        return redact(text) if self._may_show(ref) else ""


def _edits_of(ref: Ref) -> Sequence[Edit]:
    return ref.file.scan.edits.get(ref.entry, ())


def by_file(changes: Iterable[Change]) -> list[ChangedFile]:
    """In the order in which they were first changed."""
    grouped = defaultdict(list)
    for change in changes:
        grouped[change.path].append(change)
    return [
        ChangedFile(
            path,
            added=sum(change.added for change in edits),
            removed=sum(change.removed for change in edits),
            turns=sorted({change.turn for change in edits}),
        )
        for path, edits in grouped.items()
    ]


def first_line(reply: str) -> str:
    """Enough of a reply's start to say what happened, without its Markdown."""
    prose = re.sub(r"(?ms)^\s*```.*?(?:^\s*```|\Z)", "", reply[:4000])
    taken: list[str] = []
    for line in prose.split("\n"):
        plain = re.sub(r"^[\s>#]*(?:[-*+] )?|\*\*|`", "", line).strip()
        plain = re.sub(r"\[([^\]]+)\]\([^)\s]+\)", r"\1", plain)
        if any(map(str.isalnum, plain)) and not plain.startswith("|"):
            taken.append(plain)
        if sum(map(len, taken)) >= _TELLING_CHARACTERS and not taken[-1].endswith(":"):
            break
    ended = [part if part[-1] in ".:!?。" else f"{part} ·" for part in taken[:-1]]
    return one_line(" ".join([*ended, *taken[-1:]]) or reply[:4000], OUTCOME_CHARACTERS)
