"""Kilo Code. It is built on OpenCode, and stores its sessions alike."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from edgar.agents.built_in import BUILT_IN
from edgar.agents.opencode import OpenCode

if TYPE_CHECKING:
    from edgar.agents.connection import Connector


class Kilo(OpenCode):
    description = BUILT_IN["kilo"]
    database_variable = "KILO_DB"
    editing_mode = "code"
    # Its exports cannot be told from OpenCode's, and are read as those.
    document_storage = None

    def connector(self, edgar_home: Path | None) -> Connector | None:
        return None


AGENT = Kilo()
