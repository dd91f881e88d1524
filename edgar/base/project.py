"""Which project a folder belongs to, and when a stored project is the same one."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Protocol

from edgar.base import log
from edgar.base.git_config import GitConfig, read_git_config
from edgar.base.home import Home
from edgar.base.paths import path_key, real_path, with_parents
from edgar.base.remotes import plain_remote

__all__ = ["Project", "StoredProject", "birth_of", "find_project", "plain_remote", "same_project"]


class Project:
    """A git repository with all its worktrees, or else a plain folder."""

    def __init__(
        self, root: Path, checkout: Path, git_dir: Path | None = None, home: Home | None = None
    ) -> None:
        #: The main checkout. It is the git folder where that names no checkout, as when bare.
        self.root = root
        #: Where the working files are. In a worktree this differs from `root`.
        self.checkout = checkout
        #: The git folder that all worktrees share.
        self.git_dir = git_dir
        #: Where git's answers are cached.
        self.home = home
        #: A folder on the way up whose `.git` is no repository. Release 0.1.0 took it for the root.
        self.false_root: Path | None = None

    @cached_property
    def remote(self) -> str | None:
        """The origin, else the first remote, as `host/path` without credentials."""
        return self._absolute(self._config.remote)

    @cached_property
    def remotes(self) -> set[str]:
        """Both names of the remote: before and after git's `insteadOf` rules."""
        names = (self.remote, self._absolute(self._config.written_remote))
        return {name for name in names if name}

    @cached_property
    def born(self) -> str | None:
        """Tells this clone from a later one in the same folder."""
        return birth_of(self.git_dir) if self.git_dir else None

    @cached_property
    def _config(self) -> GitConfig:
        return read_git_config(self.git_dir, self.home) if self.git_dir else GitConfig()

    def _absolute(self, remote: str | None) -> str | None:
        if remote and remote.startswith("."):
            return os.path.normpath(self.root / remote)
        return remote


def find_project(folder: str | os.PathLike[str], home: Home | None = None) -> Project:
    """Find the project of a folder, which need not exist. Pass `home` to cache its remote."""
    start = real_path(folder)
    false_root = None
    for above in with_parents(start):
        if not os.path.lexists(os.path.join(above, ".git")):
            continue
        project = _repository_at(Path(above), home)
        if project:
            break
        false_root = false_root or Path(above)
    else:
        project = Project(Path(start), Path(start), None, home)
    project.false_root = false_root or project.false_root
    return project


def birth_of(git_dir: str | Path) -> str | None:
    """Return the time, in nanoseconds, of a file that git writes only when it makes a clone."""
    try:
        return str(os.stat(os.path.join(git_dir, "description")).st_mtime_ns)
    except OSError:
        return None


def _repository_at(checkout: Path, home: Home | None) -> Project | None:
    own_dir = _git_dir_of(checkout)
    common = _first_line(own_dir / "commondir")
    git_dir = Path(real_path(own_dir / common)) if common else own_dir
    # Sandboxes leave empty `.git` folders behind, which git itself passes over.
    if os.path.lexists(own_dir / "HEAD") and os.path.isdir(git_dir / "objects"):
        root = _main_checkout(git_dir, checkout, home) if common else checkout
        return Project(root, checkout, git_dir, home)
    if own_dir.parts[-3:-1] == (".git", "worktrees"):
        # The repository has moved or forgotten this worktree, whose `.git` still names it.
        main = own_dir.parents[2]
        has_repository = os.path.isdir(main / ".git" / "objects")
        orphan = Project(main, checkout, main / ".git" if has_repository else None, home)
        orphan.false_root = checkout
        return orphan
    return None


def _git_dir_of(checkout: Path) -> Path:
    """`.git` is the git folder itself, or a file that names it."""
    pointer = _first_line(checkout / ".git")
    if pointer.startswith("gitdir:"):
        return Path(real_path(checkout / pointer.removeprefix("gitdir:").strip()))
    return checkout / ".git"


def _main_checkout(git_dir: Path, worktree: Path, home: Home | None) -> Path:
    if git_dir.name == ".git":
        return git_dir.parent
    named = read_git_config(git_dir, home).worktree
    if named:
        return Path(real_path(git_dir / named))
    # A bare or separate git folder names no checkout, but one nearby may point to it.
    for folder in (git_dir.parent, *worktree.parents):
        if _git_dir_of(folder) == git_dir:
            return folder
    return git_dir


def _first_line(path: Path) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with path.open("rb") as file:
            return os.fsdecode(file.readline(8192)).strip()
    except (OSError, ValueError) as error:
        log.fault(f"Cannot read {path}", error)
        return ""


class StoredProject(Protocol):
    """What was noted about a project earlier. The fields are those of `Project`."""

    @property
    def root(self) -> str: ...
    @property
    def remote(self) -> str | None: ...
    @property
    def born(self) -> str | None: ...


def same_project(project: Project, stored: Mapping[int, StoredProject]) -> list[int]:
    """Return the keys of the stored projects that are this one. Facts and sessions both use it."""
    here = {key for key, other in stored.items() if _is_same_clone(project, other)}
    # A remote that this clone had earlier still leads to the other clones of that time.
    remotes = project.remotes | {stored[key].remote for key in here}
    return [
        key
        for key, other in stored.items()
        if key in here or (other.remote and other.remote in remotes)
    ]


def _is_same_clone(project: Project, other: StoredProject) -> bool:
    same_birth = (other.born or None) == project.born
    if path_key(other.root) != path_key(str(project.root)):
        return same_birth and _shares_git_dir(project, other.root)
    if same_birth or not other.remote:
        return True
    # The folder held a clone of some remote. Another repository there is not that clone.
    is_another_repository = project.remote or (project.born and other.born)
    return not is_another_repository


def _shares_git_dir(project: Project, root: str) -> bool:
    """With a separate git folder, the main checkout and the worktrees have different roots."""
    if project.git_dir is None or project.git_dir.name == ".git":
        return False
    return project.git_dir in (Path(root), _git_dir_of(Path(root)))
