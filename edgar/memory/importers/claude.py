"""Claude Code's memory folder: one note a file, and MEMORY.md as their index."""

from __future__ import annotations

import re
from pathlib import Path

from edgar.memory.importers.harvest import Harvest, field, front_matter, markdown_files, peek
from edgar.memory.importers.prose import import_markdown, statements, take_statement
from edgar.memory.model import MAX_CHARACTERS

#: The types of note, which Cindy has too.
KIND_BY_TYPE = {"user": "preference", "feedback": "preference", "reference": "reference"}


def folder_name(project: Path) -> str:
    """A longer name is cut here, and given a hash."""
    return re.sub(r"[^A-Za-z0-9]", "-", str(project))[:200]


def recognises(folder: Path) -> bool:
    if folder.name == "memory" and folder.parent.parent.name == "projects":
        return True
    return any(is_note(peek(path)) for path in markdown_files(folder)[:20])


def is_note(text: str) -> bool:
    fields = front_matter(text)[0]
    return bool(field(fields, "name") and _type(fields))


def is_ours(harvest: Harvest, folder: Path) -> bool:
    if folder.parent.parent.name != "projects":
        return harvest.is_ours(str(folder))
    return folder.parent.name[:200] == folder_name(harvest.project.root)


def gather(harvest: Harvest, folder: Path) -> None:
    files = markdown_files(folder)
    names = {path.name for path in files}
    for path in files:
        if (text := harvest.read(path)) is None:
            continue
        if path.name != "MEMORY.md":
            gather_note(harvest, path, text)
            continue
        for statement in statements(text):
            link = re.match(r"\[[^\]]*\]\((?:\./)?([^)]*)\)", statement.text)
            if not (link and link[1] in names):
                take_statement(harvest, path, statement, everywhere=False)


def gather_note(harvest: Harvest, path: Path, text: str) -> None:
    fields, body = front_matter(text)
    description, body = field(fields, "description"), body.strip()
    if not (description or _type(fields)) or (len(body) > MAX_CHARACTERS and not description):
        import_markdown(harvest, path, text)
        return
    if len(body) > MAX_CHARACTERS:
        harvest.skip(
            harvest.place(path), "has a body too long for a fact; its description is taken"
        )
        body = ""
    harvest.take(body or description, harvest.place(path), KIND_BY_TYPE.get(_type(fields), "fact"))


def _type(fields: dict[str, object]) -> str:
    return field(fields.get("metadata"), "type") or field(fields, "type")
