"""What every adapter offers, and the file-finding that they share."""

from __future__ import annotations

import os
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from edgar.transcript.source import Source, file_stamp

if TYPE_CHECKING:
    from edgar.agents.own_memory import OwnMemory
    from edgar.agents.print_mode import PrintMode
    from edgar.transcript.reader import Reader


class Agent:
    name: ClassVar[str]
    title: ClassVar[str]

    def folders(self) -> list[Path]:
        """Where the agent keeps its sessions, with the environment's overrides applied."""
        raise NotImplementedError

    def find(self, folder: Path) -> Iterator[Source]:
        """Yield the transcripts in one of those folders, without opening them."""
        raise NotImplementedError

    def rank(self, source: Source) -> tuple[Any, ...]:
        """Of the files of one session, the one that ranks highest is live: here, the largest."""
        return source.stamp[1:2], source.stamp[0]

    def side_files(self, source: Source) -> list[Path]:
        """The files and folders that belong to this transcript alone."""
        return []

    def retention_days(self) -> float | None:
        """After how many idle days the agent deletes a session, if it does."""
        return None

    def own_memory(self) -> OwnMemory | None:
        """The agent's instruction files and notes, for `memory import`."""
        return None

    def print_mode(self) -> PrintMode | None:
        """How to put one request to the agent's model, for `memory learn`."""
        return None

    @property
    def reader(self) -> type[Reader]:
        reader: type[Reader] = import_module(f"{type(self).__module__}.read").READER
        return reader

    def source(self, path: str, key: str, session_id: str = "", **extra: Any) -> Iterator[Source]:
        """Yield the source at `path`, unless that is empty or no regular file."""
        if stamp := file_stamp(path):
            yield Source(self.name, key, session_id or key, path, stamp, **extra)


def folder_from(variable: str, default: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable) or default)))


def entries(folder: str | Path) -> list[os.DirEntry[str]]:
    """List a folder. One that is missing or closed has nothing in it."""
    try:
        with os.scandir(folder) as listing:
            return list(listing)
    except (OSError, ValueError):
        return []


def walk(folder: str | Path, depth: int) -> Iterator[os.DirEntry[str]]:
    """Yield the files down to `depth` folders below."""
    for entry in entries(folder):
        if not is_folder(entry):
            yield entry
        elif depth:
            yield from walk(entry.path, depth - 1)


def is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def read_settings(path: Path) -> dict[str, Any]:
    """Read an agent's JSON settings. A missing or broken file has none."""
    if file_stamp(str(path)) is None:
        return {}
    from edgar.transcript.codec import loads

    try:
        settings = loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}
