"""Starting Pi on a session."""

from __future__ import annotations

import os

from edgar.agents.launching import is_uuid


def command(session_id: str, path: str) -> list[str] | None:
    # An id that a person chose may be a prefix of another, or be in use in another project.
    return ["pi", "--session", session_id if is_uuid(session_id) else os.path.abspath(path)]
