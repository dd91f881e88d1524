"""Which prompts learning has read. The rules and the models each have their own list."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from edgar.base import log
from edgar.base.errors import EdgarError
from edgar.base.files import locked, write_file
from edgar.base.home import Home

VERSION = 1


def already_read(home: Home, reader: str) -> set[str]:
    return set(_load(_path(home)).get(reader, ()))


def mark_read(home: Home, reader: str, keys: Iterable[str]) -> None:
    path = _path(home)
    with locked(path.with_suffix(".lock")):
        read = _load(path)
        read[reader] = sorted({*read.get(reader, ()), *keys})
        write_file(path, json.dumps({"version": VERSION, "read": read}).encode())


def _path(home: Home) -> Path:
    return home.data / "learned.json"


def _load(path: Path) -> dict[str, list[str]]:
    """Without the file, prompts are read again, and the gate drops what they repeat."""
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > VERSION:
            raise EdgarError(f"{path} was written by a newer edgar.", "Upgrade this one.")
        return {reader: list(map(str, keys)) for reader, keys in stored["read"].items()}
    except FileNotFoundError:
        return {}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        log.fault(f"Reading {path}", error)
        return {}
