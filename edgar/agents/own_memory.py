"""What an agent remembers without edgar: its instruction files and its folders of notes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

from edgar.base.project import Project


class Statement(NamedTuple):
    """One rule of a Markdown file, with its steps and commands."""

    text: str
    line: int
    #: The headings above it, outermost first.
    headings: tuple[str, ...]
    #: Why it cannot be a fact. Empty if it can.
    flaw: str = ""
    last_line: int = 0
    #: The headings and the lead-in that it needs, to mean the same away from its file.
    frame: str = ""
    #: These two are those of a fact.
    topic: str = ""
    anchor: str = ""

    @property
    def framed(self) -> str:
        if not self.frame:
            return self.text
        if self.text.startswith("(part "):
            return f"{self.frame} {self.text}"
        starts_a_block = self.text.startswith(("- ", "```", "~~~", "1. "))
        return f"{self.frame}:\n{self.text}" if starts_a_block else f"{self.frame}: {self.text}"


class Collector(Protocol):
    """Receives what a `NoteFormat` finds. `edgar.memory.importers` implements it."""

    project: Project
    #: The person asked for the notes of other projects too.
    any_project: bool

    def read(self, path: Path) -> str | None:
        """Return a file's text. One that cannot be read is reported as skipped."""

    def statements(self, text: str) -> list[Statement]: ...

    def location(self, path: Path, line: int | None = None) -> str:
        """Return `PATH` or `PATH:LINE`, as a person would write it in this project."""

    def wants(self, folder: str) -> bool:
        """Whether notes that were made while working in `folder` are to be imported."""

    def take(
        self, text: str, source: str, kind: str = "fact", everywhere: bool = False, title: str = ""
    ) -> None:
        """Take a note as one fact. One that is too long is split, and each part gets the title."""

    def take_statement(
        self, path: Path, statement: Statement, everywhere: bool = False
    ) -> None: ...

    def take_markdown(self, path: Path, text: str, everywhere: bool = False) -> None: ...

    def skip(self, source: str, reason: str) -> None: ...

    def skip_other_project(self, source: str) -> None: ...


class NoteFormat(ABC):
    """How one program stores its notes."""

    title: ClassVar[str]
    #: The hidden folder that holds them. A search for notes enters no other hidden folder.
    hidden_folder: ClassVar[str | None] = None
    #: Importing a file with one of these names imports the whole folder.
    index_files: ClassVar[tuple[str, ...]] = ()

    def usual_folders(self, project: Project) -> list[Path]:
        """Where notes about this project would be. The folders need not exist."""
        return []

    @abstractmethod
    def recognises_folder(self, folder: Path) -> bool: ...

    @abstractmethod
    def concerns_project(self, collector: Collector, folder: Path) -> bool: ...

    @abstractmethod
    def read_folder(self, collector: Collector, folder: Path) -> None: ...

    def recognises_file(self, path: Path, text: str) -> bool:
        return False

    def read_file(self, collector: Collector, path: Path, text: str) -> None:
        collector.take_markdown(path, text)


class OwnMemory(NamedTuple):
    #: Markdown files that the agent loads from a project's checkout, or from any folder in it.
    project_instructions: Sequence[str] = ()
    #: Markdown files that it loads in every project.
    global_instructions: Sequence[Path] = ()
    notes: NoteFormat | None = None
    #: Patterns such as `.acme/rules/**/*.md`, for rules whose front matter may name paths.
    rule_files: Sequence[str] = ()
    #: Further files for this project, such as those that its settings name.
    other_instructions: Sequence[Path] = ()
