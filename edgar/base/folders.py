"""Private folders. The log needs them too, so this module imports nothing of edgar's."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path


def make_folder(folder: Path) -> Path:
    """Create a folder, and those above it, for this user alone."""
    make_private(os.fspath(folder))
    return folder


def make_private(folder: str) -> None:
    """The same, for a hook, which has no time to import pathlib."""
    if folder and not os.path.isdir(folder):
        if os.path.dirname(folder) != folder:
            make_private(os.path.dirname(folder))
        os.makedirs(folder, mode=0o700, exist_ok=True)


def open_private(name: str, flags: int) -> int:
    """An `opener` for `open`: a new file is for this user alone."""
    return os.open(name, flags, 0o600)
