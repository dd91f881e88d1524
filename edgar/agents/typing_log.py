"""The log in which an agent's interactive screen, and nothing else, notes what is typed."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from edgar.base.when import read_time
from edgar.transcript.codec import loads
from edgar.transcript.model import Json

_TAIL_BYTES = 2**18
#: A prompt can wait in the agent's queue while a turn runs.
_RECENT_SECONDS = 3600
#: The screen writes its log while the hook starts.
_PATIENCE_SECONDS = 2.0


def was_just_typed(log: Path, fields: Json, time_field: str) -> bool:
    """Whether a recent entry has these fields."""

    def matches(entry: Json) -> bool:
        return _has(entry, fields) and _is_recent(read_time(entry.get(time_field)))

    return _soon(lambda: any(map(matches, _last_entries(log))))


def was_typed_last(log: Path, prompt: object, last_prompt: Callable[[Json], object]) -> bool:
    """For a log without times or sessions. `last_prompt` finds the prompt in its last entry."""

    def matches() -> bool:
        with suppress(OSError, LookupError, TypeError):  # The screen has logged nothing yet.
            typed = last_prompt(_last_entries(log)[-1])
            return str(typed).split() == str(prompt).split() and _is_recent(log.stat().st_mtime)
        return False

    return _soon(matches)


def _last_entries(log: Path) -> list[Json]:
    """The last lines of a file of JSON lines. A `.json` file is one entry, or a list of them."""
    entries: list[Any] = []
    if log.is_file():
        with suppress(OSError), log.open("rb") as file:
            is_document = log.suffix == ".json"
            file.seek(0 if is_document else max(0, log.stat().st_size - _TAIL_BYTES))
            for text in [file.read()] if is_document else file:
                with suppress(ValueError):
                    value = loads(text)
                    entries += value if isinstance(value, list) else [value]
    return [entry for entry in entries if isinstance(entry, dict)]


def _soon(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _is_recent(when: float) -> bool:
    return time.time() - when < _RECENT_SECONDS


def _has(found: object, wanted: object) -> bool:
    if isinstance(wanted, dict):
        return isinstance(found, dict) and all(_has(found.get(k), v) for k, v in wanted.items())
    return str(found).strip() == str(wanted).strip()
