"""Aider. All the sessions of a project are in one Markdown file inside that project."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from edgar.agents.agent import Agent
from edgar.agents.built_in import BUILT_IN
from edgar.agents.storage import LoneFile
from edgar.base.when import read_time
from edgar.transcript.source import Revision, Source, file_revision

if TYPE_CHECKING:
    from edgar.transcript.reader import Reader

_RECORDS = "edgar.agents.aider.records"
_HEADING = r"# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) *\n(?=\n*(?:> |#|\Z))"
#: Stands between a start time and what tells the session from others of that second.
_SUFFIX = "~"


class Section(NamedTuple):
    #: In local time, as it is written.
    started: str
    text: str


def read_text(path: str) -> str:
    import io

    from edgar.transcript.stream import open_stream

    with io.TextIOWrapper(open_stream(path), "utf-8-sig", "replace") as stream:
        return stream.read()


@lru_cache(maxsize=2)
def sections_of(path: str, revision: Revision | None) -> list[Section]:
    """`revision` only tells the cache when the file has changed."""
    _, *parts = re.split(f"\n{_HEADING}", f"\n{read_text(path)}")
    return [Section(*pair) for pair in zip(parts[::2], parts[1::2], strict=True)]


class _OneSession(LoneFile):
    def open(self, source: Source) -> IO[bytes]:
        return self._lines(source.path, source.id.partition(_SUFFIX)[0], source.revision.detail[0])


_ONE_SESSION = _OneSession(f"{_RECORDS}:from_section")


class Aider(Agent):
    description = BUILT_IN["aider"]
    suffixes = (".md",)
    shared_store = "history file"
    # Like Aider, it takes all the sessions of a file for one.
    document_storage = LoneFile(f"{_RECORDS}:from_file")

    def folders(self) -> list[Path]:
        """The catalog adds the file of each project that it knows."""
        moved = self.place.variables.get("AIDER_CHAT_HISTORY_FILE", "")
        named = [self.folder_from("AIDER_CHAT_HISTORY_FILE")] if moved else []
        return list(dict.fromkeys([*named, Path(self.place.home, self.description.project_folder)]))

    def paths(self, folder: Path) -> Iterator[str]:
        path = folder / self.description.project_folder if folder.is_dir() else folder
        yield str(path)

    def sources(self, path: str) -> list[Source]:
        whole = file_revision(path)
        if whole is None:
            return []
        sections, found = sections_of(path, whole), []
        repeats: dict[str, int] = {}
        for section in sections:
            repeat = repeats[section.started] = repeats.get(section.started, -1) + 1
            name = f"{section.started}{_SUFFIX}{repeat + 1}" if repeat else section.started
            # Only the last session grows, so the others need not be read again.
            is_last = section is sections[-1]
            modified = whole.modified_ns if is_last else int(read_time(section.started) * 1e9)
            detail = repeat, zlib.crc32(section.text.encode())
            revision = Revision(modified, len(section.text), detail)
            source = Source(self.name, name, name, path, revision, _ONE_SESSION)
            found.append(source._replace(cwd=os.path.dirname(path)))
        return found

    def tell_apart(self, sources: list[Source]) -> list[Source]:
        """Two projects can have a session of the same second. Equal text is a copied project."""
        first = min(sources, key=lambda source: source.path)
        result = []
        for source in sources:
            name = f"{source.id}{_SUFFIX}{zlib.crc32(os.fsencode(source.path)):08x}"
            is_copy = source.revision.detail == first.revision.detail
            result.append(source if is_copy else source._replace(id=name, name=name))
        return result

    def how_to_delete(self, session_id: str) -> str:
        return f"Cut it out of the project's {self.description.project_folder}, or archive it."

    def resume_command(self, session_id: str, path: str) -> list[str]:
        file = os.path.abspath(path)
        return [self.program, "--restore-chat-history", "--chat-history-file", file]

    def reader(self) -> type[Reader[Any]]:
        from edgar.agents.aider.read import AiderReader

        return AiderReader


AGENT = Aider()
