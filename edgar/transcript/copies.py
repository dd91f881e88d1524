"""Whole files that an agent recorded, beside what it showed its model."""

from __future__ import annotations

from typing import NamedTuple


class FileCopy(NamedTuple):
    #: As recorded.
    path: str
    #: None if there was no such file.
    text: str | None
    #: The call that read or edited the file. One of the agent's own snapshots has a `time` instead.
    call_id: str = ""
    #: It is the file as the call left it, not as the call found it.
    after: bool = False
    time: float = 0.0
    #: It is a snapshot that the agent took as a prompt came in.
    at_prompt: bool = False
