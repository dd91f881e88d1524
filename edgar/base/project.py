"""Which project a folder belongs to. Reads git's files, so that git need not be installed."""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path


class Project:
    """A git root (the main checkout, for a worktree), else a plain folder."""

    def __init__(self, root: Path, checkout: Path, git_dir: Path | None = None) -> None:
        self.root = root
        #: Where the working files are: the worktree itself, where `root` is its main checkout.
        self.checkout = checkout
        self.git_dir = git_dir

    @cached_property
    def remote(self) -> str | None:
        """The origin, else the first remote, as `host/path` without credentials."""
        if self.git_dir is None:
            return None
        urls: dict[str, str] = {}
        name = None
        for line in _read(self.git_dir / "config").splitlines():
            line = line.strip()
            key, _, value = line.partition("=")
            if line.startswith("["):
                name = line.split('"')[1] if line.startswith('[remote "') else None
            elif name and key.strip().lower() == "url":
                urls.setdefault(name, value.strip().strip('"'))
        url = urls.get("origin") or next(iter(urls.values()), None)
        if url and url.startswith("."):
            url = os.path.normpath(self.root / url)
        return plain_remote(url) if url else None


def find_project(folder: str | os.PathLike[str]) -> Project:
    start = Path(os.path.realpath(folder))
    for checkout in (start, *start.parents):
        marker = checkout / ".git"
        if os.path.isdir(marker):
            return Project(checkout, checkout, marker)
        if (pointer := _read(marker)).startswith("gitdir:"):
            git_dir = checkout / pointer.removeprefix("gitdir:").strip()
            common = _read(git_dir / "commondir").strip()
            if not common:  # A submodule is a project of its own.
                return Project(checkout, checkout, git_dir)
            git_dir = Path(os.path.realpath(git_dir / common))
            return Project(git_dir.parent if git_dir.name == ".git" else git_dir, checkout, git_dir)
    return Project(start, start)


def plain_remote(url: str) -> str:
    """Make the SSH and HTTPS addresses of one repository equal."""
    if address := re.match(r"\w+://(?:[^/]*@)?([^/:]*)(?::\d+)?(.*)", url) or re.match(
        r"(?:[^/@]*@)?([^/:]{2,}):(.*)", url
    ):
        url = f"{address[1].lower()}/{address[2].lstrip('/')}"
    return url.rstrip("/").removesuffix(".git")


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace") if path.is_file() else ""
    except OSError:
        return ""
