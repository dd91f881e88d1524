"""What an adapter says about connecting its agent to edgar, and the parts that they share."""

from __future__ import annotations

import os
import shlex
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar

from edgar.agents.settings import Setting

SERVER_NAME = "edgar"
HOOK_SECONDS = 15


class Connector(ABC):
    #: What the person still has to do, or should know, once it is connected.
    steps: ClassVar[tuple[str, ...]] = ()

    def __init__(self, agent: str, folder: Path, edgar_home: Path | None) -> None:
        self._agent = agent
        #: Where the agent keeps its settings.
        self.folder = folder
        self._home = edgar_home

    @abstractmethod
    def settings(self) -> list[Setting]:
        """What has to be in the agent's files."""

    def own_memory_off(self) -> Setting | None:
        """The setting that turns off the agent's unreviewed memory, if that is on."""
        return None

    def shows_a_person(self, event: dict[str, Any]) -> bool:
        """Whether the prompt of this hook event was typed on the interactive screen."""
        return False

    def command(self, subcommand: str) -> list[str]:
        # By Python's full path, as an agent's PATH may lack edgar. -P keeps a project's own
        # modules from being imported in place of edgar's.
        start = [Path(sys.executable).as_posix(), "-P", "-m", "edgar", subcommand]
        home = ["--home", self._home.as_posix()] if self._home else []
        return [*start, "--agent", self._agent, *home]

    def server(self, path: Path, table: str, **more: object) -> Setting:
        program, *arguments = self.command("mcp")
        return Setting(path, (table, SERVER_NAME), {"command": program, "args": arguments, **more})

    def hooks(self, path: Path, tools: str) -> list[Setting]:
        """`tools` is a pattern for the names of the tools that can read or edit a file."""
        words = self.command("hook")
        line = shlex.join(words)
        if os.name == "nt":
            line = " ".join(f'"{word}"' if " " in word else word for word in words)
        group = {"hooks": [{"type": "command", "command": line, "timeout": HOOK_SECONDS}]}
        # After a call, not before: there, no answer or failure can approve or block it.
        groups = {
            "SessionStart": group,
            "UserPromptSubmit": group,
            "PostToolUse": {"matcher": tools, **group},
        }
        return [Setting(path, ("hooks", name), groups[name], "-m edgar hook") for name in groups]
