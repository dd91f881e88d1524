"""What the writers of new sessions share."""

from __future__ import annotations

import hashlib
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from edgar.agents.handover import Handover
from edgar.base.files import write_file
from edgar.base.when import iso
from edgar.transcript.codec import dumps
from edgar.transcript.model import Block, Json


def window_or(setting: object, usual: int) -> int:
    return setting if type(setting) is int and setting > 0 else usual


def data_url(picture: Block) -> str:
    return f"data:{picture.media_type};base64,{picture.data}"


class NewSession:
    def __init__(self, session_id: str, handover: Handover, cwd: Path, title: str = "") -> None:
        self.id = session_id
        self.handover = handover
        self.cwd = str(cwd)
        self.title = title
        # Claude Code orders records by time, so each has a millisecond of its own, before now.
        most_records = 10 + sum(4 + 4 * len(step.blocks) for step in handover.steps)
        self.milliseconds = int(time.time() * 1000) - most_records
        self.started = self.milliseconds / 1000

    def digest(self) -> str:
        """Equal for two sessions that differ only in their ids and times."""
        digest = hashlib.sha256(ascii([self.cwd, self.title, self.handover.summary]).encode())
        for block in self.handover.all_blocks():
            digest.update(ascii([block.kind, block.text, block.data]).encode())
        return digest.hexdigest()[:32]

    def tick(self) -> str:
        """The timestamp of the next record."""
        self.milliseconds += 1
        return iso((self.milliseconds + 0.5) / 1000)


class Writer(ABC):
    #: About what Anthropic's models count for tool output, which is most of a long session.
    bytes_per_token = 3

    def __init__(self, agent_home: Path) -> None:
        self.agent_home = agent_home

    def context_window(self) -> int:
        """In tokens: that of the model in the agent's settings, or of its usual one."""
        return 200_000

    def new_id(self) -> str:
        """An id in the form that the agent gives its own sessions."""
        return str(uuid.uuid4())

    def write(self, session: NewSession) -> None:
        """Make the session appear whole or not at all, and change no file that exists."""
        lines = [dumps(record) + b"\n" for record in self.records(session)]
        write_file(self.path_for(session), lines, replace=False)

    def remove(self, session_id: str, path: Path) -> bool:
        """Take back a session that was just written, and return whether it is gone.

        Override it where `path` holds other sessions too.
        """
        path.unlink(missing_ok=True)
        return True

    @abstractmethod
    def path_for(self, session: NewSession) -> Path: ...

    @abstractmethod
    def records(self, session: NewSession) -> Iterator[Json]: ...
