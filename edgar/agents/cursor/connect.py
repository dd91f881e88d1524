"""Connecting Cursor. The editor and `cursor-agent` read the same file."""

from __future__ import annotations

from edgar.agents.connection import Connector
from edgar.agents.settings import Setting


class CursorConnector(Connector):
    steps = ("Restart Cursor, and enable the server if it asks. It gets tools, but no brief.",)

    def settings(self) -> list[Setting]:
        return [self.server(self.folder / "mcp.json", "mcpServers")]
