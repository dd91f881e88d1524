"""Kiyo's memory folder. Models write these files with no program to check them, so read loosely."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from edgar.agents.note_files import markdown_files, peek
from edgar.agents.own_memory import Collector, NoteFormat
from edgar.base.project import Project

_FIELD = r"[-*+][ \t]+[*`]*([A-Za-z_ ]{1,30})[*`]*:[*`]*?(?:[ \t]+(.*))?"
_RETIRED = ("ARCHIVED", "REJECTED", "SUPERSEDED", "REVOKED")
_KIND_BY_TYPE = {"decision": "decision", "proposal": "thread"}
_KIND_BY_FILE = {"known-issues.md": "lesson"}


class _Entry(NamedTuple):
    """A heading, and the `- key: value` bullets under it."""

    line: int
    fields: dict[str, str]

    def word(self, key: str) -> str:
        """The first word of a field, in capitals."""
        return next(iter(re.findall(r"[A-Z]+", self.fields.get(key, "").upper())), "")


class KiyoNotes(NoteFormat):
    title = "Kiyo"
    hidden_folder = ".kiyo"

    def usual_folders(self, project: Project) -> list[Path]:
        return [project.checkout / ".kiyo/memory", project.checkout / ".kiyo/project/memory"]

    def recognises_folder(self, folder: Path) -> bool:
        if folder.name == "memory" and ".kiyo" in folder.parts[-3:]:
            return True
        return any(self.recognises_file(path, peek(path)) for path in markdown_files(folder)[:20])

    def concerns_project(self, collector: Collector, folder: Path) -> bool:
        return collector.wants(str(folder))

    def read_folder(self, collector: Collector, folder: Path) -> None:
        for path in markdown_files(folder):
            self.read_file(collector, path, collector.read(path) or "")

    def recognises_file(self, path: Path, text: str) -> bool:
        return any({"statement", "record_type"} <= entry.fields.keys() for entry in _entries(text))

    def read_file(self, collector: Collector, path: Path, text: str) -> None:
        for entry in _entries(text):
            if {"id", "statement", "record_type"} & entry.fields.keys():
                _read_entry(collector, path, entry)


def _read_entry(collector: Collector, path: Path, entry: _Entry) -> None:
    source, statement = collector.location(path, entry.line), entry.fields.get("statement", "")
    if entry.word("status") in _RETIRED:
        collector.skip(source, f"is {entry.word('status').lower()} there")
    elif re.fullmatch(r"`?<[^<>]*>`?\.?|UNKNOWN|TODO|TBD", statement):
        collector.skip(source, "is a template that was not filled in")
    else:
        if entry.word("verification_status") == "STALE":
            source += " (stale there)"
        kind = _KIND_BY_TYPE.get(entry.word("record_type").lower())
        collector.take(statement, source, kind or _KIND_BY_FILE.get(path.name, "fact"))


def _entries(text: str) -> list[_Entry]:
    entries = [_Entry(1, {})]
    key, in_code = "", False
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith("```"):
            in_code = not in_code
        if in_code:
            key = ""
        elif line.startswith("#"):
            entries.append(_Entry(number, {}))
            key = ""
        else:
            key = _read_line(entries[-1].fields, key, line)
    return entries


def _read_line(fields: dict[str, str], key: str, line: str) -> str:
    """Start a field, or continue the field `key`. Returns the one that the next line continues."""
    bullet = re.fullmatch(_FIELD, line.rstrip())
    if bullet:
        key = bullet[1].strip().lower().replace(" ", "_")
        fields[key] = bullet[2] or ""
        return key
    if not line.strip():
        return "" if fields.get(key) else key
    if not key or line.startswith(("- ", "* ", "```")):
        return ""
    fields[key] = f"{fields[key]} {line.strip()}".strip()
    return key
