"""One folder has many spellings: Unicode forms, Windows prefixes and symbolic links."""

from __future__ import annotations

import os
from collections.abc import Iterator

_LONGEST_PATH = 4096


def is_local(text: str) -> bool:
    """Whether the text could name a folder on this system."""
    return os.path.isabs(text) and len(text) <= _LONGEST_PATH and "\0" not in text


def plain_path(text: str) -> str:
    """Spell a path in NFC and without Windows' long-path prefix. The disk is not read."""
    text = _without_prefix(text)
    if is_local(text):
        text = os.path.normpath(text)
    if text.isascii():
        return text
    import unicodedata

    from edgar.base.text import well_formed

    return unicodedata.normalize("NFC", well_formed(text))


def path_key(text: str) -> str:
    """Return text that is equal for all spellings of a path, symbolic links aside."""
    return os.path.normcase(plain_path(text))


def real_path(path: str | os.PathLike[str]) -> str:
    """Spell a path as the disk does, with links resolved. It need not exist."""
    text = _without_prefix(os.fspath(path))
    try:
        if not text.isascii():
            text = _spelling_on_disk(os.path.abspath(text))
        return os.path.realpath(text)
    except (OSError, ValueError):  # No file can have this name.
        return text


def with_parents(path: str) -> Iterator[str]:
    """Yield the path, then each folder above it."""
    yield path
    while os.path.dirname(path) not in (path, ""):
        path = os.path.dirname(path)
        yield path


def with_tilde(path: str | os.PathLike[str]) -> str:
    """As a person would type it."""
    text, home = os.fspath(path), os.path.expanduser("~")
    return "~" + text.removeprefix(home) if (text + os.sep).startswith(home + os.sep) else text


def file_stamp(path: str | os.PathLike[str]) -> str:
    """Return text that changes whenever the file does."""
    try:
        status = os.stat(path)
    except OSError:
        return "missing"
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


def _without_prefix(text: str) -> str:
    if text.startswith("\\\\?\\UNC\\"):
        return "\\\\" + text.removeprefix("\\\\?\\UNC\\")
    text = text.removeprefix("\\\\?\\")
    if text[1:3] in (":\\", ":/"):
        return text[0].upper() + text[1:].replace("/", "\\")
    return text


def _spelling_on_disk(path: str) -> str:
    """Linux tells NFC from NFD, and agents record either, so try both for each name."""
    import unicodedata

    if os.path.lexists(path):
        return path
    found, *names = path.split(os.sep)
    for name in names:
        spellings = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
        paths = [found + os.sep + spelling for spelling in spellings]
        found = next(filter(os.path.lexists, paths), paths[0])
    return found
