"""The two things that memory asks git: the current commit, and where files went."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from pathlib import Path

from edgar.base.git import ask_git

_CHANGES = ("--name-status", "-z", "--no-ext-diff", "--no-textconv", "--diff-filter=RC", "-C")
_MOST_COMMITS = 500


def head_commit(checkout: Path) -> str | None:
    return _commit(checkout, "HEAD")


class Renames:
    """What git shows of renames, committed or staged."""

    def __init__(self, checkout: Path) -> None:
        self.checkout = checkout
        self._since: dict[str | None, dict[str, set[str]]] = {}

    def of(self, path: str, commit: str | None) -> list[str]:
        """The files that `path` has become since `commit`. More than one is ambiguous."""
        if commit not in self._since:
            self._since[commit] = self._read(commit)
        moves = self._since[commit]
        seen, ahead = {path}, [path]
        while ahead:
            new = moves.get(ahead.pop(), set()) - seen
            seen |= new
            ahead.extend(new)
        return sorted(name for name in seen - {path} if os.path.isfile(self.checkout / name))

    def _read(self, commit: str | None) -> dict[str, set[str]]:
        moves: dict[str, set[str]] = defaultdict(set)
        if not head_commit(self.checkout):
            return moves
        span = "HEAD"
        if commit and re.fullmatch("[0-9a-f]{40,64}", commit) and _commit(self.checkout, commit):
            span = f"{commit}..HEAD"
        log = ("log", "--format=", "--no-show-signature", f"-{_MOST_COMMITS}", *_CHANGES, span)
        staged = ("diff", "--cached", *_CHANGES)
        for command in (log, staged):
            output = ask_git(self.checkout, *command, "--")
            fields = [field for field in output.split("\0") if field]
            for old, new in zip(fields[1::3], fields[2::3], strict=False):
                moves[old].add(new)
        return moves


def _commit(checkout: Path, name: str) -> str | None:
    """Return the hash of a commit, if the folder is a repository that has it."""
    if not os.path.lexists(checkout / ".git"):
        return None
    output = ask_git(checkout, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
    return output.strip() or None
