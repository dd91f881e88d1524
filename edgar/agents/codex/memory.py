"""Codex's instruction files, and its memory folder, which is one for all projects."""

from __future__ import annotations

import re
from pathlib import Path

from edgar.agents.codex.instructions import NAMES, names_in
from edgar.agents.note_files import markdown_files
from edgar.agents.own_memory import Collector, NoteFormat, OwnMemory, Statement
from edgar.base.project import Project

_RAW_NOTES = ("raw_memories.md", "rollout_summaries")
#: Sections and lines that only help Codex find its notes.
_INDEX_HEADING = r"(?i)what.s in memory|rollout_summary_files|keywords"
_INDEX_LINE = r"(?:scope|applies_to|thread_id|updated_at|cwd|rollout_path):|v\d+$"


def own_memory(home: Path, checkout: Path) -> OwnMemory:
    return OwnMemory(
        project_instructions=names_in(home, checkout),
        global_instructions=[home / name for name in NAMES],
        notes=CodexNotes(home),
    )


class CodexNotes(NoteFormat):
    title = "Codex"
    hidden_folder = ".codex"
    index_files = ("memory_summary.md", "MEMORY.md")

    def __init__(self, home: Path) -> None:
        self._home = home

    def usual_folders(self, project: Project) -> list[Path]:
        return [self._home / "memories"]

    def recognises_folder(self, folder: Path) -> bool:
        if folder.parts[-2:] == (".codex", "memories") or folder == self._home / "memories":
            return True
        return any((folder / name).exists() for name in ("memory_summary.md", *_RAW_NOTES))

    def concerns_project(self, collector: Collector, folder: Path) -> bool:
        return True

    def read_folder(self, collector: Collector, folder: Path) -> None:
        for name in self.index_files:
            path = folder / name
            if path.exists():
                _read_sections(collector, path, collector.read(path) or "")
        for path in markdown_files(folder / "extensions" / "ad_hoc" / "notes"):
            collector.take_markdown(path, collector.read(path) or "", everywhere=True)
        for name in _RAW_NOTES:
            if (folder / name).exists():
                reason = "holds raw notes, which Codex condenses in MEMORY.md"
                collector.skip(collector.location(folder / name), reason)


def _read_sections(collector: Collector, path: Path, text: str) -> None:
    """A section with `applies_to: cwd=…` holds for those folders, and any other everywhere."""
    statements = collector.statements(text)
    folders_by_section = {s.headings[:1]: _folders(s) for s in statements if _folders(s)}
    for statement in statements:
        if _is_index(statement):
            continue
        folders = folders_by_section.get(statement.headings[:1], [])
        if folders and not any(map(collector.wants, folders)):
            collector.skip_other_project(collector.location(path, statement.line))
        else:
            untagged = re.sub(r"(?: ?\[Task \d+\])+$", "", statement.text)
            collector.take_statement(path, statement._replace(text=untagged), not folders)


def _is_index(statement: Statement) -> bool:
    if re.match(_INDEX_LINE, statement.text):
        return True
    return any(re.fullmatch(_INDEX_HEADING, heading) for heading in statement.headings)


def _folders(statement: Statement) -> list[str]:
    listed = re.search(r"applies_to: ?cwd=([^;]*)", statement.text)
    if not listed:
        return []
    parts = [part.strip(" `") for part in re.split(r",|cwd=| (?:and|or|plus) ", listed[1])]
    return [part for part in parts if re.match(r"[/~\\]|\w:\\", part)]
