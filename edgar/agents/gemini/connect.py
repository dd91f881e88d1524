"""Connecting Gemini CLI. It gets no hook: a resume there drops the prompt that a brief joined."""

from __future__ import annotations

from pathlib import Path

from edgar.agents.connection import Connector
from edgar.agents.gemini import gemini_home
from edgar.agents.settings import Setting


class GeminiConnector(Connector):
    name = "gemini"
    steps = ("Restart Gemini CLI in a folder that it trusts. It gets edgar's tools, but no brief.",)

    def folder(self) -> Path:
        return gemini_home()

    def settings(self) -> list[Setting]:
        return [self.server(self.folder() / "settings.json", "mcpServers")]


CONNECTOR = GeminiConnector
