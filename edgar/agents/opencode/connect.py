"""Connecting OpenCode."""

from __future__ import annotations

from pathlib import Path

from edgar.agents.agent import folder_from
from edgar.agents.connection import SERVER_NAME, Connector
from edgar.agents.settings import Setting


class OpenCodeConnector(Connector):
    name = "opencode"
    steps = ("Restart OpenCode. It gets edgar's tools, but no brief.",)

    def folder(self) -> Path:
        return folder_from("XDG_CONFIG_HOME", "~/.config") / "opencode"

    def settings(self) -> list[Setting]:
        path = self.folder() / "opencode.jsonc"
        path = path if path.exists() else path.with_suffix(".json")
        server = {"type": "local", "command": self.command("mcp")}
        return [Setting(path, ("mcp", SERVER_NAME), server)]


CONNECTOR = OpenCodeConnector
