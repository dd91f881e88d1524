"""Connecting OpenClaw."""

from __future__ import annotations

from pathlib import Path

from edgar.agents.connection import SERVER_NAME, Connector
from edgar.agents.settings import Setting


class OpenClawConnector(Connector):
    steps = (
        "Restart OpenClaw. It gets edgar's tools, but no brief.",
        "Whoever can write to it in a chat service can have it use those tools.",
    )
    #: Its settings file, if the person has moved that.
    config: Path | None = None

    def settings(self) -> list[Setting]:
        server = self.server(self.config or self.folder / "openclaw.json", "servers")
        return [server._replace(keys=("mcp", "servers", SERVER_NAME))]
