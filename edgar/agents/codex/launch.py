"""Starting Codex on a session."""

from __future__ import annotations

from pathlib import Path

from edgar.agents.launching import is_uuid


def command(session_id: str, path: str) -> list[str] | None:
    archived = "archived_sessions" in Path(path).parts
    return ["codex", "resume", session_id] if is_uuid(session_id) and not archived else None
