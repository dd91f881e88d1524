"""Gemini CLI."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgar.agents.agent import Agent, entries, folder_from, read_settings, walk
from edgar.transcript.source import Source, file_stamp

if TYPE_CHECKING:
    from edgar.agents.own_memory import OwnMemory


def gemini_home() -> Path:
    return folder_from("GEMINI_CLI_HOME", "~") / ".gemini"


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"

    def folders(self) -> list[Path]:
        return [gemini_home() / "tmp"]

    def own_memory(self) -> OwnMemory:
        from edgar.agents.gemini.memory import own_memory

        return own_memory()

    def find(self, folder: Path) -> Iterator[Source]:
        for project in entries(folder):
            cwd = None
            for entry in walk(Path(project.path, "chats"), 1):
                if entry.name.endswith((".jsonl", ".json")) and file_stamp(entry.path):
                    cwd = _project_folder(Path(project.path)) if cwd is None else cwd
                    key = entry.name.rpartition(".")[0]
                    yield from self.source(entry.path, key, _session_id(entry.path), cwd=cwd)

    def rank(self, source: Source) -> tuple[Any, ...]:
        # Resuming can leave a short stub beside the session's real file.
        return source.path.endswith(".jsonl"), source.stamp[1:2]

    def retention_days(self) -> float | None:
        general = read_settings(gemini_home() / "settings.json").get("general")
        policy = general.get("sessionRetention") if isinstance(general, dict) else None
        if not isinstance(policy, dict):
            return 30
        if policy.get("enabled") is False:
            return None
        age = str(policy.get("maxAge", "30d"))
        days = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}.get(age[-1:])
        return int(age[:-1]) * days if days and age[:-1].isdecimal() else 30


def _session_id(path: str) -> str:
    """The file's name has only the start of the id."""
    import re

    with suppress(OSError), open(path, "rb") as file:
        if found := re.search(rb'"sessionId"\s*:\s*"([\w-]+)"', file.read(1024)):
            return found[1].decode()
    return ""


def _project_folder(project: Path) -> str:
    marker = project / ".project_root"
    if file_stamp(str(marker)):
        with suppress(OSError):
            return marker.read_text("utf-8", "replace").strip()
    import hashlib

    known = read_settings(project.parent.parent / "projects.json").get("projects")
    for folder, name in known.items() if isinstance(known, dict) else ():
        # Older versions named the folder by a hash of the path.
        if project.name in (name, hashlib.sha256(folder.encode()).hexdigest()):
            return str(folder)
    return ""
