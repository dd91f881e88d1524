"""Kilo Code. It is built on OpenCode, and stores its sessions alike."""

from __future__ import annotations

from edgar.agents.built_in import BUILT_IN
from edgar.agents.hooks import HOOKS
from edgar.agents.opencode import OpenCode


class Kilo(OpenCode):
    description = BUILT_IN["kilo"]
    hooks = HOOKS[description.name]
    database_variable = "KILO_DB"
    editing_mode = "code"
    # Its exports cannot be told from OpenCode's, and are read as those.
    document_storage = None


AGENT = Kilo()
