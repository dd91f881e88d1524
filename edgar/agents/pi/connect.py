"""Connecting Pi, whose hooks are an extension."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from edgar.agents.connection import Connector
from edgar.agents.settings import Setting


class PiConnector(Connector):
    steps = (
        "Restart Pi, or type `/reload` there.",
        "Type `/remember TEXT` there to remember something.",
    )

    def settings(self) -> list[Setting]:
        return [
            self.server(self.folder / "mcp.json", "mcpServers", exposure="direct"),
            self._extension("edgar.ts", "extension.ts"),
        ]

    def checkpoint_hook(self) -> Setting:
        return self._extension("edgar-checkpoints.ts", "checkpoints.ts")

    def _extension(self, name: str, template: str) -> Setting:
        text = Path(__file__).with_name(template).read_text("utf-8")
        text = text.replace("EDGAR_COMMAND", json.dumps(self.command("hook")))
        return Setting(self.folder / "extensions" / name, (), text)

    def shows_a_person(self, event: dict[str, Any]) -> bool:
        return event.get("mode") == "tui"
