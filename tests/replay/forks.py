"""Forking with files, and short ways to look at the result."""

import itertools
import os
import uuid
from pathlib import Path

from edgar.base.context import Context
from edgar.usecases.sessions.forking import fork_session
from tests.blame.repository import git

_numbers = itertools.count()


class Fork:
    def __init__(self, name, turn=None):
        name = getattr(name, "id", name)
        self.folder = Path.home() / f"fork-{next(_numbers)}"
        name = f"{name}@{turn}" if turn else str(name)
        created = fork_session(Context(), name, worktree=str(self.folder))
        self.id, self.commit = created.id, created.worktree.commit
        self.notes = " ".join(created.worktree.notes)
        #: The reason for each reported file, which is empty for an exact one.
        self.reasons = {file.path: file.reason for file in created.worktree.files}

    def __getitem__(self, path):
        file = self.folder / path
        return file.read_bytes().decode() if file.exists() else None


def claim_write(session, path, text="Written\n"):
    """The transcript says so, and nothing is written."""
    return session.tool({"file_path": str(path), "content": text}, "Done", "Write")


def patch(session, *lines):
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return session.tool({"input": text}, "Success", "apply_patch")


def edit_with_copy(session, path, old, new, original=None):
    """Claude Code records the whole file as its edit found it."""
    whole, key = os.path.abspath(path), uuid.uuid4().hex
    original = Path(path).read_text("utf-8") if original is None else original
    Path(path).write_text(original.replace(old, new, 1), "utf-8")
    arguments = {"file_path": whole, "old_string": old, "new_string": new}
    session.node("assistant", [{"type": "tool_use", "id": key, "name": "Edit", "input": arguments}])
    result = {"type": "tool_result", "tool_use_id": key, "content": "Done"}
    detail = {"filePath": whole, "originalFile": original}
    return session.node("user", [result], toolUseResult=detail)


def commit_in(session, subject):
    git("add", "-A")
    output = git("commit", "-m", subject)
    session.tool({"command": f"git add -A && git commit -m '{subject}'"}, output)
    return git("rev-parse", "HEAD")


def forget_reflog():
    git("reflog", "expire", "--expire=all", "--all")


def contents(folder, *but):
    """Every file under a folder, with its bytes."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {f: f.read_bytes() for f in files if not any(map(f.is_relative_to, but))}
