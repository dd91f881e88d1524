"""Pi."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from edgar.agents.agent import Agent, folder_from, read_settings, walk
from edgar.transcript.source import Source

if TYPE_CHECKING:
    from edgar.agents.print_mode import PrintMode


def pi_home() -> Path:
    return folder_from("PI_CODING_AGENT_DIR", "~/.pi/agent")


def moved_sessions_folder() -> Path | None:
    """The one folder for all projects' sessions, if the person has named one."""
    moved = os.environ.get("PI_CODING_AGENT_SESSION_DIR")
    moved = moved or read_settings(pi_home() / "settings.json").get("sessionDir")
    return (
        Path(os.path.abspath(os.path.expanduser(moved))) if moved and type(moved) is str else None
    )


def id_in(file_name: str) -> str:
    """File names are `<time>_<id>.jsonl`."""
    stem = file_name.removesuffix(".jsonl")
    return stem.partition("_")[2] or stem


class Pi(Agent):
    name = "pi"
    title = "Pi"

    def folders(self) -> list[Path]:
        return list(dict.fromkeys(filter(None, (moved_sessions_folder(), pi_home() / "sessions"))))

    def print_mode(self) -> PrintMode:
        from edgar.agents.pi.print_mode import PRINT_MODE

        return PRINT_MODE

    def find(self, folder: Path) -> Iterator[Source]:
        taken = set()
        for entry in sorted(walk(folder, 1), key=lambda entry: entry.name):
            if entry.name.endswith(".jsonl"):
                key, session_id = entry.name[:-6], id_in(entry.name)
                # People can choose an id, and use it again in another project.
                yield from self.source(entry.path, key, key if session_id in taken else session_id)
                taken.add(session_id)
