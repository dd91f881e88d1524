"""Sessions as JSON. These fields are public: add to them, but rename none."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from edgar.base.when import iso
from edgar.sessions.session import Session
from edgar.transcript.source import agent_of, id_of

if TYPE_CHECKING:
    from edgar.transcript.history import History
    from edgar.transcript.model import Message

_FLAGS = ("pinned", "archived", "private", "kept", "adopted")


def session_json(session: Session) -> dict[str, Any]:
    return {
        "id": session.id,
        "agent": session.agent,
        "project": session.project,
        "title": session.title,
        "turns": session.turns,
        "updated": iso(session.updated),
        "parent": session.parent_id,
        "parent_agent": (agent_of(session.parent) or None) if session.parent else None,
        "parent_turn": session.parent_turn,
        "subagent_of": id_of(session.caller) if session.caller else None,
        "cwd": session.cwd,
        "path": session.path,
        "branch": session.branch or None,
        "model": session.model or None,
        "state": session.state,
        "added": session.added,
        "removed": session.removed,
        "tags": list(session.tags),
        **{flag: bool(getattr(session, flag)) for flag in _FLAGS},
        "scripted": session.is_a_programs,
        "damaged_lines": session.damaged,
        "problems": [str(problem) for problem in session.problems],
    }


def message_json(message: Message, unanswered: frozenset[str]) -> dict[str, Any]:
    blocks = []
    for block in message.blocks:
        described: dict[str, Any] = {"kind": block.kind, "text": block.text}
        if block.kind == "tool_call":
            described |= {"name": block.name, "call_id": block.call_id}
            described["interrupted"] = block.call_id in unanswered
        elif block.kind == "tool_result":
            described |= {"call_id": block.call_id, "failed": block.failed}
            described |= {"exit_code": block.exit_code, "answer": block.answer or None}
        blocks.append(described)
    time = iso(message.time) if message.time else None
    return {"turn": message.turn, "role": message.role, "time": time, "blocks": blocks}


def work_json(history: History, for_a_person: bool) -> dict[str, Any]:
    """The files that a session changed or tried to, and its commits."""
    from edgar.redact import redact
    from edgar.transcript.changes import commits, file_changes
    from edgar.transcript.flags import PERSON_ONLY

    hidden = 0 if for_a_person else PERSON_ONLY
    return {
        "start_commit": history.file.scan.start_commit or None,
        "changes": [
            {
                "path": redact(c.path),
                "turn": c.turn,
                "message": c.position,
                "succeeded": c.succeeded,
            }
            for c in file_changes(history)
            if not c.ref.flags & hidden
        ],
        "commits": [
            {
                "sha": c.sha or None,
                "subject": redact(c.subject),
                "turn": c.turn,
                "message": c.position,
            }
            for c in commits(history)
            if not c.ref.flags & hidden
        ],
    }
