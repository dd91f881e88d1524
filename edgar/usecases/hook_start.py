"""What happens when an agent's session starts. The agent waits for it, so it imports little."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from edgar.agents.agent import Agent
from edgar.base import log
from edgar.base.context import Context
from edgar.usecases.memory.brief import brief

# Notes of running sessions share this many files, so that none needs cleaning up.
_SLOTS = 256


def begin_session(
    context: Context, agent: Agent, session: str, client: object = None, transcript: str = ""
) -> str:
    """Return the brief. `client` is the agent's process id, `transcript` that of a resumed one."""
    if str(client).isdecimal():
        try:
            _note_session(context, agent.name, int(str(client)), session)
        except (OSError, ValueError) as error:  # The brief matters more than the note.
            log.fault("Cannot note the running session", error)
    text = brief(context, agent=agent).text
    return "" if text and transcript and agent.still_has_brief(transcript, text) else text


def running_session(context: Context, agent: str, client: int) -> str | None:
    """The session that this process last started. Few agents tell an MCP server reliably."""
    with suppress(OSError, ValueError):  # There is no note if no hook is set up.
        owner, _, session = _slot(context, client).read_text("utf-8").partition("\n")
        if owner == f"{agent} {client}":
            return session or None
    return None


def _slot(context: Context, client: int) -> Path:
    return context.home.cache / "running" / str(client % _SLOTS)


def _note_session(context: Context, agent: str, client: int, session: str) -> None:
    from edgar.base.folders import make_folder

    make_folder((path := _slot(context, client)).parent)
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(f"{agent} {client}\n{session[:200]}".encode())
