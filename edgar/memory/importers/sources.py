"""Finding what can be imported, and choosing the reader for it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from edgar.agents.note_files import read_note_file
from edgar.agents.own_memory import NoteFormat, OwnMemory
from edgar.agents.registry import AGENTS
from edgar.base import log
from edgar.base.errors import EdgarError
from edgar.base.project import Project
from edgar.memory.connection import is_sqlite_file
from edgar.memory.importers import harness
from edgar.memory.importers.cindy import CindyNotes
from edgar.memory.importers.codies import CodiesNotes
from edgar.memory.importers.collecting import Collection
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


def collect(collection: Collection, path: Path) -> str:
    """Read a file, a folder of notes, or all that lies under a folder. Returns the formats."""
    if path.is_file():
        return _collect_file(collection, path)
    if not path.is_dir():
        raise EdgarError(f"There is no file or folder {path}.", "`edgar memory import` lists some.")
    format = _format_of(path, _formats())
    if format:
        format.read_folder(collection, path)
        return format.title
    titles = _collect_under(collection, path)
    if not titles:
        known = ", ".join(format.title for format in _formats())
        raise NoMemoryThere(
            f"{path} holds no memory that edgar knows.",
            f"Name a Markdown file, edgar-harness's memory.db, or a memory folder of {known}.",
        )
    return ", ".join(dict.fromkeys(titles))


def usual_sources(project: Project) -> list[Path]:
    """The files and folders in which other programs hold memory that may concern this project."""
    return _existing(
        [
            *_project_instructions(project.checkout),
            *_global_instructions(),
            *(folder for format in _formats() for folder in format.usual_folders(project)),
            harness.usual_file(),
        ]
    )


def _agents_memories() -> list[OwnMemory]:
    memories = (agent.own_memory() for agent in AGENTS.values())
    return [memory for memory in memories if memory]


def _formats() -> list[NoteFormat]:
    """The first one that recognises a file or a folder reads it, so the loosest comes last."""
    of_agents = [memory.notes for memory in _agents_memories() if memory.notes]
    return [CodiesNotes(), CindyNotes(), *of_agents, KiyoNotes()]


def _project_instructions(folder: Path) -> list[Path]:
    names = [name for memory in _agents_memories() for name in memory.project_instructions]
    return [folder / name for name in (*names, "MEMORY.md")]


def _global_instructions() -> list[Path]:
    return [path for memory in _agents_memories() for path in memory.global_instructions]


def _collect_under(collection: Collection, top: Path) -> list[str]:
    files = _existing([*_project_instructions(top), *(top / name for name in harness.FILE_NAMES)])
    titles = [_collect_file(collection, file) for file in files]
    folders = list(_note_folders_under(top))
    # With nothing else to choose from, the person meant this folder.
    takes_all = collection.any_project or (len(folders) == 1 and not files)
    for format, folder in folders:
        if takes_all or format.concerns_project(collection, folder):
            format.read_folder(collection, folder)
        else:
            collection.skip_other_project(collection.location(folder))
        titles.append(format.title)
    return titles


def _collect_file(collection: Collection, path: Path) -> str:
    if is_sqlite_file(path):
        harness.read_database(collection, path)
        return "edgar-harness"
    if path.suffix.lower() not in _TEXT_SUFFIXES and ".md." not in path.name:
        raise EdgarError(
            f"{path} is neither Markdown nor edgar-harness's database.",
            "For a JSON export of edgar's, use `edgar memory restore`.",
        )
    formats = _formats()
    indexed = _format_indexed_by(path, formats)
    if indexed:
        indexed.read_folder(collection, path.parent)
        return indexed.title
    text = read_note_file(path)
    for format in formats:
        if format.recognises_file(path, text):
            format.read_file(collection, path, text)
            break
    else:
        collection.take_markdown(path, text, everywhere=path in _global_instructions())
    return "Markdown"


def _format_indexed_by(path: Path, formats: list[NoteFormat]) -> NoteFormat | None:
    """The format of the file's folder, if the file is an index that stands for that folder."""
    is_index = any(path.name in format.index_files for format in formats)
    return _format_of(path.parent, formats) if is_index else None


def _format_of(folder: Path, formats: list[NoteFormat]) -> NoteFormat | None:
    return next((format for format in formats if format.recognises_folder(folder)), None)


def _note_folders_under(top: Path) -> Iterator[NoteFolder]:
    formats = _formats()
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
