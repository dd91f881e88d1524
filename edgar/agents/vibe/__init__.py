"""Mistral Vibe. Each session is a folder: of hashed chunks since version 3, of lines before."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgar.agents.agent import Agent
from edgar.agents.built_in import BUILT_IN
from edgar.agents.finding import entries, find_in_head
from edgar.agents.storage import FolderOfFiles, LoneFile
from edgar.base import log
from edgar.transcript.source import Revision, Source, file_revision

if TYPE_CHECKING:
    from edgar.agents.connection import Connector
    from edgar.transcript.reader import Reader

_RECORDS = "edgar.agents.vibe.records"
_VERSION_3 = FolderOfFiles(f"{_RECORDS}:from_version_3", f"{_RECORDS}:session_paths")
_VERSION_2 = FolderOfFiles(f"{_RECORDS}:from_version_2", f"{_RECORDS}:session_paths")
_SESSION_ID = rb'"session_id"\s*:\s*"([^"]+)"'


class Vibe(Agent):
    description = BUILT_IN["vibe"]
    suffixes = (".json", ".jsonl")
    document_storage = LoneFile(f"{_RECORDS}:from_given_file")

    def home(self) -> Path:
        return self.folder_from("VIBE_HOME")

    def folders(self) -> list[Path]:
        return list(dict.fromkeys([*self._moved_folder(), self.home() / "logs" / "session"]))

    def _moved_folder(self) -> list[Path]:
        config = self.home() / "config.toml"
        if not find_in_head(str(config), rb"(save_dir)", 2**20):
            return []
        import tomllib

        try:
            named = tomllib.loads(config.read_text("utf-8-sig"))["session_logging"]["save_dir"]
        except (ValueError, LookupError, TypeError) as error:
            log.fault(f"{config} names no usable folder of sessions", str(error))
            return []
        path = Path(self.place.expanded(str(named)))
        # In another home, a full path is one of the machine that the home came from.
        is_here = self.place.variables or path.is_relative_to(self.place.home)
        return [path] if path.is_absolute() and is_here else []

    def paths(self, folder: Path) -> Iterator[str]:
        yield from (os.path.join(e.path, "CURRENT") for e in entries(folder / "unified"))
        for session in entries(folder):
            if session.name != "unified":
                below = (session, *entries(os.path.join(session.path, "agents")))
                yield from (os.path.join(each.path, "messages.jsonl") for each in below)

    def sources(self, path: str) -> list[Source]:
        folder = os.path.dirname(path)
        meta, own = os.path.join(folder, "meta.json"), file_revision(path)
        if own is None:
            return []
        journals = [entry.path for entry in entries(os.path.join(folder, "journal"))]
        parts = [own, *filter(None, map(file_revision, [meta, *journals]))]
        modified, size = max(p.modified_ns for p in parts), sum(p.size for p in parts)
        revision, name = Revision(modified, size, own.detail), os.path.basename(folder)
        if path.endswith("CURRENT"):
            return [Source(self.name, name, name, path, revision, _VERSION_3)]
        session_id = find_in_head(meta, _SESSION_ID, 4096) or name
        source = Source(self.name, session_id, session_id, path, revision, _VERSION_2)
        above = Path(folder).parent
        if above.name == "agents":
            caller = find_in_head(str(above.with_name("meta.json")), _SESSION_ID, 4096)
            source = source._replace(caller=caller or above.parent.name)
        return [source]

    def rank(self, source: Source) -> tuple[Any, ...]:
        """Version 3 copies an older session when it resumes it."""
        return source.path.endswith("CURRENT"), source.revision.modified_ns

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        plain = re.fullmatch(r"(?a)\w[\w-]*", session_id)
        return [self.program, "--resume", session_id] if plain else None

    def reader(self) -> type[Reader[Any]]:
        from edgar.agents.vibe.read import VibeReader

        return VibeReader

    def connector(self, edgar_home: Path | None) -> Connector:
        from edgar.agents.vibe.connect import VibeConnector

        return VibeConnector(self.name, self.home(), edgar_home)


AGENT = Vibe()
