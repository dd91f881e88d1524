"""The instruction files that Pi reads by itself."""

from __future__ import annotations

from pathlib import Path

from edgar.agents.instructions import down_to, files_in, real_paths

#: In each folder, it reads the first of these that is there.
NAMES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")


def loaded_files(home: Path, folder: Path, checkout: Path) -> set[str]:
    # From a worktree, it passes over the file of a main checkout that lies above.
    top = checkout if (checkout / ".git").is_file() else None
    folders = [home, *down_to(folder, top)]
    return real_paths(file for other in folders for file in files_in(other, NAMES)[:1])
