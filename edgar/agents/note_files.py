"""Reading the Markdown files, often with YAML at the top, in which programs store notes."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple

from edgar.base.errors import EdgarError
from edgar.base.text import printable, read_text

MAX_FILE_BYTES = 4 * 2**20

#: The kind of fact for each `type` in a note's front matter. Any other type is a plain fact.
KIND_BY_NOTE_TYPE = {"user": "preference", "feedback": "preference", "reference": "reference"}


class UnreadableNote(EdgarError):
    def __init__(self, path: Path, problem: str, remedy: str) -> None:
        super().__init__(f"{path} {problem}.", remedy)
        #: The cause without the path, such as "is not text".
        self.problem = problem


class Note(NamedTuple):
    #: The YAML at the top. Empty if there is none.
    fields: dict[str, Any]
    body: str


def read_note_file(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UnreadableNote(path, f"is over {MAX_FILE_BYTES >> 20} MiB", "Split it up.")
    text = read_text(path)
    if "\0" in text:
        raise UnreadableNote(path, "is not text", "Name a Markdown file or a memory store.")
    # Pasted text brings no-break spaces and colours, which would hide its structure.
    lines = printable(text).replace("\xa0", " ").split("\n")
    return "\n".join(line.rstrip() for line in lines)


def peek(path: Path) -> str:
    """Return a file's text, for recognising a format. A file that cannot be read has none."""
    try:
        return read_note_file(path) if path.is_file() else ""
    except (EdgarError, OSError):
        return ""


def markdown_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.[mM][dD]") if not path.name.startswith("."))


def parse_note(text: str, *, strict: bool = False) -> Note:
    """Split off the YAML at the top. Unless `strict`, YAML that a model got wrong is read too."""
    front = re.match(r"\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)", text, re.DOTALL)
    if not front:
        return Note({}, text)
    fields = parse_yaml(front[1] or "")
    if not isinstance(fields, dict):
        fields = {} if strict else _loose_fields(front[1] or "")
    return Note(fields, text[front.end() :]) if fields else Note({}, text)


def _loose_fields(front: str) -> dict[str, Any]:
    """Cursor writes `globs: **/*.py`, and models write colons in values. Neither is YAML."""
    fields: dict[str, Any] = {}
    for name, value, lines in re.findall(r"(?m)^[ \t]*(\w+):(?=\s)(.*)((?:\n[ \t]*- .*)*)", front):
        listed = [item.strip(" \t\"'") for item in re.findall(r"(?m)^[ \t]*- (.*)", lines)]
        fields[name] = listed or re.sub(r"^\[(.*)\]$", r"\1", value.strip()).strip("\"'")
    return fields


def parse_yaml(text: str) -> Any:
    """Every scalar stays text, so that `no` or a wrong date is not an error."""
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        return None


def field(fields: object, name: str) -> str:
    """Return a text field, or "" if it is missing or is not text."""
    value = fields.get(name) if isinstance(fields, dict) else None
    return value.strip() if isinstance(value, str) else ""
