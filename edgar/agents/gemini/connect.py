"""Connecting Gemini CLI. It gets no hook: a resume there drops the prompt that a brief joined."""

from __future__ import annotations

from edgar.agents.connection import Connector
from edgar.agents.settings import Setting


class GeminiConnector(Connector):
    steps = ("Restart Gemini CLI in a folder that it trusts. It gets edgar's tools, but no brief.",)

    def settings(self) -> list[Setting]:
        return [self.server(self.folder / "settings.json", "mcpServers")]
