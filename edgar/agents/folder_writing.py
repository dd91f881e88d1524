"""Writing a new session for an agent that gives each one a folder."""

from __future__ import annotations

import shutil
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from edgar.agents.handover import Input, Response
from edgar.agents.writing import NewSession, Writer
from edgar.base.files import partial_name, write_file
from edgar.transcript.codec import dumps
from edgar.transcript.model import Block, Json


class FolderWriter(Writer):
    #: Where the transcript lies in the session's folder.
    transcript: ClassVar[Path]

    @abstractmethod
    def folder_for(self, session: NewSession) -> Path: ...

    @abstractmethod
    def other_files(self, session: NewSession) -> Mapping[str, bytes]:
        """What the folder holds beside the transcript, by name."""

    def path_for(self, session: NewSession) -> Path:
        return self.folder_for(session) / self.transcript

    def write(self, session: NewSession) -> None:
        folder = self.folder_for(session)
        partial = partial_name(folder)
        try:
            write_file(partial / self.transcript, json_lines(self.records(session)))
            for name, content in self.other_files(session).items():
                write_file(partial / name, content)
            partial.rename(folder)  # It fails if the folder has anything in it.
        finally:
            shutil.rmtree(partial, ignore_errors=True)

    def remove(self, session_id: str, path: Path) -> bool:
        folder = path.parents[len(self.transcript.parts) - 1]
        if folder.name == session_id:
            shutil.rmtree(folder, ignore_errors=True)
        return not path.exists()


def json_lines(records: Iterable[Json]) -> bytes:
    return b"".join(dumps(record) + b"\n" for record in records)


def steps_of(session: NewSession) -> Iterator[Input | Response]:
    """The summary that the history goes on from comes first, as something injected."""
    if session.handover.summary:
        opening = Input()
        opening.blocks.append(Block("summary", session.handover.summary))
        yield opening
    yield from session.handover.steps


def reply_text(step: Response) -> str:
    """For a format in which a response has one text, before its calls."""
    return "\n\n".join(block.text for block in step.blocks if block.kind == "reply")
