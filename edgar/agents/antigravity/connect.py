"""Connecting Antigravity."""

from __future__ import annotations

from edgar.agents.connection import Connector
from edgar.agents.settings import Setting


class AntigravityConnector(Connector):
    steps = ("Restart Antigravity. It gets edgar's tools, but no brief.",)

    def settings(self) -> list[Setting]:
        return [self.server(self.folder / "mcp_config.json", "mcpServers")]
