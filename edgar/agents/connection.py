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
_HOOK_MARK = "-m edgar hook"
#: Runs its arguments in the background, so that the agent waits only for the shell. They go on
#: when the agent's terminal is closed, or the agent is suspended.
_IN_BACKGROUND = 'event=$(cat); trap "" HUP TSTP; { printf %s "$event" | "$@"; } >/dev/null 2>&1 &'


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

    def checkpoint_hook(self) -> Setting | None:
        """The setting that runs the hook at each turn's end, if the agent has one."""
        return None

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
        group = _hook_group(self.command("hook"))
        # After a call, not before: there, no answer or failure can approve or block it.
        groups = {
            "SessionStart": group,
            "UserPromptSubmit": group,
            "PostToolUse": {"matcher": tools, **group},
        }
        return [Setting(path, ("hooks", name), groups[name], _HOOK_MARK) for name in groups]

    def stop_hook(self, path: Path) -> Setting:
        """Windows has no `sh`, so there the agent waits for it."""
        shell = [] if os.name == "nt" else ["/bin/sh", "-c", _IN_BACKGROUND, "sh"]
        group = _hook_group([*shell, *self.command("hook")])
        return Setting(path, ("hooks", "Stop"), group, _HOOK_MARK)


def _hook_group(words: list[str]) -> dict[str, Any]:
    line = shlex.join(words)
    if os.name == "nt":
        line = " ".join(f'"{word}"' if " " in word else word for word in words)
    return {"hooks": [{"type": "command", "command": line, "timeout": HOOK_SECONDS}]}
