"""Codex."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgar.agents.agent import Agent, folder_from, walk
from edgar.transcript.source import Source, file_stamp

if TYPE_CHECKING:
    from edgar.agents.own_memory import OwnMemory
    from edgar.agents.print_mode import PrintMode

_TIME_LENGTH = len("rollout-2026-12-25T02-43-29-")
_UUID_LENGTH = 36


def codex_home() -> Path:
    return folder_from("CODEX_HOME", "~/.codex")


class Codex(Agent):
    name = "codex"
    title = "Codex"

    def folders(self) -> list[Path]:
        return [codex_home() / "sessions", codex_home() / "archived_sessions"]

    def print_mode(self) -> PrintMode:
        from edgar.agents.codex.print_mode import PRINT_MODE

        return PRINT_MODE

    def own_memory(self) -> OwnMemory:
        from edgar.agents.codex.memory import own_memory

        return own_memory(codex_home())

    def find(self, folder: Path) -> Iterator[Source]:
        titles = None
        for entry in walk(folder, 4):
            name = entry.name.removesuffix(".zst")
            if not (name.startswith("rollout-") and name.endswith(".jsonl")):
                continue
            if titles is None:
                titles = _titles(folder.parent / "session_index.jsonl")
            # After a rewind the name is `<session id>_<rollout id>`.
            ids = name[_TIME_LENGTH:-6] if name[18:19] == "T" else name[8:-6][-_UUID_LENGTH:]
            session_id, _, rollout_id = ids.partition("_")
            title = titles.get(session_id, "")
            yield from self.source(entry.path, rollout_id or session_id, session_id, title=title)

    def rank(self, source: Source) -> tuple[Any, ...]:
        name = os.path.basename(source.path)
        rewound = source.key != source.id
        return rewound, name[:_TIME_LENGTH], source.key, not name.endswith(".zst")


def _titles(path: Path) -> dict[str, str]:
    if file_stamp(str(path)) is None:
        return {}
    from edgar.transcript.jsonl import Records

    try:
        with path.open("rb") as file:
            return {
                record["id"]: record["thread_name"]
                for _, _, record in Records(file)
                if isinstance(record.get("id"), str) and isinstance(record.get("thread_name"), str)
            }
    except OSError:
        return {}
