"""Writing a turn's files into a new worktree, and nowhere else."""

from __future__ import annotations

import errno
import os
from pathlib import Path
from typing import Protocol

from edgar.base.git import git_bytes
from edgar.replay.applying import like
from edgar.replay.files import File
from edgar.replay.paths import is_in_project, is_under
from edgar.replay.repository import Repository, decoded, encoded

_NAME_ERRORS = (
    errno.ENAMETOOLONG,
    errno.ENOTDIR,
    errno.EISDIR,
    errno.EEXIST,
    errno.EINVAL,
    errno.ELOOP,
)
_LATE = "it changed between the turn's end and the checkpoint"
_SKIPPED = "the checkpoint leaves it out, as a large or unreadable file or another repository"

#: By path: why the file may not be as it was, or nothing if it is exact.
Reasons = dict[str, str]


class Checkpoint(Protocol):
    """See `edgar.checkpoints`, which this package may not import."""

    skipped: list[str]
    late: list[str]

    def restore(self, folder: Path) -> list[str]: ...


def fill(folder: Path, files: dict[str, File], repository: Repository, commit: str) -> Reasons:
    """Write replayed files over a checkout of `commit`."""
    # A folder can take the place of a deleted file.
    in_order = sorted(files.items(), key=lambda item: item[1].text is not None)
    return {
        path: _put(folder, path, file.text, repository.text(commit, path)) or file.doubt
        for path, file in in_order
    }


def fill_from_checkpoint(
    folder: Path,
    checkpoint: Checkpoint,
    files: dict[str, File],
    repository: Repository,
    commit: str,
) -> Reasons:
    """Of the replayed `files`, only those are written that a checkpoint does not hold."""
    reasons = dict.fromkeys(checkpoint.restore(folder), "")
    skipped = {p for p in files if any(is_under(p, left_out) for left_out in checkpoint.skipped)}
    unheld = skipped | _ignored(folder, files.keys() - skipped - reasons.keys())
    for path, file in files.items():
        if file.changed and (os.path.lexists(folder / path) or path in repository.tree(commit)):
            reasons[path] = ""
    reasons |= dict.fromkeys(checkpoint.skipped, _SKIPPED) | dict.fromkeys(checkpoint.late, _LATE)
    return reasons | fill(folder, {path: files[path] for path in unheld}, repository, commit)


def _ignored(folder: Path, paths: set[str]) -> set[str]:
    # Git refuses a path beyond a link. With `./`, it takes no name for a pattern's options.
    asked = "".join(f"./{path}\0" for path in paths if _has_no_link((folder / path).parent))
    options = ("check-ignore", "-z", "--stdin")
    answer = decoded(git_bytes(folder, *options, offline=True, given=encoded(asked)))
    return {path.removeprefix("./") for path in answer.split("\0") if path}


def _has_no_link(path: Path) -> bool:
    return Path(os.path.realpath(path)) == path


def _put(folder: Path, path: str, text: str | None, committed: str | None) -> str:
    """Write a file, or remove it for None. Returns why not, if that cannot be done."""
    if text == committed:
        return ""
    target = folder / path
    # Removing a link leaves alone what it leads to.
    reached = target.parent if text is None else target
    if not is_in_project(path) or not _has_no_link(reached):
        return "its path leads through a link, so it was not written"
    try:
        if text is None:
            target.unlink(missing_ok=True)
            return ""
        if committed and target.is_file() and "\r" not in committed:
            text = like(decoded(target.read_bytes()), text)  # Git can add CRs as it checks out.
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(encoded(text))
    except OSError as error:
        if error.errno not in _NAME_ERRORS:
            raise
        return f"it cannot be written: {error.strerror}"
    return ""
