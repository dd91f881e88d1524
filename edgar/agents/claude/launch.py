"""Starting Claude Code on a session."""

from __future__ import annotations

from edgar.agents.launching import is_uuid


def command(session_id: str, path: str) -> list[str] | None:
    return ["claude", "--resume", session_id] if is_uuid(session_id) else None
