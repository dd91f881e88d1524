"""Claude Code."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from edgar.agents.agent import Agent, entries, folder_from, is_folder, read_settings, walk
from edgar.transcript.source import Source

if TYPE_CHECKING:
    from edgar.agents.own_memory import OwnMemory
    from edgar.agents.print_mode import PrintMode


def claude_home() -> Path:
    return folder_from("CLAUDE_CONFIG_DIR", "~/.claude")


class Claude(Agent):
    name = "claude"
    title = "Claude Code"

    def folders(self) -> list[Path]:
        return [claude_home() / "projects"]

    def print_mode(self) -> PrintMode:
        from edgar.agents.claude.print_mode import PRINT_MODE

        return PRINT_MODE

    def own_memory(self) -> OwnMemory:
        from edgar.agents.claude.memory import own_memory

        return own_memory(claude_home())

    def find(self, folder: Path) -> Iterator[Source]:
        for project in entries(folder):
            for entry in entries(project.path):
                if entry.name.endswith(".jsonl"):
                    yield from self.source(entry.path, _key(entry.name))
                elif is_folder(entry):
                    for child in walk(os.path.join(entry.path, "subagents"), 2):
                        if child.name.startswith("agent-") and child.name.endswith(".jsonl"):
                            yield from self.source(child.path, _key(child.name))

    def side_files(self, source: Source) -> list[Path]:
        stem = source.path.removesuffix(".jsonl")
        return [Path(stem), Path(f"{stem}.meta.json")] if source.key.strip(".") else []

    def retention_days(self) -> float | None:
        days = read_settings(claude_home() / "settings.json").get("cleanupPeriodDays")
        return days if isinstance(days, int | float) else 30


def _key(file_name: str) -> str:
    return file_name[:-6].removeprefix("agent-")
