"""Collecting the proposals of one import, and what it left out."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from edgar.agents.note_files import UnreadableNote, read_note_file
from edgar.agents.own_memory import Statement
from edgar.base.errors import EdgarError, explain
from edgar.base.files import file_inside
from edgar.base.project import Project, find_project
from edgar.memory import markdown
from edgar.memory.boundary import Proposal
from edgar.memory.importers import prose
from edgar.memory.model import MAX_CHARACTERS

MAX_FACTS = 10_000

OTHER_PROJECT = "belongs to another project"


class Skip(NamedTuple):
    source: str
    reason: str


class Collection:
    """The `Collector` that each format's reader is handed."""

    longest_fact = MAX_CHARACTERS

    def __init__(self, project: Project, *, any_project: bool = False) -> None:
        self.project = project
        self.any_project = any_project
        self.proposals: list[Proposal] = []
        self.skipped: list[Skip] = []
        self.skipped_other_project = False

    def read(self, path: Path) -> str | None:
        try:
            if file_inside(path.parent, path.name):
                return read_note_file(path)
            reason = "is not a file, or is a link that leaves its folder"
        except UnreadableNote as error:
            reason = error.problem
        except OSError as error:
            reason = f"cannot be read ({error.strerror})"
        except EdgarError as error:
            reason = explain(error)
        self.skip(self.location(path), reason)
        return None

    def statements(self, text: str) -> list[Statement]:
        return prose.statements(text)

    def location(self, path: Path, line: int | None = None) -> str:
        checkout, home = self.project.checkout, os.path.expanduser("~")
        name = str(path)
        if path.is_relative_to(checkout) and path != checkout:
            name = path.relative_to(checkout).as_posix()
        elif path.is_relative_to(home):
            name = f"~/{path.relative_to(home).as_posix()}"
        return f"{name}:{line}" if line else name

    def wants(self, folder: str) -> bool:
        if self.any_project:
            return True
        root = self.project.root
        try:
            path = Path(os.path.realpath(os.path.expanduser(folder)))
            return path.is_relative_to(root) or find_project(path).root == root
        except (OSError, ValueError):  # A note can name a path that is impossible here.
            return False

    def take(self, text: str, source: str, kind: str = "fact", everywhere: bool = False) -> None:
        if len(self.proposals) >= MAX_FACTS:
            raise EdgarError(f"That holds over {MAX_FACTS:,} facts.", "Import it in parts.")
        if text.strip():
            self.proposals.append(Proposal(text.strip(), kind, everywhere, source))
        else:
            self.skip(source, "says nothing")

    def take_statement(self, path: Path, statement: Statement, everywhere: bool = False) -> None:
        source = self.location(path, statement.line)
        if statement.last_line > statement.line:
            source += f"-{statement.last_line}"
        if statement.flaw or not statement.text.strip():
            self.skip(source, statement.flaw or "says nothing")
            return
        self.take(statement.text, source, prose.kind_of(statement), everywhere)
        placed = self.proposals[-1]._replace(topic=statement.topic, anchor=statement.anchor)
        self.proposals[-1] = placed

    def take_markdown(self, path: Path, text: str, everywhere: bool = False) -> None:
        exported, rest = markdown.split_off_exported(text)
        for fact in exported:
            self.take(fact.text, self.location(path, fact.line), fact.kind, everywhere)
        for statement in prose.statements(rest):
            self.take_statement(path, statement, everywhere)

    def skip(self, source: str, reason: str) -> None:
        self.skipped.append(Skip(source, reason))

    def skip_other_project(self, source: str) -> None:
        self.skipped_other_project = True
        self.skip(source, OTHER_PROJECT)
