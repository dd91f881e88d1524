"""The log file, for faults that edgar works around and for the details of those that it reports."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from edgar.base.folders import make_folder

_MAX_BYTES = 2**20

_path: Path | None = None


def write_to(path: Path) -> None:
    """Choose the log file. Each `Context` does so for its home."""
    global _path
    _path = path


def path() -> Path | None:
    return _path


def fault(what_failed: str, error: BaseException | str) -> None:
    """Add an entry. `error` is the exception, or its `details` if another process caught it."""
    if _path is None:
        return
    text = error if isinstance(error, str) else details(error)
    entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {what_failed}\n{text.rstrip()}\n\n"
    # A home can be read-only, as in an agent's sandbox. The command must still work there.
    with suppress(OSError):
        make_folder(_path.parent)
        is_full = _path.exists() and _path.stat().st_size > _MAX_BYTES
        with open(_path, "wb" if is_full else "ab", opener=_open_private) as file:
            file.write(entry.encode(errors="replace"))


def details(error: BaseException) -> str:
    import traceback

    return "".join(traceback.format_exception(error))


def _open_private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
