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
        template = Path(__file__).with_name("extension.ts").read_text("utf-8")
        extension = template.replace("EDGAR_COMMAND", json.dumps(self.command("hook")))
        return [
            self.server(self.folder / "mcp.json", "mcpServers", exposure="direct"),
            Setting(self.folder / "extensions" / "edgar.ts", (), extension),
        ]

    def shows_a_person(self, event: dict[str, Any]) -> bool:
        return event.get("mode") == "tui"
