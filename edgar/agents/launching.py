"""Starting an agent on one of its own sessions."""

from __future__ import annotations

import re
import shutil
from importlib import import_module
from typing import Protocol, cast

#: The agents that have a program to start. Each program has its agent's name.
LAUNCHABLE = ("claude", "codex", "pi", "gemini", "opencode")


class Launcher(Protocol):
    """An adapter's `launch` module."""

    def command(self, session_id: str, path: str) -> list[str] | None:
        """None if the agent cannot open that session as it is."""


def command_for(agent: str, session_id: str, path: str) -> list[str] | None:
    if agent not in LAUNCHABLE:
        return None
    return cast(Launcher, import_module(f"edgar.agents.{agent}.launch")).command(session_id, path)


def is_installed(agent: str) -> bool:
    return shutil.which(agent) is not None


def is_uuid(session_id: str) -> bool:
    """Ids come from files. Only one of a known form is safe on a command line."""
    return re.fullmatch(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", session_id) is not None
