"""Kiyo's memory folder. Models write these files with no program to check them, so read loosely."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from edgar.memory.importers.harvest import Harvest, markdown_files, peek

_FIELD = r"[-*+][ \t]+[*`]*([A-Za-z_ ]{1,30})[*`]*:[*`]*?(?:[ \t]+(.*))?"
_RETIRED = ("ARCHIVED", "REJECTED", "SUPERSEDED", "REVOKED")
_KIND_BY_TYPE = {"decision": "decision", "proposal": "thread"}
_KIND_BY_FILE = {"known-issues.md": "lesson"}


def recognises(folder: Path) -> bool:
    if folder.name == "memory" and ".kiyo" in folder.parts[-3:]:
        return True
    return any(has_entries(peek(path)) for path in markdown_files(folder)[:20])


def has_entries(text: str) -> bool:
    return any("statement" in entry and "record_type" in entry for _, entry in _entries(text))


def is_ours(harvest: Harvest, folder: Path) -> bool:
    return harvest.is_ours(str(folder))


def gather(harvest: Harvest, folder: Path) -> None:
    for path in markdown_files(folder):
        if text := harvest.read(path):
            gather_file(harvest, path, text)


def gather_file(harvest: Harvest, path: Path, text: str) -> None:
    for line, entry in _entries(text):
        if not {"id", "statement", "record_type"} & set(entry):
            continue
        source, statement = harvest.place(path, line), entry.get("statement", "")
        if (status := _word(entry, "status")) in _RETIRED:
            harvest.skip(source, f"is {status.lower()} there")
        elif re.fullmatch(r"`?<[^<>]*>`?\.?|UNKNOWN|TODO|TBD", statement):
            harvest.skip(source, "is a template that was not filled in")
        else:
            stale = " (stale there)" * (_word(entry, "verification_status") == "STALE")
            kind = _KIND_BY_TYPE.get(_word(entry, "record_type").lower())
            harvest.take(statement, source + stale, kind or _KIND_BY_FILE.get(path.name, "fact"))


def _word(entry: dict[str, str], key: str) -> str:
    return next(iter(re.findall(r"[A-Z]+", entry.get(key, "").upper())), "")


def _entries(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The `- key: value` bullets under each heading, with the heading's line."""
    start, key, in_code = 1, "", False
    entry: dict[str, str] = {}
    for number, line in enumerate(text.split("\n"), 1):
        in_code ^= line.lstrip().startswith("```")
        if in_code:
            key = ""
        elif line.startswith("#"):
            yield start, entry
            start, entry, key = number, {}, ""
        elif bullet := re.fullmatch(_FIELD, line.rstrip()):
            key = bullet[1].strip().lower().replace(" ", "_")
            entry[key] = bullet[2] or ""
        elif key and line.strip() and not line.startswith(("- ", "* ", "```")):
            entry[key] = f"{entry[key]} {line.strip()}".strip()
        elif line.strip() or entry.get(key):
            key = ""
    yield start, entry
