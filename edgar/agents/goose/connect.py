"""Connecting Goose, which calls an MCP server an extension."""

from __future__ import annotations

from edgar.agents.connection import SERVER_NAME, Connector
from edgar.agents.settings import Setting


class GooseConnector(Connector):
    steps = ("Start a new session in Goose. It gets edgar's tools, but no brief.",)

    def settings(self) -> list[Setting]:
        program, *arguments = self.command("mcp")
        extension = {
            "enabled": True,
            "type": "stdio",
            "name": SERVER_NAME,
            "description": "Past sessions, and the facts that the user has approved.",
            "cmd": program,
            "args": arguments,
        }
        return [Setting(self.folder / "config.yaml", ("extensions", SERVER_NAME), extension)]
