"""Kimi Code. A session is a folder, with a transcript for the main agent and for each subagent."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgar.agents.agent import Agent
from edgar.agents.built_in import BUILT_IN
from edgar.agents.finding import entries, find_in_head, read_settings, read_toml, text_in
from edgar.agents.hooks import HOOKS
from edgar.base.errors import EdgarError, Remedy
from edgar.transcript.source import Source

if TYPE_CHECKING:
    from edgar.agents.connection import Connector
    from edgar.agents.own_memory import OwnMemory
    from edgar.agents.writing import Writer
    from edgar.transcript.reader import Reader

MAIN = "main"
WIRE = "wire.jsonl"
STATE = "state.json"
_MOST_SEARCHED_BYTES = 2**26


class Kimi(Agent):
    description = BUILT_IN["kimi"]
    hooks = HOOKS[description.name]
    suffixes = (".jsonl", ".json")

    def home(self) -> Path:
        return self.folder_from("KIMI_CODE_HOME")

    def folders(self) -> list[Path]:
        return [self.home() / "sessions"]

    def paths(self, folder: Path) -> Iterator[str]:
        for project in entries(folder):
            yield from (entry.path for entry in entries(project.path) if entry.name[0] != ".")

    def sources(self, path: str) -> list[Source]:
        session_id, state = os.path.basename(path), read_settings(Path(path, STATE))
        cwd = text_in(state, "cwd") or text_in(state, "workDir")
        found = []
        for agent in entries(os.path.join(path, "agents")):
            wire = os.path.join(agent.path, WIRE)
            for source in self.file_source(wire, _id_of(session_id, agent.name)):
                if agent.name == MAIN:
                    title, parent = text_in(state, "title"), text_in(state, "forkedFrom")
                    found.append(source._replace(cwd=cwd, title=title, parent=parent))
                else:
                    caller = text_in(state, "agents", agent.name, "parentAgentId") or MAIN
                    found.append(source._replace(cwd=cwd, caller=_id_of(session_id, caller)))
        return found

    def own_paths(self, source: Source) -> list[Path]:
        path = Path(source.path)
        session_id, _, agent = source.id.partition("/")
        if path.parts[-4:] != (session_id, "agents", agent or MAIN, WIRE):
            return [path]
        return [path.parent if agent else path.parents[2]]

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        if not re.fullmatch(r"(?a)\w[\w-]*", session_id):
            return None
        command = [self.program, "--session", session_id]
        model = text_in(read_toml(self.home() / "config.toml"), "default_model")
        # A session that edgar wrote has no model yet, and only the screen gives it one unasked.
        return [*command, f"--model={model}"] if model and not _has_model(path) else command

    def prompt_arguments(self, prompt: str) -> list[str]:
        # Its `--prompt` would leave the screen, and approve every tool call.
        cause = f"{self.title} cannot be started with a prompt, so it cannot retry a turn."
        raise EdgarError(cause, Remedy.CHOOSE_AGENT)

    def writer(self) -> Writer:
        from edgar.agents.kimi.write import KimiWriter

        return KimiWriter(self.home())

    def connector(self, edgar_home: Path | None) -> Connector:
        from edgar.agents.kimi.connect import KimiConnector

        return KimiConnector(self.name, self.home(), edgar_home)

    def loaded_files(self, folder: Path, checkout: Path) -> Container[str]:
        from edgar.agents.instructions import real_paths

        return real_paths([self.home() / "AGENTS.md", checkout / "AGENTS.md"])

    def own_memory(self, checkout: Path) -> OwnMemory:
        from edgar.agents.own_memory import OwnMemory

        return OwnMemory(global_instructions=[self.home() / "AGENTS.md"])

    def reader(self) -> type[Reader[Any]]:
        from edgar.agents.kimi.read import KimiReader

        return KimiReader


def _has_model(path: str) -> bool:
    pattern = rb'(?m)^\{"type": ?"(profile\.bind|config\.update)"'
    return bool(find_in_head(path, pattern, _MOST_SEARCHED_BYTES))


def _id_of(session_id: str, agent: str) -> str:
    """Every session gives its subagents the same names."""
    return session_id if agent == MAIN else f"{session_id}/{agent}"


AGENT = Kimi()
