"""Connecting Hermes Agent."""

from __future__ import annotations

from edgar.agents.connection import Connector
from edgar.agents.settings import Setting


class HermesConnector(Connector):
    steps = (
        "Restart Hermes Agent. It gets edgar's tools, but no brief.",
        "It starts servers only if it was installed with its `mcp` extra.",
    )

    def settings(self) -> list[Setting]:
        return [self.server(self.folder / "config.yaml", "mcp_servers")]
