"""Finding the instruction files that agents read. A hook does, so this imports little."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from edgar.base import log

#: Agents follow includes at least this far.
MOST_HOPS = 4
_MOST_CHARACTERS = 2**20
_MOST_INCLUDES = 200
_CODE_OR_COMMENT = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)"


class LoadedFiles:
    """The files that an agent reads at its start, or on entering a subfolder."""

    def __init__(
        self, at_start: Iterable[Path], folder: Path, in_subfolder: Callable[[Path], Iterable[Path]]
    ) -> None:
        self._found = real_paths(at_start)
        self._folder = Path(os.path.realpath(folder))
        self._in_subfolder = in_subfolder
        self._entered = {self._folder}

    def __contains__(self, path: object) -> bool:
        if path not in self._found and Path(str(path)).is_relative_to(self._folder):
            for subfolder in set(down_to(Path(str(path)).parent, self._folder)) - self._entered:
                self._entered.add(subfolder)
                self._found |= real_paths(self._in_subfolder(subfolder))
        return path in self._found


def real_paths(files: Iterable[Path]) -> set[str]:
    return {os.path.realpath(file) for file in files}


def down_to(folder: Path, top: Path | None = None) -> list[Path]:
    """The folders from `top`, or the root of the disk, to `folder`."""
    folder = Path(os.path.realpath(folder))
    above = [parent for parent in folder.parents if top is None or parent.is_relative_to(top)]
    return [*reversed(above), folder]


def files_in(folder: Path, names: Iterable[str]) -> list[Path]:
    return [folder / name for name in names if os.path.isfile(folder / name)]


def with_includes(files: Iterable[Path], inside: Path | None = None) -> list[Path]:
    """The files, and those that they include. With `inside`, only includes in that folder count."""
    found = {os.path.realpath(file): file for file in files}
    latest = list(found.values())
    for _ in range(MOST_HOPS):
        included = {
            os.path.realpath(p): p for file in latest for p in includes(file, text_of(file))
        }
        new = {
            real: path
            for real, path in included.items()
            if real not in found and (inside is None or Path(real).is_relative_to(inside))
        }
        found |= new
        latest = list(new.values())
    return list(found.values())


def includes(file: Path, text: str, *, loosely: bool = False) -> list[Path]:
    """The files that `@PATH` names outside code. `loosely` also reads what the agents would miss.

    That is a name with a bare space, or with a full stop after it.
    """
    if "@" not in text:
        return []
    text = re.sub(_CODE_OR_COMMENT, " ", text)
    names = [name.replace("\\ ", " ") for name in re.findall(r"(?<!\S)@((?:\\ |[^\s#])+)", text)]
    if loosely:
        names = [name.rstrip(".,;:)") for name in names]
        names += re.findall(r"(?<!\S)@([^@\n]{1,200}?\.(?:md|txt))\b", text)
    folder = Path(os.path.realpath(file)).parent
    paths = (Path(os.path.normpath(folder / os.path.expanduser(name))) for name in names)
    return [path for path in dict.fromkeys(paths) if os.path.isfile(path)][:_MOST_INCLUDES]


def text_of(file: Path) -> str:
    """A file as the agents read it, which is as UTF-8. A missing one is empty."""
    if not os.path.isfile(file):
        return ""
    try:
        with open(file, encoding="utf-8-sig", errors="replace") as opened:
            return opened.read(_MOST_CHARACTERS).replace("\0", "")
    except OSError as error:
        log.fault(f"Reading {file}", error)
        return ""


def setting(files: Iterable[Path], *keys: str) -> list[Any]:
    """The value that each of these JSON files has under the keys, if it has one."""
    values = []
    for file in files:
        text = text_of(file)
        if f'"{keys[-1]}"' not in text:
            continue
        from edgar.agents import jsonc

        try:
            value = jsonc.parse(text)
        except (ValueError, RecursionError) as error:
            log.fault(f"Reading the settings in {file}", error)
            continue
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        values += [] if value is None else [value]
    return values


def texts_in(values: Iterable[Any]) -> list[str]:
    """Each value is a text, or a list of them."""
    lists = (value if isinstance(value, list) else [value] for value in values)
    return [text for texts in lists for text in texts if isinstance(text, str) and text]
