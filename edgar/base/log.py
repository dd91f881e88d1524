"""The log file, for faults that edgar works around and for the details of those that it reports."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from edgar.base.folders import make_private, open_private

_MAX_BYTES = 2**20

_path: str | None = None


def write_to(path: str | os.PathLike[str]) -> None:
    """Choose the log file. Each `Context` does so for its home."""
    global _path
    _path = os.fspath(path)


def path() -> str | None:
    return _path


def fault(what_failed: str, error: BaseException | str) -> None:
    """Add an entry. `error` is the exception, or its `details` if another process caught it."""
    if _path is None:
        return
    text = error if isinstance(error, str) else details(error)
    entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {what_failed}\n{text.rstrip()}\n\n"
    # A home can be read-only, as in an agent's sandbox. The command must still work there.
    with suppress(OSError):
        make_private(os.path.dirname(_path))
        is_full = os.path.exists(_path) and os.path.getsize(_path) > _MAX_BYTES
        with open(_path, "wb" if is_full else "ab", opener=open_private) as file:
            file.write(entry.encode(errors="replace"))


def details(error: BaseException) -> str:
    import traceback

    return "".join(traceback.format_exception(error))
