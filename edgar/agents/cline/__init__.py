"""Cline. Its command line stores sessions, and its editor extension used to store tasks."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgar.agents.agent import Agent
from edgar.agents.built_in import BUILT_IN
from edgar.agents.cline.stores import (
    MESSAGES,
    SESSION_FILES,
    TASK_FILES,
    task_paths,
    task_sources,
    with_side_files,
)
from edgar.agents.finding import find_in_head, walk
from edgar.agents.hooks import HOOKS
from edgar.agents.storage import LoneFile
from edgar.base.errors import EdgarError
from edgar.transcript.source import Source

if TYPE_CHECKING:
    from edgar.agents.connection import Connector
    from edgar.agents.own_memory import OwnMemory
    from edgar.agents.writing import Writer
    from edgar.transcript.reader import Reader

_EXTENSION = "saoudrizwan.claude-dev"
_SESSION_ID = rb'"sessionId"\s*:\s*"([^"]+)"'


class Cline(Agent):
    description = BUILT_IN["cline"]
    hooks = HOOKS[description.name]
    suffixes = (".json",)
    document_storage = LoneFile("edgar.agents.cline.records:from_lone_file")

    def data_folder(self) -> Path:
        if self.place.variables.get("CLINE_DATA_DIR"):
            return self.folder_from("CLINE_DATA_DIR")
        return self.folder_from("CLINE_DIR") / "data"

    def sessions_folder(self) -> Path:
        if self.place.variables.get("CLINE_SESSION_DATA_DIR"):
            return self.folder_from("CLINE_SESSION_DATA_DIR")
        return self.data_folder() / "sessions"

    def extension_folders(self) -> list[Path]:
        return [Path(user, "globalStorage", _EXTENSION) for user in self.place.editor_folders]

    def folders(self) -> list[Path]:
        tasks = [folder / "tasks" for folder in (self.data_folder(), *self.extension_folders())]
        return [self.sessions_folder(), *tasks]

    def paths(self, folder: Path) -> Iterator[str]:
        """A folder under `[roots]` may be of either kind."""
        holds_sessions = folder == self.sessions_folder()
        if not holds_sessions:
            yield from task_paths(folder, _EXTENSION)
        if holds_sessions or folder.name != "tasks":
            yield from (entry.path for entry in walk(folder, 1) if entry.name.endswith(MESSAGES))

    def sources(self, path: str) -> list[Source]:
        if not path.endswith(MESSAGES):
            return task_sources(self, path, TASK_FILES)
        stem = path.removesuffix(MESSAGES)
        folder, name = os.path.split(stem)
        lead = os.path.basename(folder)
        if name == lead:
            found = self.file_source(path, name, storage=SESSION_FILES)
            return [with_side_files(s, f"{stem}.json", f"{stem}.compaction.json") for s in found]
        # A subagent's file lies in the folder of the session that it works for.
        session_id = find_in_head(path, _SESSION_ID, 1024) if os.path.isfile(path) else ""
        found = self.file_source(path, session_id or f"{lead}__{name}", storage=SESSION_FILES)
        return [source._replace(caller=lead) for source in found]

    def rank(self, source: Source) -> tuple[Any, ...]:
        """A task that is opened again becomes a session, and its old files stay."""
        return source.path.endswith(MESSAGES), *super().rank(source)

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        """A task opens only in the editor, and a subagent not at all."""
        has_manifest = os.path.basename(path) == f"{Path(path).parent.name}{MESSAGES}"
        is_plain = re.fullmatch(r"(?a)\w[\w-]*", session_id)
        return [self.program, "--id", session_id] if has_manifest and is_plain else None

    def prompt_arguments(self, prompt: str) -> list[str]:
        raise EdgarError(
            "Cline takes no first prompt when it reopens a session.",
            "Resume at the turn before and type the prompt there, or choose another agent.",
        )

    def connector(self, edgar_home: Path | None) -> Connector:
        from edgar.agents.cline.connect import ClineConnector

        return ClineConnector(
            self.name, self.folder_from("CLINE_DIR"), edgar_home, self.data_folder()
        )

    def _rules(self) -> list[Path]:
        return sorted(self.folder_from("CLINE_DIR").glob("rules/*.md"))

    def loaded_files(self, folder: Path, checkout: Path) -> Container[str]:
        from edgar.agents.instructions import real_paths

        return real_paths([*self._rules(), checkout / "AGENTS.md"])

    def own_memory(self, checkout: Path) -> OwnMemory:
        from edgar.agents.own_memory import OwnMemory

        return OwnMemory(global_instructions=self._rules())

    def reader(self) -> type[Reader[Any]]:
        from edgar.agents.cline.read import ClineReader

        return ClineReader

    def writer(self) -> Writer:
        from edgar.agents.cline.write import ClineWriter

        return ClineWriter(self.data_folder(), self.sessions_folder())


AGENT = Cline()
