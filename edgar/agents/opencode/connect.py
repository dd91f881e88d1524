"""Connecting OpenCode."""

from __future__ import annotations

from edgar.agents.connection import SERVER_NAME, Connector
from edgar.agents.settings import Setting


class OpenCodeConnector(Connector):
    steps = ("Restart OpenCode. It gets edgar's tools, but no brief.",)

    def settings(self) -> list[Setting]:
        path = self.folder / "opencode.jsonc"
        path = path if path.exists() else path.with_suffix(".json")
        server = {"type": "local", "command": self.command("mcp")}
        return [Setting(path, ("mcp", SERVER_NAME), server)]
