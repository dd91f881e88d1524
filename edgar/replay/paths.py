"""Which paths a replay may write."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable


def is_in_project(path: str) -> bool:
    """Whether a path, made relative to the project, lies in it and in no `.git`."""
    if path.startswith("~/") or re.search(r"[\0-\x1f\\\ud800-\udfff]|^.:", path):
        return False
    return all(map(_is_plain_name, path.split("/")))


def _is_plain_name(name: str) -> bool:
    if os.name == "nt" and ":" in name:
        return False
    # macOS passes over invisible characters, and Windows over dots and spaces at the end.
    seen = "".join(letter for letter in name if unicodedata.category(letter) != "Cf")
    return seen.partition(":")[0].rstrip(". ").lower() not in ("", ".git", "git~1")


def is_under(path: str, other: str) -> bool:
    """Whether it is that file, or lies in that folder."""
    return path == other or path.startswith(f"{other}/")


def likely_root(paths: Iterable[str], tracked: Container[str]) -> str:
    """Where a stranger had the project: the folder under which most of the paths are known."""
    roots: Counter[str] = Counter()
    for path in set(paths):
        parts = path.split("/")[:64]
        roots.update(
            "/".join(parts[:n]) for n in range(1, len(parts)) if "/".join(parts[n:]) in tracked
        )
    return min(roots, key=lambda root: (-roots[root], len(root)), default="")
