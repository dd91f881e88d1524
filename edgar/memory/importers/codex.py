"""Codex's memory folder, which is one for all projects."""

from __future__ import annotations

import re
from pathlib import Path

from edgar.memory.importers.harvest import OTHER_PROJECT, Harvest, markdown_files
from edgar.memory.importers.prose import Statement, import_markdown, statements, take_statement

_OWN_FILES = ("memory_summary.md", "raw_memories.md", "rollout_summaries")
#: Sections and lines that only help Codex find its notes.
_INDEX = r"(?i)what.s in memory|rollout_summary_files|keywords"
_FIELDS = r"(?:scope|applies_to|thread_id|updated_at|cwd|rollout_path):|v\d+$"


def recognises(folder: Path) -> bool:
    is_in_place = (folder.parent.name, folder.name) == (".codex", "memories")
    return is_in_place or any((folder / name).exists() for name in _OWN_FILES)


def is_ours(harvest: Harvest, folder: Path) -> bool:
    return True


def gather(harvest: Harvest, folder: Path) -> None:
    for path in (folder / "memory_summary.md", folder / "MEMORY.md"):
        if path.exists() and (text := harvest.read(path)):
            _gather_groups(harvest, path, text)
    for path in markdown_files(folder / "extensions" / "ad_hoc" / "notes"):
        if text := harvest.read(path):
            import_markdown(harvest, path, text, everywhere=True)
    for path in (folder / "raw_memories.md", folder / "rollout_summaries"):
        if path.exists():
            harvest.skip(harvest.place(path), "holds raw notes, which Codex condenses in MEMORY.md")


def _gather_groups(harvest: Harvest, path: Path, text: str) -> None:
    """What stands under `applies_to: cwd=…` holds for those folders, and the rest everywhere."""
    found = list(statements(text))
    folders = {s.headings[:1]: named for s in found if (named := _folders(s))}
    for statement in found:
        is_index = any(re.fullmatch(_INDEX, heading) for heading in statement.headings)
        if is_index or re.match(_FIELDS, statement.text):
            continue
        named = folders.get(statement.headings[:1], [])
        if named and not any(map(harvest.is_ours, named)):
            harvest.skip(harvest.place(path, statement.line), OTHER_PROJECT)
        else:
            said = re.sub(r"(?: ?\[Task \d+\])+$", "", statement.text)
            take_statement(harvest, path, statement._replace(text=said), everywhere=not named)


def _folders(statement: Statement) -> list[str]:
    if not (listed := re.search(r"applies_to: ?cwd=([^;]*)", statement.text)):
        return []
    parts = re.split(r",|cwd=| (?:and|or|plus) ", listed[1])
    return [path for part in parts if re.match(r"[/~\\]|\w:\\", path := part.strip(" `"))]
