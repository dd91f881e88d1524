"""Connecting OpenCode, or an agent built on it. Its hooks are a plug-in."""

from __future__ import annotations

from operator import itemgetter
from pathlib import Path
from typing import Any

from edgar.agents.connection import SERVER_NAME, Connector
from edgar.agents.place import own_place
from edgar.agents.settings import Setting
from edgar.agents.typing_log import was_typed_last


class OpenCodeConnector(Connector):
    steps = ("Restart it.", "Type `/remember TEXT` there to remember something.")

    def settings(self) -> list[Setting]:
        path = self.folder / f"{self._agent}.jsonc"
        path = path if path.exists() else path.with_suffix(".json")
        server = {"type": "local", "command": self.command("mcp")}
        plugin = self.plugin(
            self.folder / "plugins/edgar.js", Path(__file__).with_name("plugin.js")
        )
        return [Setting(path, ("mcp", SERVER_NAME), server), plugin]

    def shows_a_person(self, event: dict[str, Any]) -> bool:
        state = own_place().folder("XDG_STATE_HOME", ".local/state")
        log = Path(state, self._agent, "prompt-history.jsonl")
        return was_typed_last(log, event["prompt"], itemgetter("input"))
