"""Answering a hook's event, in the JSON that the agents' hooks share."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from edgar.agents.agent import Agent, Hooks
from edgar.agents.registry import AGENTS
from edgar.base.context import Context
from edgar.base.errors import EdgarError, explain

Json = dict[str, Any]


def answer(data: bytes, home: str | None, agent_name: str | None) -> str:
    """The JSON to print, or nothing."""
    try:
        event = json.loads(data.decode("utf-8-sig", "replace"))
        name = event["hook_event_name"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise EdgarError(
            "That is not a hook's event.", "`edgar connect` sets the hook up."
        ) from None
    agent = _sender(event, agent_name)
    reply = None
    if name == "SessionStart":
        reply = _start(event, home, agent)
    elif name == "UserPromptSubmit":
        reply = _remember(event, home, agent)
    return json.dumps(reply) + "\n" if reply else ""


def _sender(event: Json, name: str | None) -> Agent:
    if name and name in AGENTS and AGENTS[name].hooks:
        return AGENTS[name]
    # The first agent's form of event is the one that the others extend, so any other goes before.
    return [agent for agent in AGENTS.values() if agent.sent_hook_event(event)][-1]


def _context(event: Json, home: str | None, agent: Agent) -> Context:
    # The event's `cwd` can follow the model's `cd`.
    folder = os.environ.get(agent.project_variable) or _text(event, "cwd") or "."
    if not os.path.isdir(folder):
        raise EdgarError(f"The agent's folder, {folder}, is gone.", "Start it in a project.")
    return Context(home, folder)


def _start(event: Json, home: str | None, agent: Agent) -> Json | None:
    from edgar.usecases.hook_start import begin_session

    transcript = _text(event, "transcript_path") if event.get("source") == "resume" else ""
    client = event.get("pid") or os.environ.get((agent.hooks or Hooks()).process_variable)
    try:
        context = _context(event, home, agent)
        text = begin_session(context, agent, _text(event, "session_id"), client, transcript)
    except Exception as error:
        return {"systemMessage": f"edgar gave no brief. {explain(error)}"}
    return _added_context("SessionStart", text) if text else None


def _remember(event: Json, home: str | None, agent: Agent) -> Json | None:
    hooks = agent.hooks or Hooks()
    found = re.fullmatch(rf"(?s)\s*(?:{hooks.remember})(.*)", _text(event, "prompt"))
    if found is None:
        return None
    from edgar.usecases.serving import remember_prompt

    try:
        said = remember_prompt(_context(event, home, agent), agent, event, found[1].strip())
    except Exception as error:
        said = f"Not remembered. {explain(error)}"
    if hooks.can_block:
        return {"decision": "block", "reason": said}
    note = f"edgar has dealt with this request. Call no tool; pass its answer on:\n{said}"
    return {"systemMessage": said, **_added_context("UserPromptSubmit", note)}


def _added_context(event_name: str, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}


def _text(event: Json, field: str) -> str:
    value = event.get(field)
    return value if isinstance(value, str) else ""
