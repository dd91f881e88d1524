"""Finding the checkpoint of a turn, and putting its files into a worktree."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from edgar.base.context import Context
from edgar.base.home import Home
from edgar.base.project import find_project
from edgar.checkpoints.listing import list_files, statuses
from edgar.checkpoints.records import MAX_DELAY_SECONDS, Record, Records, reply_digest
from edgar.checkpoints.store import Store, store_of
from edgar.transcript.flags import CALL, PROMPT, REPLY, RESULT, TYPED

if TYPE_CHECKING:
    from edgar.sessions.session import Session
    from edgar.transcript.history import History, Ref

#: Codex notes a record's time when it writes it, which can be after the hook has started.
_WRITE_DELAY_SECONDS = 1


class Checkpoint:
    """A project's files at the end of one turn. Paths are relative to the checkout."""

    def __init__(self, home: Home, record: Record, turn_ended: float) -> None:
        self._store = Store(home, record.store)
        self._tree = record.tree
        #: HEAD at that time, or "" before the first commit. The repository may have lost it since.
        self.base_commit = record.base_commit
        #: Not stored: large or unreadable files, submodules and the like.
        self.skipped = record.skipped
        #: Changed or deleted between the turn's end and the snapshot, so these are uncertain.
        self.late = sorted(path for path, time in record.recent.items() if time > turn_ended)

    def restore(self, folder: Path) -> list[str]:
        """Make a fresh worktree, of any commit, hold these files. Returns the paths that changed.

        What was skipped stays as it is.
        """
        folder = Path(folder).resolve()
        present = statuses(folder, list_files(folder).files - set(self.skipped))
        with self._store.locked(), self._store.index(folder) as index:
            index.git("update-index", "--add", "--info-only", "-z", "--stdin", paths=present)
            changed = index.paths("diff-index", "--cached", "--name-only", self._tree)
            # Git writes through no link, and refuses a path that leads out or into `.git`.
            index.git("read-tree", "--reset", "-u", self._tree)
        return changed


def find(context: Context, session: Session, history: History, turn: int) -> Checkpoint | None:
    """Return the checkpoint that was taken after the turn's last reply, if there is one.

    Turn numbers change with rewinds, and ids with forks, but a reply keeps its time and text.
    The checkpoint's files are exact, except those in its `skipped` and `late`.
    """
    position = _last_reply(history, turn)
    if position is None:
        return None
    reply = history[position]
    git_dir = find_project(session.cwd or context.cwd).git_dir
    store = store_of(context.home, git_dir) if git_dir else None
    if store:
        store.wait()
    asked = _first_time(reversed(history.refs[:position]), PROMPT | TYPED | RESULT) or 0
    went_on = _first_time(history.refs[position + 1 :], REPLY | RESULT) or math.inf
    nearby = Records(context.home).between(
        max(reply.time - _WRITE_DELAY_SECONDS, asked),
        min(reply.time + MAX_DELAY_SECONDS, went_on),
    )
    found = [r for r in nearby if r.session == history.refs[position].file.source.session]
    if not found and store and turn <= session.inherited_turns:
        # The turn was copied from the session that the hook saw.
        digest = reply_digest("\n".join(b.text for b in reply.blocks if b.kind == "reply"))
        copied = [r for r in nearby if r.reply == digest and r.store == store.name]
        found = [record for record in copied if record.session == session.parent]
        if not found and len({record.session for record in copied}) == 1:
            found = copied
    return Checkpoint(context.home, found[0], reply.time) if found else None


def _last_reply(history: History, turn: int) -> int | None:
    """Return its position, or None if the turn was interrupted before it."""
    for position in reversed(range(history.end_of_turn(turn))):
        ref = history.refs[position]
        if ref.turn != turn or ref.flags & (PROMPT | TYPED | CALL | RESULT):
            return None
        if ref.flags & REPLY:
            return position
    return None


def _first_time(refs: Iterable[Ref], flags: int) -> float | None:
    return next((ref.load().time for ref in refs if ref.flags & flags), None)
