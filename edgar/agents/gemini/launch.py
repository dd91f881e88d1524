"""Starting Gemini CLI on a session."""

from __future__ import annotations

import re


def command(session_id: str, path: str) -> list[str] | None:
    # A number, or `latest`, would name another session.
    plain = re.fullmatch(r"(?a)(?!\d+$)\w[\w-]{7,}", session_id)
    return ["gemini", "--resume", session_id] if plain else None
