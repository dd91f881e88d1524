"""Why a repository's last checkpoint failed. Nobody waits for the hook, so `doctor` says it."""

from __future__ import annotations

from pathlib import Path

from edgar.base.errors import EdgarError
from edgar.base.files import write_file
from edgar.base.home import Home
from edgar.checkpoints.store import name_for


def note(home: Home, git_dir: Path, error: EdgarError) -> None:
    write_file(_path(home, git_dir), f"{error.remedy}\n{error.cause}".encode(errors="replace"))


def clear(home: Home, git_dir: Path) -> None:
    _path(home, git_dir).unlink(missing_ok=True)


def last(home: Home, git_dir: Path) -> EdgarError | None:
    try:
        remedy, _, cause = _path(home, git_dir).read_text("utf-8", "replace").partition("\n")
    except FileNotFoundError:
        return None
    return EdgarError(cause, remedy)


def _path(home: Home, git_dir: Path) -> Path:
    return home.cache / "checkpoint-failures" / name_for(git_dir)
