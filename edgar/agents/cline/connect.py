"""Connecting Cline. It needs a plug-in: what its hook programs print does not reach the model."""

from __future__ import annotations

from operator import itemgetter
from pathlib import Path
from typing import Any

from edgar.agents.connection import Connector
from edgar.agents.settings import Setting
from edgar.agents.typing_log import was_typed_last


class ClineConnector(Connector):
    steps = ("Restart Cline.", "Type `/remember TEXT` there to remember something.")

    def __init__(self, agent: str, folder: Path, edgar_home: Path | None, data: Path) -> None:
        super().__init__(agent, folder, edgar_home)
        self._data = data

    def settings(self) -> list[Setting]:
        return [
            self.server(self._data / "settings/cline_mcp_settings.json", "mcpServers"),
            self.plugin(self.folder / "plugins/edgar.js", Path(__file__).with_name("plugin.js")),
        ]

    def shows_a_person(self, event: dict[str, Any]) -> bool:
        # It stamps every entry anew when it adds one, so only their order tells anything.
        log = self._data / "cache/user_input_history.jsonl"
        return was_typed_last(log, event["prompt"], itemgetter("prompt"))
