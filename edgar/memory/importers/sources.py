"""Finding what can be imported, and choosing the reader for it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from edgar.agents.instructions import MOST_HOPS
from edgar.agents.own_memory import NoteFormat
from edgar.base import log
from edgar.base.errors import EdgarError
from edgar.base.project import Project
from edgar.memory.boundary import Proposal
from edgar.memory.connection import is_sqlite_file
from edgar.memory.importers import harness
from edgar.memory.importers.cindy import CindyNotes
from edgar.memory.importers.codies import CodiesNotes
from edgar.memory.importers.collecting import Collection
from edgar.memory.importers.instructions import Instructions, Scope, included_by
from edgar.memory.importers.kiyo import KiyoNotes

# These bound the search for folders of notes under a folder that is not one itself.
_DEEPEST = 5
_MOST_FOLDERS = 2_000
_TEXT_SUFFIXES = ("", ".md", ".markdown", ".mdc", ".txt")


class NoMemoryThere(EdgarError):
    """A folder holds nothing that edgar can import."""


class NoteFolder(NamedTuple):
    format: NoteFormat
    path: Path


class Sources:
    """What a project can import."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._instructions = Instructions(project.checkout)
        of_agents = [memory.notes for memory in self._instructions.memories if memory.notes]
        #: The first one that recognises a file or a folder reads it, so the loosest comes last.
        self._formats = [CodiesNotes(), CindyNotes(), *of_agents, KiyoNotes()]

    def usual(self) -> list[Path]:
        """The files and folders in which other programs hold memory that may concern it."""
        folders = [path for format in self._formats for path in format.usual_folders(self._project)]
        return _existing([*self._instructions.files, *folders, harness.usual_file()])

    def collect(self, collection: Collection, path: Path) -> str:
        """Read a file, a folder of notes, or all that lies under a folder. Returns the formats."""
        if path.is_file():
            return self._collect_file(collection, path)
        if not path.is_dir():
            cause = f"There is no file or folder {path}."
            raise EdgarError(cause, "`edgar memory import` lists some.")
        collection.folders.append(os.path.realpath(path))
        format = _format_of(path, self._formats)
        if format:
            format.read_folder(collection, path)
            return format.title
        titles = self._collect_under(collection, path)
        if not titles:
            known = ", ".join(format.title for format in self._formats)
            raise NoMemoryThere(
                f"{path} holds no memory that edgar knows.",
                f"Name a Markdown file, edgar-harness's memory.db, or a memory folder of {known}.",
            )
        return ", ".join(dict.fromkeys(titles))

    def rules_outside(self, collection: Collection) -> list[Proposal]:
        """The rules in those of the project's instruction files that `collection` has not read."""
        others = Collection(self._project)
        others.files = set(collection.files)
        for file in self._instructions.files:
            self._collect_found(others, file)
        return others.proposals

    def _collect_under(self, collection: Collection, top: Path) -> list[str]:
        real = Path(os.path.realpath(top))
        known = (self._instructions if self._is_in_checkout(top) else Instructions(real)).files
        files = [file for file in known if file.is_relative_to(real)]
        for file in files:
            self._collect_found(collection, file)
        databases = _existing([top / name for name in harness.FILE_NAMES])
        titles = ["Markdown"] if files else []
        titles += [self._collect_file(collection, file) for file in databases]
        folders = list(_note_folders_under(top, self._formats))
        # With nothing else to choose from, the person meant this folder.
        takes_all = collection.any_project or (len(folders) == 1 and not titles)
        for format, folder in folders:
            if takes_all or format.concerns_project(collection, folder):
                format.read_folder(collection, folder)
            else:
                collection.skip_other_project(collection.location(folder))
            titles.append(format.title)
        return titles

    def _collect_file(self, collection: Collection, path: Path) -> str:
        if is_sqlite_file(path):
            harness.read_database(collection, path)
            return "edgar-harness"
        if path.suffix.lower() not in _TEXT_SUFFIXES and ".md." not in path.name:
            raise EdgarError(
                f"{path} is neither Markdown nor edgar-harness's database.",
                "For a JSON export of edgar's, use `edgar memory restore`.",
            )
        indexed = _format_indexed_by(path, self._formats)
        if indexed:
            collection.folders.append(os.path.realpath(path.parent))
            indexed.read_folder(collection, path.parent)
            return indexed.title
        self._collect_text(collection, path, collection.read_named(path))
        return "Markdown"

    def _collect_found(
        self, collection: Collection, path: Path, includer: Scope | None = None, hops: int = 0
    ) -> None:
        """A file that the person did not name is read once, and is skipped if it cannot be."""
        real = Path(os.path.realpath(path))
        text = None if str(real) in collection.files else collection.read(real)
        if text is not None:
            self._collect_text(collection, path, text, includer, hops)

    def _collect_text(
        self,
        collection: Collection,
        path: Path,
        text: str,
        includer: Scope | None = None,
        hops: int = 0,
    ) -> None:
        for format in self._formats:
            if format.recognises_file(path, text):
                format.read_file(collection, path, text)
                return
        scope = self._instructions.scope_of(path, includer)
        collection.take_instructions(path, text, scope, self._instructions.is_main(path))
        for included in included_by(path, text):
            # A stranger's repository must not bring in the person's files unasked.
            leaves = self._is_in_checkout(path.parent) and not self._is_in_checkout(included)
            if leaves or hops >= MOST_HOPS:
                reason = "is included from afar (import it by its own path)"
                collection.skip(collection.location(included), reason)
            else:
                self._collect_found(collection, included, scope, hops + 1)

    def _is_in_checkout(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self._project.checkout)


def _format_indexed_by(path: Path, formats: list[NoteFormat]) -> NoteFormat | None:
    """The format of the file's folder, if the file is an index that stands for that folder."""
    is_index = any(path.name in format.index_files for format in formats)
    return _format_of(path.parent, formats) if is_index else None


def _format_of(folder: Path, formats: list[NoteFormat]) -> NoteFormat | None:
    return next((format for format in formats if format.recognises_folder(folder)), None)


def _note_folders_under(top: Path, formats: list[NoteFormat]) -> Iterator[NoteFolder]:
    hidden = {format.hidden_folder for format in formats}
    folders = [top]
    for folder in folders:
        try:
            format = _format_of(folder, formats)
            if format:
                yield NoteFolder(format, folder)
            elif len(folder.parts) - len(top.parts) < _DEEPEST and len(folders) < _MOST_FOLDERS:
                folders += sorted(path for path in folder.iterdir() if _is_searched(path, hidden))
        except OSError as error:
            log.fault(f"Searching {folder} for memory to import", error)


def _is_searched(path: Path, hidden_folders: set[str | None]) -> bool:
    if path.name.startswith(".") and path.name not in hidden_folders:
        return False
    return path.name != "node_modules" and path.is_dir() and not path.is_symlink()


def _existing(paths: list[Path]) -> list[Path]:
    """Each file comes once, because one instruction file is often a link to another."""
    found: dict[str, Path] = {}
    for path in filter(os.path.exists, paths):
        found.setdefault(os.path.realpath(path), path)
    return list(found.values())
