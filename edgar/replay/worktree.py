"""Making a detached worktree, with no hook or filter run."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edgar.base import log
from edgar.base.errors import EdgarError
from edgar.base.git import GitError, git_bytes, run_git
from edgar.replay.repository import Repository

_PLAIN = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.sparseCheckout=false")
_CHOOSE_ANOTHER = "Name a new or empty folder."


def require_free(repository: Repository, folder: Path) -> None:
    """`folder` is a real path."""
    if folder.is_relative_to(repository.git_folder) or ".git" in map(str.lower, folder.parts):
        raise EdgarError(f"{folder} is inside git's own folder.", _CHOOSE_ANOTHER)
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise EdgarError(f"{folder} is in use.", _CHOOSE_ANOTHER)
    listed = run_git(repository.checkout, "worktree", "list", "--porcelain").split("\n")
    if f"worktree {folder.as_posix()}" in listed:
        remedy = "Name another folder, or run `git worktree prune`."
        raise EdgarError(f"{folder} is in use: git still lists a worktree there.", remedy)


@contextmanager
def new_worktree(repository: Repository, folder: Path, sha: str) -> Iterator[None]:
    """If the block fails, the worktree and any folder that was made for it are removed."""
    require_free(repository, folder)
    missing = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    is_added = False
    try:
        _make_folder(folder)
        adding = ("worktree", "add", "--quiet", "--detach", "--no-checkout", str(folder), sha)
        run_git(repository.checkout, *_PLAIN, *adding, offline=True)
        is_added = True
        filling = ("read-tree", "--reset", "-u", "--no-recurse-submodules", sha)
        run_git(folder, *_PLAIN, *_without_filters(folder), *filling, offline=True)
        yield
    except BaseException:
        _remove(repository, folder, is_added, missing)
        raise


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise EdgarError(f"{folder} cannot be made: {error.strerror}.", _CHOOSE_ANOTHER) from None


def filtered_files(folder: Path) -> list[str]:
    """The files that a checkout would have passed through a filter."""
    names = {name.removeprefix("filter.") for name in _filters(folder)}
    if not names:
        return []
    paths = git_bytes(folder, "ls-files", "-z", offline=True)
    answer = git_bytes(folder, "check-attr", "-z", "--stdin", "filter", offline=True, given=paths)
    fields = os.fsdecode(answer).split("\0")
    return [path for path, name in zip(fields[::3], fields[2::3], strict=False) if name in names]


def _filters(folder: Path) -> set[str]:
    keys = run_git(folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.").split("\0")
    return {key.rpartition(".")[0] for key in keys if key}


def _without_filters(folder: Path) -> list[str]:
    settings = []
    for name in _filters(folder):
        if "=" in name:
            raise GitError(f"git's setting `{name}` cannot be turned off.", "Rename that filter.")
        for setting in ("smudge=", "clean=", "process=", "required=false"):
            settings += ["-c", f"{name}.{setting}"]
    return settings


def _remove(repository: Repository, folder: Path, is_added: bool, missing: list[Path]) -> None:
    try:
        if is_added:
            removing = ("worktree", "remove", "--force", str(folder))
            run_git(repository.checkout, *_PLAIN, *removing, offline=True)
            folder.mkdir()
        for path in filter(os.path.isdir, missing):
            path.rmdir()
    except (OSError, GitError) as error:
        log.fault(f"The worktree {folder} cannot be removed", error)
