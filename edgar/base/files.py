"""Writing files so that they are private and whole, and reading inside a folder only."""

from __future__ import annotations

import errno
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from edgar.base.errors import EdgarError
from edgar.base.folders import make_folder

LOCK_WAIT_SECONDS = 600


def touch_private(path: Path) -> None:
    """Create an empty private file, for SQLite, which would make it readable by all."""
    make_folder(path.parent)
    # Never open one that exists: closing it would drop this process's SQLite locks on it.
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def write_file(path: Path, data: bytes | Iterable[bytes], *, replace: bool = True) -> None:
    """Write a private file that appears whole or not at all.

    Without `replace`, raises FileExistsError if the path is taken.
    """
    make_folder(path.parent)
    partial = partial_name(path)
    flags = os.O_CREAT | os.O_EXCL | os.O_WRONLY | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(partial, flags, 0o600), "wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        if replace:
            os.replace(partial, path)
        else:
            _publish_new(partial, path)
    except OSError as error:
        if error.filename in (None, str(partial), partial):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            partial.unlink()
    _sync_folder(path.parent)


def partial_name(path: Path) -> Path:
    """A hidden name beside `path`, under which it is built."""
    return path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.partial")


@contextmanager
def locked(path: Path, wait: float = LOCK_WAIT_SECONDS) -> Iterator[None]:
    """Hold a lock against other threads and processes.

    SQLite's lock works on every platform, and the system frees it when its holder is killed.
    """
    touch_private(path)
    with ExitStack() as stack:
        try:
            lock = sqlite3.connect(path, timeout=wait, isolation_level=None)
            stack.callback(lock.close)
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise EdgarError(
                f"Cannot lock {path}: {error}.",
                "Check that its folder can be written to, and that no other edgar is stuck.",
            ) from None
        yield


def file_inside(folder: Path, relative: str | Path) -> Path | None:
    """Return the regular file at `folder/relative`, unless `..` or a link leads elsewhere."""
    try:
        root = Path(os.path.realpath(folder))
        path = Path(os.path.realpath(root / relative))
        return path if path.is_relative_to(root) and path.is_file() else None
    except (OSError, ValueError):
        return None


def _publish_new(partial: Path, path: Path) -> None:
    try:
        os.link(partial, path)
    except OSError:  # The name is taken, or the file system has no links.
        if os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, "File exists", str(path)) from None
        os.replace(partial, path)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder.
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
