"""Connecting Mistral Vibe."""

from __future__ import annotations

from edgar.agents.connection import SERVER_NAME, Connector
from edgar.agents.settings import Setting


class VibeConnector(Connector):
    steps = ("Restart Mistral Vibe. It gets edgar's tools, but no brief.",)

    def settings(self) -> list[Setting]:
        program, *arguments = self.command("mcp")
        # As a list, since Vibe splits a command that is one text at its spaces.
        server = {
            "name": SERVER_NAME,
            "transport": "stdio",
            "command": [program],
            "args": arguments,
        }
        named = f"'name': {SERVER_NAME!r}"
        return [Setting(self.folder / "config.toml", ("mcp_servers",), server, named)]
