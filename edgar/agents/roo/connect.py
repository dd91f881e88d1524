"""Connecting Roo Code, in each editor that has it."""

from __future__ import annotations

from pathlib import Path

from edgar.agents.connection import Connector
from edgar.agents.settings import Setting


class RooConnector(Connector):
    steps = ("Roo Code picks the server up by itself. It gets edgar's tools, but no brief.",)

    def __init__(self, agent: str, folders: list[Path], edgar_home: Path | None) -> None:
        super().__init__(agent, folders[0], edgar_home)
        self._folders = folders

    def settings(self) -> list[Setting]:
        paths = (folder / "settings" / "mcp_settings.json" for folder in self._folders)
        return [self.server(path, "mcpServers") for path in paths]
