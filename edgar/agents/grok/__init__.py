"""Grok Build. A session is a folder, and so is each subagent's."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgar.agents.agent import Agent, is_uuid
from edgar.agents.built_in import BUILT_IN
from edgar.agents.finding import entries, read_settings, text_in
from edgar.agents.grok.layout import SUMMARY, UPDATES, is_subagent, own_folder
from edgar.agents.hooks import HOOKS
from edgar.transcript.source import Source

if TYPE_CHECKING:
    from edgar.agents.connection import Connector
    from edgar.agents.own_memory import OwnMemory
    from edgar.agents.writing import Writer
    from edgar.transcript.reader import Reader


class Grok(Agent):
    description = BUILT_IN["grok"]
    hooks = HOOKS[description.name]
    suffixes = (".jsonl", ".json")
    tells_servers_the_session = True

    #: Of the sessions that were last listed. They are looked up when the first subagent is found.
    _callers: dict[str, str] | None = None

    def home(self) -> Path:
        return self.folder_from("GROK_HOME")

    def folders(self) -> list[Path]:
        return [self.home() / "sessions"]

    def paths(self, folder: Path) -> Iterator[str]:
        self._callers = None
        return (os.path.join(session.path, UPDATES) for session in _sessions_in(folder))

    def sources(self, path: str) -> list[Source]:
        folder = Path(path).parent
        return [self._described(source, folder) for source in self.file_source(path, folder.name)]

    def _described(self, source: Source, folder: Path) -> Source:
        about = read_settings(folder / SUMMARY)
        title = text_in(about, "generated_title") or text_in(about, "session_summary")
        source = source._replace(title=title, cwd=text_in(about, "info", "cwd") or _cwd(folder))
        parent = text_in(about, "parent_session_id")
        if not is_subagent(about):
            return source._replace(parent=parent)
        callers = self._callers
        if callers is None:
            callers = self._callers = _callers_in(folder.parent.parent)
        return source._replace(caller=callers.get(source.id, parent))

    def own_paths(self, source: Source) -> list[Path]:
        return [own_folder(source) or Path(source.path)]

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        # Anything else would be looked up among the titles.
        return [self.program, "--resume", session_id] if is_uuid(session_id) else None

    def writer(self) -> Writer:
        from edgar.agents.grok.write import GrokWriter

        return GrokWriter(self.home(), self.place.variables)

    def connector(self, edgar_home: Path | None) -> Connector:
        from edgar.agents.grok.connect import GrokConnector

        return GrokConnector(self.name, self.home(), edgar_home)

    def loaded_files(self, folder: Path, checkout: Path) -> Container[str]:
        from edgar.agents.instructions import real_paths

        # It reads a project's file only if the folder is trusted, so that one does not count.
        return real_paths([self.home() / "AGENTS.md"])

    def own_memory(self, checkout: Path) -> OwnMemory:
        from edgar.agents.own_memory import OwnMemory

        return OwnMemory(global_instructions=[self.home() / "AGENTS.md"])

    def reader(self) -> type[Reader[Any]]:
        from edgar.agents.grok.read import GrokReader

        return GrokReader


def _sessions_in(folder: Path) -> Iterator[os.DirEntry[str]]:
    for project in entries(folder):
        yield from (entry for entry in entries(project.path) if entry.name[0] != ".")


def _callers_in(folder: Path) -> dict[str, str]:
    """A subagent does not name its caller, whose project may even be another."""
    return {
        subagent.name: session.name
        for session in _sessions_in(folder)
        for subagent in entries(os.path.join(session.path, "subagents"))
    }


def _cwd(session: Path) -> str:
    """For a session whose summary is missing or damaged."""
    from urllib.parse import unquote

    return unquote(session.parent.name) if "%" in session.parent.name else ""


AGENT = Grok()
