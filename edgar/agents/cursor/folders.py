"""Finding the folder that a chat ran in. Cursor has recorded it in a new way several times."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from edgar.agents.content import parsed_json
from edgar.agents.editors import inside, path_of, workspace_folder
from edgar.agents.finding import database_revision, entries, is_folder
from edgar.agents.storage import read_only, rows_as_objects, tables_of
from edgar.base import log
from edgar.base.errors import EdgarError
from edgar.transcript.model import as_list, as_text
from edgar.transcript.source import Revision, file_revision


def own_folder(chat: object) -> str:
    """From a chat's data, or its header."""
    return path_of(inside(chat, "workspaceIdentifier", "uri"))


def listed_folder(db: sqlite3.Connection, chat_id: str) -> str:
    """From the editor's lists of chats, none of which is complete."""
    path = db.execute("PRAGMA database_list").fetchone()[2]
    return _listed_folders(path, database_revision(path)).get(chat_id, "")


@lru_cache(maxsize=2)
def _listed_folders(path: str, _: Revision | None) -> dict[str, str]:
    workspaces = Path(path).parents[1] / "workspaceStorage"
    by_workspace = {e.name: workspace_folder(Path(e.path)) for e in entries(workspaces)}
    folders: dict[str, str] = {}
    for name, folder in by_workspace.items():
        database = str(workspaces / name / "state.vscdb")
        folders |= dict.fromkeys(_chats_of_workspace(database) if folder else (), folder)
    with read_only(path) as db:
        headers = _listed_chats(db, "composer.composerHeaders")
        if "composerHeaders" in tables_of(db):
            for row in rows_as_objects(db, "SELECT * FROM composerHeaders"):
                headers += [{**row, "workspaceIdentifier": {"id": row.get("workspaceId")}}]
                identifier = inside(parsed_json(row.get("value")), "workspaceIdentifier")
                headers += [{**row, "workspaceIdentifier": identifier}]
    for header in headers:
        workspace = as_text(inside(header, "workspaceIdentifier", "id"))
        if folder := own_folder(header) or by_workspace.get(workspace, ""):
            folders[as_text(inside(header, "composerId"))] = folder
    return folders


def _chats_of_workspace(path: str) -> list[str]:
    try:
        if not file_revision(path):
            return []
        with read_only(path) as db:
            chats = _listed_chats(db, "composer.composerData")
    except EdgarError as error:
        log.fault("A workspace of Cursor cannot be read", error)
        return []
    return [as_text(inside(chat, "composerId")) for chat in chats]


def _listed_chats(db: sqlite3.Connection, key: str) -> list[object]:
    if "ItemTable" not in tables_of(db):
        return []
    row = db.execute("SELECT value FROM ItemTable WHERE key = ?", (key,)).fetchone()
    return as_list(inside(parsed_json(row[0]), "allComposers")) if row else []


def folder_of_slug(slug: str, mentioned: Iterable[str]) -> str:
    """A slug has `-` for every sign in a path. The disk tells which, or a path in the session."""
    if slug.isdecimal() or slug == "empty-window":
        return ""
    drive = re.match(r"([A-Za-z])-", slug)
    root = f"{drive[1]}:\\" if drive and os.name == "nt" else "/"
    found = _on_disk(root, _slug(slug).removeprefix(_slug(root)))
    if found:
        return found
    for path in mentioned:
        ends = [separator.start() for separator in re.finditer(r"[/\\]|\Z", path[:1000])]
        found = next((path[:end] for end in ends if _slug(path[:end]) == _slug(slug)), "")
        if found and re.match(r"/|[A-Za-z]:", found):
            return found
    if drive:
        return f"{drive[1]}:" + slug[1:].replace("-", "\\")
    return "/" + slug.replace("-", "/")


def _slug(path: str) -> str:
    """Each word with a `-` after it, so that one slug can start another only at a word's end."""
    return "".join(f"{word}-" for word in re.findall(r"[a-z0-9]+", path.lower()))


def _on_disk(folder: str, rest: str) -> str:
    if not rest:
        return folder
    for entry in sorted(entries(folder), key=lambda entry: (len(entry.name), entry.name)):
        start = _slug(entry.name)
        fits = start and rest.startswith(start) and is_folder(entry)
        if fits and (found := _on_disk(entry.path, rest.removeprefix(start))):
            return found
    return ""
