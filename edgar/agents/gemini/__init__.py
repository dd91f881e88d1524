"""Gemini CLI."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgar.agents.agent import Agent
from edgar.agents.built_in import BUILT_IN
from edgar.agents.finding import entries, find_in_head, read_settings, split_conversations, walk
from edgar.agents.hooks import HOOKS
from edgar.agents.storage import JSON_LINES, JsonDocument
from edgar.base.errors import EdgarError, Remedy
from edgar.transcript.source import Source, file_revision

if TYPE_CHECKING:
    from edgar.agents.connection import Connector
    from edgar.agents.own_memory import OwnMemory
    from edgar.agents.writing import Writer
    from edgar.transcript.reader import Reader

_DOCUMENT = JsonDocument("edgar.agents.gemini.read:document_records")
# A prompt would not do: a stub has one too, with the client's own context.
_FIRST_REPLY_ID = rb'"id"\s*:\s*"([^"]+)"[^{}]{0,200}"type"\s*:\s*"gemini"'
_DAYS_BY_UNIT = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


class Gemini(Agent):
    description = BUILT_IN["gemini"]
    version = 2
    hooks = HOOKS[description.name]
    suffixes = (".jsonl", ".json")
    document_storage = _DOCUMENT

    def home(self) -> Path:
        return self.folder_from("GEMINI_CLI_HOME") / ".gemini"

    def folders(self) -> list[Path]:
        return [self.home() / "tmp"]

    def paths(self, folder: Path) -> Iterator[str]:
        for project in entries(folder):
            chats = walk(Path(project.path, "chats"), 1)
            yield from (entry.path for entry in chats if entry.name.endswith(self.suffixes))

    def sources(self, path: str) -> list[Source]:
        file = Path(path)
        storage = _DOCUMENT if file.suffix == ".json" else JSON_LINES
        # A subagent's file lies in a folder that is named after its caller.
        chats, caller = file.parent, ""
        if chats.name != "chats":
            chats, caller = chats.parent, chats.name
        return [
            source._replace(
                # The file's name has only the start of the id.
                id=find_in_head(path, rb'"sessionId"\s*:\s*"([\w-]+)"', 1024) or source.id,
                cwd=_project_folder(chats.parent),
                caller=caller,
            )
            for source in self.file_source(path, file.stem, storage=storage)
        ]

    def tell_apart(self, sources: list[Source]) -> list[Source]:
        return split_conversations(sources, _FIRST_REPLY_ID)

    def rank(self, source: Source) -> tuple[Any, ...]:
        # Resuming turns a document into lines, and can leave a short stub beside the real file.
        has_reply = bool(find_in_head(source.path, _FIRST_REPLY_ID, 2**20))
        return has_reply, source.path.endswith(".jsonl"), source.revision.size

    def retention_days(self) -> float | None:
        general = read_settings(self.home() / "settings.json").get("general")
        policy = general.get("sessionRetention") if isinstance(general, dict) else None
        if not isinstance(policy, dict):
            return 30
        if policy.get("enabled") is False:
            return None
        age = re.fullmatch(r"(\d{1,9})([hdwm])", str(policy.get("maxAge")))
        return int(age[1]) * _DAYS_BY_UNIT[age[2]] if age else 30

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        # A number, or `latest`, would name another session.
        plain = re.fullmatch(r"(?a)(?!\d+$)\w[\w-]{7,35}", session_id)
        return [self.program, "--resume", session_id] if plain else None

    def prompt_arguments(self, prompt: str) -> list[str]:
        cause = "Gemini CLI sends a first prompt without the history, so it cannot retry a turn."
        raise EdgarError(cause, Remedy.CHOOSE_AGENT)

    def writer(self) -> Writer:
        from edgar.agents.gemini.write import GeminiWriter

        return GeminiWriter(self.home())

    def reader(self) -> type[Reader[Any]]:
        from edgar.agents.gemini.read import GeminiReader

        return GeminiReader

    def loaded_files(self, folder: Path, checkout: Path) -> Container[str]:
        from edgar.agents.gemini.instructions import loaded_files

        return loaded_files(self.home(), folder, checkout)

    def connector(self, edgar_home: Path | None) -> Connector:
        from edgar.agents.gemini.connect import GeminiConnector

        return GeminiConnector(self.name, self.home(), edgar_home)

    def own_memory(self, checkout: Path) -> OwnMemory:
        from edgar.agents.gemini.memory import own_memory

        return own_memory(self.home(), checkout)


def _project_folder(project: Path) -> str:
    marker = str(project / ".project_root")
    if file_revision(marker):
        return find_in_head(marker, rb"(.+)", 4096).strip()
    import hashlib

    known = read_settings(project.parent.parent / "projects.json").get("projects")
    for folder, name in known.items() if isinstance(known, dict) else ():
        # Older versions named the folder by a hash of the path.
        if project.name in (name, hashlib.sha256(folder.encode()).hexdigest()):
            return str(folder)
    return ""


AGENT = Gemini()
