"""Qwen Code."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgar.agents.agent import Agent, is_uuid
from edgar.agents.built_in import BUILT_IN
from edgar.agents.finding import entries, read_settings, walk
from edgar.agents.hooks import HOOKS
from edgar.transcript.source import Source

if TYPE_CHECKING:
    from edgar.agents.connection import Connector
    from edgar.agents.own_memory import OwnMemory
    from edgar.agents.writing import Writer
    from edgar.transcript.reader import Reader


class Qwen(Agent):
    description = BUILT_IN["qwen"]
    version = 2
    hooks = HOOKS[description.name]

    def home(self) -> Path:
        """The folder of its settings."""
        return self.folder_from("QWEN_HOME")

    def runtime_folder(self) -> Path:
        """The folder to which it writes new sessions."""
        if self.place.variables.get("QWEN_RUNTIME_DIR"):
            return self.folder_from("QWEN_RUNTIME_DIR")
        advanced = read_settings(self.home() / "settings.json").get("advanced")
        named = advanced.get("runtimeOutputDir") if isinstance(advanced, dict) else None
        if isinstance(named, str) and named.startswith(("~/", "~\\")):
            return Path(self.place.home, named[2:])
        # A relative one lies in each project, where edgar does not look.
        return Path(named) if isinstance(named, str) and os.path.isabs(named) else self.home()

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
        own = [path, *(Path(e.path) for e in beside if e.name.startswith(f"{path.stem}."))]
        for chats in path.parents[:2]:
            if chats.name == "chats" and is_uuid(path.stem):
                own.append(chats.with_name("subagents") / path.stem)
        return own

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        is_archived = Path(path).parent.name == "archive"
        can_open = is_uuid(session_id) and not is_archived
        return [self.program, "--resume", session_id] if can_open else None

    def prompt_arguments(self, prompt: str) -> list[str]:
        return ["--prompt-interactive", prompt]

    def writer(self) -> Writer:
        from edgar.agents.qwen.write import QwenWriter

        return QwenWriter(self.home(), self.runtime_folder())

    def connector(self, edgar_home: Path | None) -> Connector:
        from edgar.agents.qwen.connect import QwenConnector

        return QwenConnector(self.name, self.home(), edgar_home, self.runtime_folder())

    def loaded_files(self, folder: Path, checkout: Path) -> Container[str]:
        from edgar.agents.instructions import real_paths

        return real_paths([self.home() / "QWEN.md", checkout / "AGENTS.md"])

    def own_memory(self, checkout: Path) -> OwnMemory:
        from edgar.agents.own_memory import OwnMemory

        return OwnMemory(global_instructions=[self.home() / "QWEN.md"])

    def reader(self) -> type[Reader[Any]]:
        from edgar.agents.qwen.read import QwenReader

        return QwenReader


AGENT = Qwen()
