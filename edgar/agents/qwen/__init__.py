"""Qwen Code."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgar.agents.agent import Agent, is_uuid
from edgar.agents.built_in import BUILT_IN
from edgar.agents.finding import entries, walk
from edgar.transcript.source import Source

if TYPE_CHECKING:
    from edgar.transcript.reader import Reader


class Qwen(Agent):
    description = BUILT_IN["qwen"]

    def home(self) -> Path:
        """The folder of its settings."""
        return self.folder_from("QWEN_HOME")

    def runtime_folder(self) -> Path:
        """The folder to which it writes new sessions."""
        is_moved = self.place.variables.get("QWEN_RUNTIME_DIR")
        return self.folder_from("QWEN_RUNTIME_DIR") if is_moved else self.home()

    def folders(self) -> list[Path]:
        return list(dict.fromkeys([self.runtime_folder() / "projects", self.home() / "projects"]))

    def paths(self, folder: Path) -> Iterator[str]:
        for project in entries(folder):
            # Archived chats lie one folder down, and so do each session's subagents.
            for entry in walk(os.path.join(project.path, "chats"), 1):
                # Other logs lie beside a chat, with names such as `ID.ledger.jsonl`.
                if entry.name.partition(".")[2] == "jsonl":
                    yield entry.path
            for entry in walk(os.path.join(project.path, "subagents"), 1):
                if entry.name.startswith("agent-") and entry.name.endswith(".jsonl"):
                    yield entry.path

    def sources(self, path: str) -> list[Source]:
        stem = os.path.basename(path).removesuffix(".jsonl")
        return self.file_source(path, stem.removeprefix("agent-"))

    def own_paths(self, source: Source) -> list[Path]:
        path = Path(source.path)
        beside = (entry for entry in entries(path.parent) if entry.name != path.name)
        return [path, *(Path(e.path) for e in beside if e.name.startswith(f"{path.stem}."))]

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        is_archived = Path(path).parent.name == "archive"
        can_open = is_uuid(session_id) and not is_archived
        return [self.program, "--resume", session_id] if can_open else None

    def reader(self) -> type[Reader[Any]]:
        from edgar.agents.qwen.read import QwenReader

        return QwenReader


AGENT = Qwen()
