"""Connecting Hermes Agent."""

from __future__ import annotations

from edgar.agents.connection import Connector
from edgar.agents.settings import Setting, SettingsFile


class HermesConnector(Connector):
    steps = (
        "Restart Hermes Agent. It gets edgar's tools, but no brief.",
        "It starts servers only if it was installed with its `mcp` extra.",
    )

    def settings(self) -> list[Setting]:
        return [self.server(self.folder / "config.yaml", "mcp_servers")]

    def own_memory_off(self) -> Setting | None:
        off = Setting(self.folder / "config.yaml", ("memory", "memory_enabled"), False)
        return None if SettingsFile(off.path).has(off) else off
