"""Answering a hook's event, in the JSON that Claude Code, Codex and edgar's Pi extension share."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from edgar.base.context import Context
from edgar.base.errors import EdgarError, explain

Json = dict[str, Any]


def answer(data: bytes, home: str | None, agent: str | None) -> str:
    """The JSON to print, or nothing."""
    try:
        event = json.loads(data.decode("utf-8-sig", "replace"))
        name = event["hook_event_name"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise EdgarError("That is not a hook's event. `edgar connect` sets the hook up.") from None
    agent = agent or _sender(event)
    reply = None
    if name == "SessionStart":
        reply = _start(event, home, agent)
    elif name == "UserPromptSubmit" and (text := _to_remember(event, agent)) is not None:
        reply = _remember(event, home, agent, text)
    return json.dumps(reply) + "\n" if reply else ""


def _sender(event: Json) -> str:
    rollout = os.path.basename(_text(event, "transcript_path")).startswith("rollout-")
    return "codex" if rollout or "turn_id" in event else "claude"


def _context(event: Json, home: str | None, agent: str) -> Context:
    # Claude Code's `cwd` follows its model's `cd`.
    started_in = os.environ.get("CLAUDE_PROJECT_DIR") if agent == "claude" else None
    folder = started_in or _text(event, "cwd") or "."
    if not os.path.isdir(folder):
        raise EdgarError(f"The agent's folder, {folder}, is gone. Start it in a project.")
    return Context(home, folder)


def _start(event: Json, home: str | None, agent: str) -> Json | None:
    from edgar.usecases.starting import begin_session

    transcript = _text(event, "transcript_path") if event.get("source") == "resume" else ""
    client = event.get("pid") or os.environ.get("CLAUDE_PID")
    try:
        context = _context(event, home, agent)
        text = begin_session(context, agent, _text(event, "session_id"), client, transcript)
    except Exception as error:
        return {"systemMessage": f"edgar gave no brief. {explain(error)}"}
    return _added_context("SessionStart", text) if text else None


def _to_remember(event: Json, agent: str) -> str | None:
    # Codex's screen refuses a slash command that it does not know.
    opener = r"/remember(?!\S)|remember:" if agent == "codex" else r"/remember(?!\S)"
    found = re.fullmatch(rf"(?s)\s*(?:{opener})(.*)", _text(event, "prompt"))
    return found[1].strip() if found else None


def _remember(event: Json, home: str | None, agent: str, text: str) -> Json:
    from edgar.usecases.serving import remember_prompt

    try:
        said = remember_prompt(_context(event, home, agent), agent, event, text)
    except Exception as error:
        said = f"Not remembered. {explain(error)}"
    if agent != "codex":
        return {"decision": "block", "reason": said}
    # After a blocked prompt Codex can no longer rewind, so its model is told instead.
    note = f"edgar has dealt with this request. Call no tool; pass its answer on:\n{said}"
    return {"systemMessage": said, **_added_context("UserPromptSubmit", note)}


def _added_context(event_name: str, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}


def _text(event: Json, field: str) -> str:
    value = event.get(field)
    return value if isinstance(value, str) else ""
