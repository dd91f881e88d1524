"""Who is acting: a person, or something that works for one."""

from __future__ import annotations

import os
from collections import namedtuple
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

#: Variables that agents set in the shells that they give their models.
AGENT_MARKS = {
    "CLAUDECODE": "claude",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "PI_CODING_AGENT": "pi",
    "GEMINI_CLI": "gemini",
    "OPENCODE": "opencode",
}


class Actor(namedtuple("Actor", "person name session reason")):
    person: bool
    #: "person", an agent's name, "import" or "learn".
    name: str
    session: str | None
    #: Why this is not a person, as a clause: "it came from an MCP call".
    reason: str


_channel: ContextVar[Actor | None] = ContextVar("channel", default=None)


def current_actor() -> Actor:
    """The one place that decides who is a person."""
    if channel := _channel.get():
        return channel
    if not os.isatty(0):
        for variable, agent in AGENT_MARKS.items():
            if os.environ.get(variable):
                reason = f"it ran without a terminal in an agent's shell ({variable} is set)"
                return Actor(False, agent, None, reason)
    return Actor(True, "person", None, "")


@contextmanager
def not_a_person(name: str, reason: str, session: str | None = None) -> Iterator[None]:
    """Mark what happens inside as the work of an MCP call, an import or learning."""
    with _through(Actor(False, name, session, reason)):
        yield


@contextmanager
def _through(actor: Actor) -> Iterator[None]:
    token = _channel.set(actor)
    try:
        yield
    finally:
        _channel.reset(token)
