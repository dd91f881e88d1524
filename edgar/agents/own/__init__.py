"""edgar's own transcripts, and edgar-harness's, which have the same format."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from edgar.agents.agent import Agent, entries
from edgar.transcript.source import Source

FORMAT_VERSION = 1
ULID_DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
#: Where edgar-harness keeps sessions, inside each project.
HARNESS_FOLDER = Path(".edgar", "sessions")


class Edgar(Agent):
    name = "edgar"
    title = "edgar"

    def folders(self) -> list[Path]:
        """None are fixed: they are in edgar's home, and in each known project."""
        return []

    def find(self, folder: Path) -> Iterator[Source]:
        # edgar-harness's sessions move with their project, whatever folder they recorded.
        cwd = str(folder.parent.parent) if folder.parts[-2:] == HARNESS_FOLDER.parts else ""
        for entry in entries(folder):
            if entry.name.endswith(".jsonl"):
                yield from self.source(entry.path, entry.name[:-6], cwd=cwd)

    def side_files(self, source: Source) -> list[Path]:
        return [Path(source.path.removesuffix(".jsonl"))] if source.key.strip(".") else []
