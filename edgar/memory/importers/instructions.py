"""The instruction files of a project, and which of its files each one is for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from edgar.agents.instructions import MOST_HOPS, down_to, includes
from edgar.agents.note_files import field, parse_note, peek
from edgar.agents.own_memory import OwnMemory
from edgar.agents.registry import AGENTS
from edgar.base import log

_MOST_FOLDERS = 20_000
_DEEPEST_WITHOUT_GIT = 4
_INCLUDED_SUFFIXES = (".md", ".markdown", ".mdc", ".txt")
_EVERY_FILE = ("*", "**", "**/*", "*.*", "**/*.*")


class Scope(NamedTuple):
    """Where a file's rules hold."""

    everywhere: bool = False
    paths: tuple[str, ...] = ()


class Instructions:
    """What all agents load for the folder `top`. The tree is searched only when that is needed."""

    def __init__(self, top: Path) -> None:
        self.top = top
        own = AGENTS.ask_each(lambda agent: agent.own_memory(top)).values()
        self.memories = [*own, _without_adapter()]
        self._names = _unique(n for memory in self.memories for n in memory.project_instructions)
        self._rules = _unique(glob for memory in self.memories for glob in memory.rule_files)
        self._global = [path for memory in self.memories for path in memory.global_instructions]

    @cached_property
    def files(self) -> dict[Path, Scope]:
        """Each file once. The project's own come first, and includes last."""
        found = [file for folder in _folders(self.top) for file in self._files_in(folder)]
        found += [self.top / "MEMORY.md"]
        found += [file for memory in self.memories for file in memory.other_instructions]
        # Agents also read the folders above a project.
        above = [folder for folder in down_to(self.top)[:-1] if folder != Path.home()]
        found += [folder / name for folder in above for name in self._names]
        scopes = {file: self._own_scope(file) or Scope() for file in [*found, *self._global]}
        latest = scopes = _each_once(scopes)
        for _ in range(MOST_HOPS):
            new: dict[Path, Scope] = {}
            for file, scope in latest.items():
                new = dict.fromkeys(included_by(file, peek(file)), scope) | new
            latest = {file: scope for file, scope in new.items() if file not in scopes}
            scopes = _each_once(scopes | latest)
        return scopes

    def is_main(self, file: Path) -> bool:
        """Whether it is a file such as AGENTS.md, which has rules on any subject."""
        return file.name in {Path(name).name for name in self._names}

    def scope_of(self, file: Path, includer: Scope | None = None) -> Scope:
        """A file that only an include makes an instruction file is for what its includer is for."""
        own = self._own_scope(file) or includer
        if own is not None:
            return own
        real = os.path.realpath(file)
        found = (scope for other, scope in self.files.items() if os.path.realpath(other) == real)
        return next(found, Scope())

    def _files_in(self, folder: Path) -> Iterator[Path]:
        yield from (folder / name for name in self._names if os.path.lexists(folder / name))
        for glob in self._rules:
            if os.path.isdir(folder / glob.partition("/**")[0]):
                yield from sorted(folder.glob(glob))

    def _own_scope(self, file: Path) -> Scope | None:
        globs = _globs_in(parse_note(peek(file)).fields)
        if file in self._global:
            return Scope(everywhere=True, paths=globs)
        folder = self._folder_of(file)
        if folder is None:
            return Scope(paths=globs) if globs else None
        if not folder:
            return Scope(paths=globs)
        inside = (glob.lstrip("/") if "/" in glob.rstrip("/") else f"**/{glob}" for glob in globs)
        return Scope(paths=tuple(f"{folder}/{glob}" for glob in inside) or (f"{folder}/**",))

    def _folder_of(self, file: Path) -> str | None:
        """The project's subfolder that an instruction file is in. None for any other file."""
        real = Path(os.path.realpath(file.parent), file.name)
        if not real.is_relative_to(self.top):
            return "" if self.is_main(file) else None
        path = f"/{real.relative_to(self.top).as_posix()}"
        for glob in self._rules:
            folder, found, _ = path.partition(f"/{glob.partition('**')[0]}")
            if found:
                return folder[1:]
        for name in sorted(self._names, key=len, reverse=True):
            if path.endswith(f"/{name}"):
                return path.removesuffix(f"/{name}")[1:]
        return None


def included_by(file: Path, text: str) -> list[Path]:
    """Only prose: a file such as `@package.json` or `@.env` holds no rules."""
    return [path for path in includes(file, text, loosely=True) if _is_prose(path)]


def _without_adapter() -> OwnMemory:
    """The files of Cursor and Copilot, whose sessions edgar does not read."""
    return OwnMemory(
        project_instructions=[".cursorrules", ".github/copilot-instructions.md"],
        rule_files=[
            ".cursor/rules/**/*.mdc",
            ".cursor/rules/**/*.md",
            ".github/instructions/**/*.instructions.md",
        ],
        global_instructions=[Path.home() / ".copilot/copilot-instructions.md"],
    )


def _globs_in(fields: dict[str, Any]) -> tuple[str, ...]:
    """The patterns in a rule's front matter. There are none if it is for every file."""
    if field(fields, "alwaysApply").lower() == "true":
        return ()
    given = fields.get("paths") or fields.get("globs") or fields.get("applyTo")
    texts = [text for text in (given if isinstance(given, list) else [given]) if type(text) is str]
    # A comma in braces, as in `*.{ts,tsx}`, does not part two patterns.
    parts = (part for text in texts for part in re.split(r",(?![^{]*\})", text))
    globs = _unique(part.strip(" \"'").removeprefix("./") for part in parts)
    if any(glob in _EVERY_FILE for glob in globs):
        return ()
    return tuple(glob for glob in globs if glob not in ("", "null") and not glob.startswith("!"))


def _folders(top: Path) -> list[Path]:
    """Breadth first, without hidden and ignored folders, and without other repositories."""
    has_git = os.path.lexists(top / ".git")
    ignored = _ignored_folders(top) if has_git else set()
    folders = [top]
    for folder in folders:
        if not has_git and len(folder.parts) - len(top.parts) >= _DEEPEST_WITHOUT_GIT:
            break
        try:
            with os.scandir(folder) as entries:
                names = sorted(e.name for e in entries if e.is_dir(follow_symlinks=False))
        except OSError as error:
            log.fault(f"Searching {folder} for instructions", error)
            continue
        for name in names[: _MOST_FOLDERS - len(folders)]:
            is_passed_over = name.startswith(".") or name == "node_modules"
            if not (is_passed_over or folder / name in ignored or _is_repository(folder / name)):
                folders.append(folder / name)
    return folders


def _is_repository(folder: Path) -> bool:
    return os.path.lexists(folder / ".git")


def _ignored_folders(checkout: Path) -> set[Path]:
    from edgar.base.git import ask_git

    status = ask_git(checkout, "status", "--porcelain", "-z", "-unormal", "--ignored=matching")
    return {checkout / entry[3:] for entry in status.split("\0") if entry.startswith("!! ")}


def _is_prose(path: Path) -> bool:
    """A link is judged by its target, so that a repository cannot pass off a key as its rules."""
    return os.path.realpath(path).lower().endswith(_INCLUDED_SUFFIXES)


def _each_once(scopes: dict[Path, Scope]) -> dict[Path, Scope]:
    """One instruction file is often a link to another."""
    found: dict[str, Path] = {}
    for file in scopes:
        if os.path.isfile(file) and (_is_prose(file) or not file.is_symlink()):
            found.setdefault(os.path.realpath(file), file)
    return {file: scopes[file] for file in found.values()}


def _unique(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
