"""A repository with an agent at work in it, whose turns end with the hook."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from edgar.base.context import Context
from edgar.base.when import iso
from edgar.checkpoints import find
from edgar.serve.events import answer
from edgar.usecases.sessions.browsing import open_session
from tests.transcripts import Transcript, line


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    argv = ["git", "-C", str(folder), *identity, *map(str, arguments)]
    return subprocess.run(argv, check=True, capture_output=True, text=True).stdout.strip()


def files_in(folder):
    """Each file's bytes, and each link's target."""
    found = {}
    for path in Path(folder).rglob("*"):
        name = path.relative_to(folder)
        if ".git" not in name.parts and (path.is_symlink() or path.is_file()):
            found[name.as_posix()] = os.readlink(path) if path.is_symlink() else path.read_bytes()
    return found


def checkpoint_of(session_id, turn):
    context = Context()
    return find(context, *open_session(context, session_id), turn)


def restored(repository, checkpoint):
    """A new worktree with the checkpoint's files."""
    folder = Path(tempfile.mkdtemp(dir=Path.home()))
    git(repository, "worktree", "add", "--detach", folder, checkpoint.base_commit)
    checkpoint.restore(folder)
    return folder


class Live(Transcript):
    """Its records have the time at which they are written."""

    def add(self, **record):
        time.sleep(0.012)  # Files get their times from a clock that ticks this slowly.
        self.raw(line({**record, "timestamp": iso(time.time())}))
        time.sleep(0.012)
        return self

    def event(self, reply="Done.", **more):
        fields = {"session_id": self.id, "cwd": self.cwd, "last_assistant_message": reply}
        return json.dumps({"hook_event_name": "Stop", **fields, **more})

    def stop(self, reply="Done.", **more):
        assert answer(self.event(reply, **more).encode(), None, self.agent) == ""
        return self


class Shop:
    def __init__(self, folder):
        self.folder = folder
        git(folder, "init", "-q")
        self.write({"app.py": b"one\n", "docs/guide.md": b"guide\n", ".gitignore": b"*.log\n"})
        self.commit()

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            path = self.folder / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)

    def commit(self):
        git(self.folder, "add", "-A")
        git(self.folder, "commit", "-qm", "Work")

    def turn(self, session, files=None, hook=True):
        """Returns the files as they are at its end."""
        session.prompt("Go on")
        self.write(files or {})
        session.reply("Done.")
        if hook:
            session.stop()
        return files_in(self.folder)

    def files_at(self, session_id, turn):
        return files_in(restored(self.folder, checkpoint_of(session_id, turn)))
