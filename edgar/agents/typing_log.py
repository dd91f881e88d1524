"""The log in which an agent's interactive screen, and nothing else, notes what is typed."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from edgar.base.when import read_time
from edgar.transcript.codec import loads
from edgar.transcript.model import Json

_TAIL_BYTES = 2**18
#: A prompt can wait in the agent's queue while a turn runs.
_RECENT_SECONDS = 3600
#: The screen writes its log while the hook starts.
_PATIENCE_SECONDS = 2.0


def was_just_typed(log: Path, fields: Json, time_field: str) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not any(_matches(entry, fields, time_field) for entry in _last_entries(log)):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _matches(entry: Json, fields: Json, time_field: str) -> bool:
    same = all(str(entry.get(name)).strip() == str(fields[name]).strip() for name in fields)
    return same and time.time() - read_time(entry.get(time_field)) < _RECENT_SECONDS


def _last_entries(log: Path) -> list[Json]:
    entries = []
    if log.is_file():
        with suppress(OSError), log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - _TAIL_BYTES))
            for line in file:
                with suppress(ValueError):
                    entries.append(loads(line))
    return [entry for entry in entries if isinstance(entry, dict)]
