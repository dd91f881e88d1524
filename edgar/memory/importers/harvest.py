"""What an import gathers, and the reading that all importers share."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from edgar.base.errors import EdgarError, explain
from edgar.base.files import file_inside
from edgar.base.project import Project, find_project
from edgar.base.text import printable, read_text
from edgar.memory.boundary import Proposal

MAX_FILE_BYTES = 4 * 2**20
MAX_FACTS = 10_000

OTHER_PROJECT = "belongs to another project (--any-project takes it)"


class Skip(NamedTuple):
    source: str
    reason: str


class Harvest:
    def __init__(self, project: Project, *, any_project: bool = False) -> None:
        self.project = project
        self.any_project = any_project
        self.proposals: list[Proposal] = []
        self.skipped: list[Skip] = []

    def take(self, text: str, source: str, kind: str = "fact", everywhere: bool = False) -> None:
        if len(self.proposals) >= MAX_FACTS:
            raise EdgarError(f"That holds over {MAX_FACTS:,} facts. Import it in parts.")
        if text.strip():
            self.proposals.append(Proposal(text.strip(), kind, everywhere, source))
        else:
            self.skip(source, "says nothing")

    def skip(self, source: str, reason: str) -> None:
        self.skipped.append(Skip(source, reason))

    def place(self, path: Path, line: int | None = None) -> str:
        """A path as a person would write it here."""
        name = str(path)
        if path.is_relative_to(self.project.checkout) and path != self.project.checkout:
            name = path.relative_to(self.project.checkout).as_posix()
        elif path.is_relative_to(home := os.path.expanduser("~")):
            name = f"~/{path.relative_to(home).as_posix()}"
        return f"{name}:{line}" if line else name

    def is_ours(self, folder: str) -> bool:
        """Whether what was noted while working in `folder` is wanted."""
        if self.any_project:
            return True
        try:
            path = Path(os.path.realpath(os.path.expanduser(folder)))
            return path.is_relative_to(self.project.root) or (
                find_project(path).root == self.project.root
            )
        except (OSError, ValueError):
            return False

    def read(self, path: Path) -> str | None:
        """One file of a store. If it cannot be read, that is reported and the rest goes on."""
        try:
            if not file_inside(path.parent, path.name):
                raise EdgarError("is not a file, or is a link that leaves its folder")
            return read_small(path)
        except (EdgarError, OSError) as error:
            self.skip(self.place(path), explain(error).removeprefix(str(path)).lstrip(": "))
            return None


def read_small(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise EdgarError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB. Split it up.")
    if "\0" in (text := read_text(path)):
        raise EdgarError(f"{path} is not text. Name a Markdown file or a memory store.")
    # Pasted text brings no-break spaces and colours, which would hide its structure.
    lines = printable(text).replace("\xa0", " ").split("\n")
    return "\n".join(line.rstrip() for line in lines)


def peek(path: Path) -> str:
    """A file's text, or nothing, for recognising a store."""
    try:
        return read_small(path) if path.is_file() else ""
    except (EdgarError, OSError):
        return ""


def markdown_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.[mM][dD]") if not path.name.startswith("."))


def front_matter(text: str, *, strict: bool = False) -> tuple[dict[str, Any], str]:
    """Split off the YAML at the top. Unless `strict`, YAML that a model got wrong is read too."""
    parts = re.match(r"\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)", text, re.DOTALL)
    if not parts:
        return {}, text
    fields = parse_yaml(parts[1] or "")
    if not isinstance(fields, dict):
        pairs = [] if strict else re.findall(r"(?m)^[ \t]*(\w+):[ \t]+(.*)", parts[1] or "")
        fields = {name: value.strip(" \t\"'") for name, value in pairs}
    return (fields, text[parts.end() :]) if fields else ({}, text)


def parse_yaml(text: str) -> Any:
    """Every scalar stays text, so that `no` or a wrong date is not an error."""
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        return None


def field(fields: object, name: str) -> str:
    value = fields.get(name) if isinstance(fields, dict) else None
    return value.strip() if isinstance(value, str) else ""
