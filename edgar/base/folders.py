"""Private folders. The log needs them too, so this module imports nothing of edgar's."""

from pathlib import Path


def make_folder(folder: Path) -> Path:
    """Create a folder, and those above it, for this user alone."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder
