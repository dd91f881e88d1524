"""Connecting Copilot in each build of VS Code that is there."""

from __future__ import annotations

from pathlib import Path

from edgar.agents.connection import Connector
from edgar.agents.settings import Setting


class VsCodeConnector(Connector):
    steps = (
        "Let VS Code start the server when it asks. Copilot gets edgar's tools, but no brief.",
    )

    def __init__(self, agent: str, user_folders: list[Path], edgar_home: Path | None) -> None:
        super().__init__(agent, user_folders[0], edgar_home)
        self._user_folders = user_folders

    def settings(self) -> list[Setting]:
        return [self.server(f / "mcp.json", "servers", type="stdio") for f in self._user_folders]
