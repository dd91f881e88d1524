"""Putting the files of a turn in a new worktree, and saying how sure each one is."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from edgar.agents.carried import WORKTREE_NOTE_START
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.project import find_project
from edgar.base.text import count, one_line
from edgar.checkpoints import find
from edgar.replay.filling import fill, fill_from_checkpoint
from edgar.replay.repository import Repository
from edgar.replay.worktree import filtered_files, new_worktree, require_free
from edgar.sessions.session import UNINDEXED, Session
from edgar.transcript.model import Json
from edgar.usecases.sessions.library import library_of
from edgar.usecases.sessions.replaying import is_own, original_history, replay


class ForkedFile(NamedTuple):
    path: str
    #: Why it may not be as it was. Empty if it is exact.
    reason: str

    @property
    def state(self) -> str:
        return "uncertain" if self.reason else "exact"

    @property
    def name(self) -> str:
        """Quoted if need be, since a line break in a path would pass for another file."""
        return self.path if self.path.isprintable() else repr(self.path)

    @property
    def described(self) -> str:
        return f"{self.name}: {self.reason}" if self.reason else self.name

    def as_json(self) -> Json:
        return {"path": self.path, "state": self.state, "reason": self.reason}


class Worktree(NamedTuple):
    folder: Path
    #: The commit that it stands on. What was not committed then is not committed here.
    commit: str
    #: Those that the session changed, and others that differ from the commit.
    files: list[ForkedFile]
    #: What is in doubt beyond `files`, in whole sentences.
    notes: list[str]

    @property
    def uncertain(self) -> list[ForkedFile]:
        return [file for file in self.files if file.reason]

    @property
    def uncertain_first(self) -> list[ForkedFile]:
        return sorted(self.files, key=lambda file: not file.reason)

    @property
    def summary(self) -> str:
        if not self.files:
            return "No file differs from that commit."
        uncertain = len(self.uncertain)
        states = f"{len(self.files) - uncertain} exact, {uncertain} uncertain"
        return f"{count(len(self.files), 'changed file')}: {states}."

    def as_json(self) -> Json:
        files = [file.as_json() for file in self.files]
        about = {"worktree": str(self.folder), "commit": self.commit}
        return {**about, "files": files, "notes": self.notes}


class Origin(NamedTuple):
    """Where the session's project is now."""

    repository: Repository
    #: The session's folder, within the checkout.
    subfolder: Path


def origin_of(context: Context, session: Session) -> Origin:
    folder = str(context.cwd)  # A stranger's file does not choose the repository.
    if session.number != UNINDEXED and session.cwd:
        present = library_of(context).projects.present_folder(session.cwd, session.updated)
        folder = present or session.cwd
    project = find_project(folder, context.home) if os.path.isdir(folder) else None
    if project is None or project.git_dir is None:
        problem = "is gone" if project is None else "is in no git repository"
        cause = f"The session's folder, {one_line(folder, 300)}, {problem}."
        raise EdgarError(cause, "Fork it without the files.")
    subfolder = os.path.relpath(os.path.realpath(folder), project.checkout)
    return Origin(Repository(project.checkout), Path(subfolder))


def suggested_folder(context: Context, session: Session, turn: int) -> Path:
    """A free name beside the project's main checkout."""
    root = find_project(origin_of(context, session).repository.checkout, context.home).root
    folder, number = root.parent / f"{root.name}-turn-{turn}", 1
    while os.path.lexists(folder):
        number += 1
        folder = root.parent / f"{root.name}-turn-{turn}-{number}"
    return folder


@contextmanager
def worktree_of(
    context: Context, session: Session, turn: int, name: str, repository: Repository
) -> Iterator[Worktree]:
    """Make the worktree. If the block fails, it is removed again."""
    if not name.strip() or not name.isprintable():
        raise EdgarError("The worktree's folder has no usable name.", "Name a new or empty folder.")
    folder = Path(os.path.realpath(context.cwd / os.path.expanduser(name)))
    require_free(repository, folder)
    history = original_history(context, session)
    files, notes = replay(context, session, history, turn, repository)
    checkpoint = find(context, session, history, turn) if is_own(session) else None
    commit = files.head
    if checkpoint and repository.commit(checkpoint.base_commit):
        commit = checkpoint.base_commit
    with new_worktree(repository, folder, commit):
        if checkpoint:
            reasons = fill_from_checkpoint(folder, checkpoint, files.reported(), repository, commit)
            notes = ["They are from that turn's checkpoint."]
        else:
            reasons = fill(folder, files.reported(), repository, commit)
            notes += _filter_notes(folder)
        report = [ForkedFile(path, reasons[path]) for path in sorted(reasons)]
        yield Worktree(folder, commit, report, notes)


def _filter_notes(folder: Path) -> list[str]:
    filtered = filtered_files(folder)
    if not filtered:
        return []
    files = count(len(filtered), "file")
    return [f"No git filter, such as LFS, was run: that leaves {files} as git stores them."]


def note_for_agent(worktree: Worktree, checkout: Path) -> str:
    """The history names files by their old paths, and a model would go on using those."""
    lines = [
        f"{WORKTREE_NOTE_START}{worktree.folder}, which holds "
        "the project's files as they were at this point. Work there from now on.",
        f"The paths above lead to another working copy, such as {checkout}, which has moved on. "
        "Do not read or change that one: use the same path within the new worktree.",
        "The worktree is on no branch, and may lack ignored files such as installed packages.",
    ]
    if worktree.uncertain:
        # The report has them all. A model needs only to know that it must look.
        names = ", ".join(file.name for file in worktree.uncertain[:30])
        more = ", and others" if worktree.uncertain[30:] else ""
        lines.append(f"Read these again first, as they may differ from the above: {names}{more}.")
    return "\n".join(lines)
