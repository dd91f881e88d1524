"""Starting OpenCode on a session."""

from __future__ import annotations

import re


def command(session_id: str, path: str) -> list[str] | None:
    plain = re.fullmatch(r"(?a)\w[\w-]*", session_id)
    return ["opencode", "--session", session_id] if plain else None
