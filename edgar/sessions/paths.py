"""Showing a recorded path as a person would write it in the project."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable


class ProjectPaths:
    """The paths may have been recorded on another system, so none is looked up on this one."""

    def __init__(self, folder: str, checkouts: Iterable[str]) -> None:
        """`folder` is the session's own. `checkouts` are where the project was, or is."""
        self._folder = _normal(folder)
        roots = {_normal(checkout).rstrip("/") + "/" for checkout in checkouts if checkout}
        # A worktree can lie inside its main checkout.
        self._roots = sorted(roots, key=len, reverse=True)

    def relative(self, recorded: str) -> str:
        """Relative to the project if it lies in it, else whole."""
        path = _normal(recorded)
        if not (path.startswith(("/", "~/")) or path[1:3] == ":/"):
            path = posixpath.normpath(posixpath.join(self._folder, path))
        root = next((root for root in self._roots if path.startswith(root)), "")
        return path.removeprefix(root)


def _normal(path: str) -> str:
    path = path.replace("\\", "/").removeprefix("//?/")
    if path[1:3] == ":/":
        path = path[0].upper() + path[1:]
    return posixpath.normpath(path) if path else ""
