"""What a replay asks git. Only stored objects are read, so no program of the repository runs."""

from __future__ import annotations

import hashlib
import os
import posixpath
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from edgar.base.git import git_bytes

_MOST_COMMITS = 200_000
_MOST_LINKS = 40
_LINK_MODE = "120000"
#: The other entries of a reflog, a merge's commit among them, can change the working files.
_PLAIN_COMMITS = ("commit:", "commit (amend)", "commit (initial)")


class GitCommit(NamedTuple):
    sha: str
    parents: list[str]
    #: A rebase keeps the first of these times, and sets the second.
    authored: int
    committed: int
    subject: str


class HeadMove(NamedTuple):
    """An entry of the checkout's reflog."""

    sha: str
    time: int
    is_commit: bool


class Stored(NamedTuple):
    """A file in a commit."""

    blob: str
    is_link: bool


def decoded(data: bytes) -> str:
    """A file's bytes as text that `encoded` turns back, whatever they are."""
    return data.decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # Half an emoji in a transcript. The agents write U+FFFD for it.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


class Repository:
    def __init__(self, checkout: Path) -> None:
        self.checkout = checkout
        self.tree = cache(self._tree)
        self._blob = cache(lambda blob: self._git("cat-file", "blob", blob))

    def _git(self, *arguments: str, lines: Sequence[str] = ()) -> str:
        given = encoded("".join(f"{line}\n" for line in lines))
        return decoded(git_bytes(self.checkout, *arguments, offline=True, given=given))

    @cached_property
    def head(self) -> str:
        """Empty if the checkout's branch has no commit yet."""
        return self._git("rev-parse", "--verify", "--quiet", "HEAD").strip()

    @cached_property
    def commits(self) -> list[GitCommit]:
        """Those of every branch and tag, the latest first."""
        tips = ["--branches", "--remotes", "--tags", *filter(None, [self.head])]
        return self._listed(f"-{_MOST_COMMITS}", *tips)

    def _listed(self, *arguments: str) -> list[GitCommit]:
        layout = "--format=%H%x00%P%x00%at%x00%ct%x00%s"
        lines = self._git("rev-list", "--encoding=UTF-8", layout, *arguments, "--").split("\n")
        rows = (line.split("\0", 4) for line in lines if "\0" in line)
        return [
            GitCommit(sha, parents.split(), int(authored or 0), int(committed or 0), subject)
            for sha, parents, authored, committed, subject in rows
        ]

    def commit(self, sha: str) -> GitCommit | None:
        """By a hash from a transcript, which may be short. No branch need still hold it."""
        if not 7 <= len(sha) <= 64 or sha.strip("0123456789abcdef"):
            return None
        (found,) = self.object_ids([f"{sha}^{{commit}}"])
        return next(iter(self._listed("-1", found)), None) if found else None

    def object_ids(self, names: Sequence[str]) -> list[str]:
        """Empty for a name that stands for nothing. No name may hold a line break."""
        lines = self._git("cat-file", "--batch-check=%(objectname)", lines=names).splitlines()
        return ["" if " " in line else line for line in lines]

    def on_branch(self, branch: str) -> set[str]:
        """The commits of a branch, here or on a remote."""
        tips = []
        refs = self._git("for-each-ref", "--format=%(objectname) %(refname)")
        for sha, _, name in (line.partition(" ") for line in refs.split("\n")):
            is_remote = name.startswith("refs/remotes/") and name.split("/", 3)[-1] == branch
            if is_remote or name == f"refs/heads/{branch}":
                tips.append(sha)
        return self.ancestors(tips)

    def ancestors(self, tips: Sequence[str]) -> set[str]:
        return set(self._git("rev-list", f"-{_MOST_COMMITS}", "--stdin", lines=tips).split())

    def head_moves(self) -> list[HeadMove]:
        """The earliest first."""
        if not self.head:
            return []
        options = ("-g", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
        moves = []
        for line in filter(None, self._git("log", *options, "HEAD", "--").split("\n")):
            sha, selector, action = line.split(" ", 2)
            time = int(selector.partition("{")[2].rstrip("}"))
            moves.append(HeadMove(sha, time, action.startswith(_PLAIN_COMMITS)))
        return moves[::-1]

    def _tree(self, sha: str) -> dict[str, Stored]:
        """By path."""
        files = {}
        for entry in filter(None, self._git("ls-tree", "-r", "-z", "--full-tree", sha).split("\0")):
            about, _, path = entry.partition("\t")
            mode, kind, blob = about.split()
            if kind == "blob":
                files[path] = Stored(blob, mode == _LINK_MODE)
        return files

    def text(self, sha: str, path: str) -> str | None:
        """None if that commit has no such file."""
        stored = self.tree(sha).get(path)
        return self._blob(stored.blob) if stored else None

    def follow_links(self, sha: str, path: str) -> str:
        """Where a path leads by the links in a commit. That may be outside the project."""
        tree = self.tree(sha)
        for _ in range(_MOST_LINKS):
            names = path.split("/")
            starts = ("/".join(names[:end]) for end in range(1, min(len(names), 64) + 1))
            link = next((start for start in starts if start in tree and tree[start].is_link), None)
            if link is None:
                break
            target = posixpath.join(posixpath.dirname(link), self._blob(tree[link].blob))
            path = posixpath.normpath(target + path.removeprefix(link))
        return path

    def changed_paths(self, sha: str) -> list[str]:
        """A merge has none."""
        options = ("-r", "-z", "--root", "--no-renames", "--name-only", "--no-commit-id")
        return list(filter(None, self._git("diff-tree", *options, sha).split("\0")))

    def blob_id(self, text: str) -> str:
        """The id that git would give a file with this text."""
        data = encoded(text)
        return hashlib.new(self._hash_name, b"blob %d\0%b" % (len(data), data)).hexdigest()

    @cached_property
    def _hash_name(self) -> str:
        return self._git("rev-parse", "--show-object-format").strip()

    @cached_property
    def git_folder(self) -> Path:
        common = self._git("rev-parse", "--git-common-dir").removesuffix("\n")
        return Path(os.path.realpath(self.checkout / common))
