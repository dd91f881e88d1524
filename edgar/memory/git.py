"""The two things that memory asks git: the current commit, and where files went."""

from __future__ import annotations

import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

# No locks, no index refresh and no program that the repository's settings name.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "diff.autoRefreshIndex=false")
_CHANGES = ("--name-status", "-z", "--no-ext-diff", "--no-textconv", "--diff-filter=RC", "-C")
_RENAMES_READ = 500


def head_commit(checkout: Path) -> str | None:
    return _ask(checkout, "rev-parse", "--verify", "--quiet", "HEAD").strip() or None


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
        span = "HEAD"
        well_formed = re.fullmatch("[0-9a-f]{40,64}", commit or "")
        if well_formed and _ask(self.checkout, "cat-file", "-t", well_formed[0]):
            span = f"{commit}..HEAD"
        log = ("log", "--format=", "--no-show-signature", f"-{_RENAMES_READ}", *_CHANGES, span)
        staged = ("diff", "--cached", *_CHANGES)
        moves: dict[str, set[str]] = defaultdict(set)
        for question in (log, staged):
            fields = [field for field in _ask(self.checkout, *question, "--").split("\0") if field]
            for old, new in zip(fields[1::3], fields[2::3], strict=False):
                moves[old].add(new)
        return moves


def _ask(checkout: Path, *arguments: str) -> str:
    """Git's answer, or nothing where there is no git or no repository."""
    try:
        answer = subprocess.run(
            [*_GIT, "-C", str(checkout), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={**os.environ, "GIT_OPTIONAL_LOCKS": "0"},
            timeout=60,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if answer.returncode else answer.stdout.decode("utf-8", "replace")
