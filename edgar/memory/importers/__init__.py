"""Reading other programs' memory. Nothing here writes, to a source or to edgar's own memory."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from edgar.agents.claude import claude_home
from edgar.agents.codex import codex_home
from edgar.base.errors import EdgarError
from edgar.base.project import Project
from edgar.memory.importers import cindy, claude, codex, codies, harness, kiyo
from edgar.memory.importers.harvest import OTHER_PROJECT, Harvest, read_small
from edgar.memory.importers.prose import import_markdown


class Store(Protocol):
    """A module that reads one kind of folder."""

    def recognises(self, folder: Path) -> bool: ...

    def is_ours(self, harvest: Harvest, folder: Path) -> bool: ...

    def gather(self, harvest: Harvest, folder: Path) -> None: ...


STORES: dict[str, Store] = {
    "Codex": codex,
    "codies-memory": codies,
    "Cindy": cindy,
    "Claude Code": claude,
    "Kiyo": kiyo,
}
INSTRUCTIONS = (
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    "AGENTS.md",
    "GEMINI.md",
    "MEMORY.md",
)

# These bound the search for stores under a folder that is none itself.
_DEEPEST = 5
_MOST_FOLDERS = 2_000
_TEXT_SUFFIXES = ("", ".md", ".markdown", ".mdc", ".txt")


def gather(harvest: Harvest, path: Path) -> str:
    """Read a file, a store, or the stores under a folder. Returns what it was."""
    if path.is_file():
        return _gather_file(harvest, path)
    if not path.is_dir():
        raise EdgarError(f"There is no file or folder {path}. `edgar memory import` lists some.")
    if name := _store_in(path):
        STORES[name].gather(harvest, path)
        return name
    files = _distinct([path / name for name in (*INSTRUCTIONS, "memory.db", ".edgar/memory.db")])
    names = [_gather_file(harvest, file) for file in files]
    stores = list(_stores_under(path))
    for name, folder in stores:
        # With nothing else to choose from, the person meant this one.
        is_only = len(stores) == 1 and not files
        if is_only or harvest.any_project or STORES[name].is_ours(harvest, folder):
            STORES[name].gather(harvest, folder)
        else:
            harvest.skip(harvest.place(folder), OTHER_PROJECT)
        names.append(name)
    if not names:
        raise EdgarError(
            f"{path} holds no memory that edgar knows. Name a Markdown file, edgar-harness's "
            f"memory.db, or a memory folder of {', '.join(STORES)}."
        )
    return ", ".join(dict.fromkeys(names))


def usual_places(project: Project) -> list[Path]:
    """Where other programs keep memory that may concern this project."""
    home = Path(os.path.expanduser("~"))
    slug = claude.folder_name(project.root)
    return _distinct(
        [
            *(project.checkout / name for name in INSTRUCTIONS),
            project.checkout / ".kiyo/memory",
            project.checkout / ".kiyo/project/memory",
            *claude_home().glob(f"projects/{slug}{'*' * (len(slug) == 200)}/memory"),
            *_global_instructions(),
            codex_home() / "memories",
            home / ".edgar/memory.db",
            *sorted(home.glob(".memory/*")),
        ]
    )


def _gather_file(harvest: Harvest, path: Path) -> str:
    if harness.is_database(path):
        harness.gather(harvest, path)
        return "edgar-harness"
    if path.suffix.lower() not in _TEXT_SUFFIXES and ".md." not in path.name:
        raise EdgarError(
            f"{path} is neither Markdown nor edgar-harness's database. "
            "For a JSON export of edgar's, use `edgar memory restore`."
        )
    is_index = path.name in ("MEMORY.md", "memory_summary.md")
    if is_index and (name := _store_in(path.parent)):
        STORES[name].gather(harvest, path.parent)
        return name
    text = read_small(path)
    if cindy.is_shard(path, text):
        cindy.gather_shard(harvest, path, text)
    elif codies.is_record(text):
        codies.gather_record(harvest, path, text)
    elif claude.is_note(text):
        claude.gather_note(harvest, path, text)
    elif kiyo.has_entries(text):
        kiyo.gather_file(harvest, path, text)
    else:
        import_markdown(harvest, path, text, everywhere=path in _global_instructions())
    return "Markdown"


def _global_instructions() -> list[Path]:
    return [claude_home() / "CLAUDE.md", codex_home() / "AGENTS.md"]


def _store_in(folder: Path) -> str | None:
    return next((name for name, store in STORES.items() if store.recognises(folder)), None)


def _stores_under(top: Path) -> Iterator[tuple[str, Path]]:
    folders = [top]
    for folder in folders:
        try:
            if name := _store_in(folder):
                yield name, folder
            elif len(folder.parts) - len(top.parts) < _DEEPEST and len(folders) < _MOST_FOLDERS:
                folders += sorted(filter(_may_hold_a_store, folder.iterdir()))
        except OSError:
            continue


def _may_hold_a_store(path: Path) -> bool:
    hidden = path.name.startswith(".") and path.name not in (
        ".kiyo",
        ".memory",
        ".claude",
        ".codex",
    )
    return not hidden and path.name != "node_modules" and path.is_dir() and not path.is_symlink()


def _distinct(paths: list[Path]) -> list[Path]:
    """Those that exist, each once: CLAUDE.md is often a link to AGENTS.md."""
    found: dict[str, Path] = {}
    for path in filter(os.path.exists, paths):
        found.setdefault(os.path.realpath(path), path)
    return list(found.values())
