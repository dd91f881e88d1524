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
#: Codex and Gemini CLI can give a model's command a terminal. These are set for such commands only.
TOOL_CALL_MARKS = {"CODEX_TOOL_CALL_ID": "codex", "GEMINI_CLI_IN_SHELL": "gemini"}
SESSION_VARIABLES = {
    "claude": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_THREAD_ID",
    "pi": "PI_SESSION_ID",
}
#: The marks that an agent also hands to its own hooks.
_CLIENT_MARKS = {"claude": "CLAUDECODE", "pi": "PI_CODING_AGENT"}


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
    terminal = os.isatty(0)
    for variable, agent in (TOOL_CALL_MARKS if terminal else TOOL_CALL_MARKS | AGENT_MARKS).items():
        if os.environ.get(variable):
            how = "" if terminal else " without a terminal"
            reason = f"it ran{how} in an agent's shell ({variable} is set)"
            session = os.environ.get(SESSION_VARIABLES.get(agent, ""), "")[:200] or None
            return Actor(False, agent, session, reason)
    return Actor(True, "person", None, "")


@contextmanager
def not_a_person(name: str, reason: str, session: str | None = None) -> Iterator[None]:
    """Mark what happens inside as the work of an MCP call, an import or learning."""
    with _through(Actor(False, name, session, reason)):
        yield


@contextmanager
def caught_by_hook(agent: str, session: str | None, *, interactive: bool) -> Iterator[None]:
    """Mark a prompt that an agent's hook caught: a person's only on an interactive screen."""
    marks = {*AGENT_MARKS, *TOOL_CALL_MARKS, "PI_SESSION_ID"} - {_CLIENT_MARKS.get(agent, "")}
    # Claude Code ends this with `_harness` for a hook, and with `_agent` for a model's command.
    by_model = os.environ.get("AI_AGENT", "").endswith("_agent")
    if by_model or any(map(os.environ.get, marks)):
        actor = Actor(False, agent, session, "it came from inside an agent's shell")
    elif not interactive:
        actor = Actor(False, agent, session, f"{agent} did not show that a person typed it")
    else:
        actor = Actor(True, "person", None, "")
    with _through(actor):
        yield


@contextmanager
def _through(actor: Actor) -> Iterator[None]:
    token = _channel.set(actor)
    try:
        yield
    finally:
        _channel.reset(token)
