"""Claude Code's instruction files, and its memory folder: one note a file, and an index."""

from __future__ import annotations

import re
from pathlib import Path

from edgar.agents.note_files import KIND_BY_NOTE_TYPE, Note, field, markdown_files, parse_note, peek
from edgar.agents.own_memory import Collector, NoteFormat, OwnMemory
from edgar.base.project import Project

_INDEX = "MEMORY.md"
#: Claude Code cuts a longer folder name here, and adds a hash.
_LONGEST_NAME = 200


def own_memory(home: Path) -> OwnMemory:
    return OwnMemory(
        project_instructions=["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"],
        global_instructions=[home / "CLAUDE.md"],
        notes=ClaudeNotes(home),
    )


def folder_name(project: Path) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", str(project))[:_LONGEST_NAME]


class ClaudeNotes(NoteFormat):
    title = "Claude Code"
    hidden_folder = ".claude"
    index_files = (_INDEX,)

    def __init__(self, home: Path) -> None:
        self._home = home

    def usual_folders(self, project: Project) -> list[Path]:
        name = folder_name(project.root)
        if len(name) == _LONGEST_NAME:
            name += "*"
        return list(self._home.glob(f"projects/{name}/memory"))

    def recognises_folder(self, folder: Path) -> bool:
        if folder.name == "memory" and folder.parent.parent.name == "projects":
            return True
        return any(self.recognises_file(path, peek(path)) for path in markdown_files(folder)[:20])

    def concerns_project(self, collector: Collector, folder: Path) -> bool:
        if folder.parent.parent.name != "projects":
            return collector.wants(str(folder))
        return folder.parent.name[:_LONGEST_NAME] == folder_name(collector.project.root)

    def read_folder(self, collector: Collector, folder: Path) -> None:
        files = markdown_files(folder)
        for path in files:
            text = collector.read(path)
            if text is None:
                continue
            if path.name == _INDEX:
                _read_index(collector, path, text, {file.name for file in files})
            else:
                self.read_file(collector, path, text)

    def recognises_file(self, path: Path, text: str) -> bool:
        note = parse_note(text)
        return bool(field(note.fields, "name") and _type(note))

    def read_file(self, collector: Collector, path: Path, text: str) -> None:
        note, source = parse_note(text), collector.location(path)
        description, body = field(note.fields, "description"), note.body.strip()
        too_long = len(body) > collector.longest_fact
        if not description and (too_long or not _type(note)):
            collector.take_markdown(path, text)
            return
        if too_long:
            collector.skip(source, "has a body too long for a fact; its description is taken")
            body = ""
        collector.take(body or description, source, KIND_BY_NOTE_TYPE.get(_type(note), "fact"))


def _read_index(collector: Collector, path: Path, text: str, note_names: set[str]) -> None:
    """Take what the index says itself, and leave out its links to the notes."""
    for statement in collector.statements(text):
        link = re.match(r"\[[^\]]*\]\((?:\./)?([^)]*)\)", statement.text)
        if not (link and link[1] in note_names):
            collector.take_statement(path, statement)


def _type(note: Note) -> str:
    return field(note.fields.get("metadata"), "type") or field(note.fields, "type")
