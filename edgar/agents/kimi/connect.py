"""Connecting Kimi Code."""

from __future__ import annotations

import hashlib
import os
from operator import itemgetter
from typing import Any

from edgar.agents.connection import HOOK_MARK, HOOK_SECONDS, Connector
from edgar.agents.hooks import COMPACTED, PROMPT, START, TURN_END
from edgar.agents.settings import Setting
from edgar.agents.typing_log import was_typed_last


class KimiConnector(Connector):
    steps = ("Restart Kimi Code.", "Type `/remember TEXT` there to remember something.")

    def settings(self) -> list[Setting]:
        hooks = [self._hook(event, self.hook_line()) for event in (START, PROMPT, COMPACTED)]
        return [self.server(self.folder / "mcp.json", "mcpServers"), *hooks]

    def checkpoint_hook(self) -> Setting:
        return self._hook(TURN_END, self.hook_line(in_background=True))

    def shows_a_person(self, event: dict[str, Any]) -> bool:
        name = hashlib.md5(os.fsencode(str(event.get("cwd"))), usedforsecurity=False).hexdigest()
        log = self.folder / "user-history" / f"{name}.jsonl"
        return was_typed_last(log, event["prompt"], itemgetter("content"))

    def _hook(self, event: str, line: str) -> Setting:
        """The hooks of all events stand in one list."""
        hook = {"event": event, "command": line, "timeout": HOOK_SECONDS}
        return Setting(self.folder / "config.toml", ("hooks",), hook, f"{HOOK_MARK}\n{event!r}")
