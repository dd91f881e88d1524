"""Roo Code, an editor extension. It began as a fork of Cline's, and stores its tasks alike."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgar.agents.agent import Agent
from edgar.agents.built_in import BUILT_IN
from edgar.agents.cline.stores import TASK_RECORDS, task_paths, task_sources
from edgar.agents.storage import FolderOfFiles, LoneFile
from edgar.transcript.source import Source

if TYPE_CHECKING:
    from edgar.agents.connection import Connector
    from edgar.transcript.reader import Reader

_EXTENSION = "rooveterinaryinc.roo-cline"
_FILES = FolderOfFiles(f"{TASK_RECORDS}:from_roo_task", f"{TASK_RECORDS}:task_folder")


class Roo(Agent):
    description = BUILT_IN["roo"]
    suffixes = (".json",)
    document_storage = LoneFile(f"{TASK_RECORDS}:from_lone_task")

    def _extension_folders(self) -> list[Path]:
        return [Path(user, "globalStorage", _EXTENSION) for user in self.place.editor_folders]

    def folders(self) -> list[Path]:
        return [folder / "tasks" for folder in self._extension_folders()]

    def paths(self, folder: Path) -> Iterator[str]:
        return task_paths(folder, _EXTENSION)

    def sources(self, path: str) -> list[Source]:
        return task_sources(self, path, _FILES)

    def reader(self) -> type[Reader[Any]]:
        from edgar.agents.roo.read import RooReader

        return RooReader

    def connector(self, edgar_home: Path | None) -> Connector:
        from edgar.agents.roo.connect import RooConnector

        folders = [folder for folder in self._extension_folders() if folder.is_dir()]
        usual = Path(self.place.usual_editor_folder(), "globalStorage", _EXTENSION)
        return RooConnector(self.name, folders or [usual], edgar_home)


AGENT = Roo()
