"""Codex's print mode."""

from __future__ import annotations

import json
import re

from edgar.agents.print_mode import PrintMode, RunProgram
from edgar.base.errors import EdgarError, Remedy

_ARGUMENTS = """
exec --ephemeral --skip-git-repo-check --sandbox read-only --color never -c web_search=disabled
"""
_TOOLS = """
apps browser_use computer_use goals hooks image_generation memories model_catalog_lookup
multi_agent plugins shell_tool sleep_tool unified_exec view_image
"""


def _arguments(run: RunProgram) -> list[str]:
    """Codex has no switch for all tools, and refuses a name that it lacks, so we ask for names."""
    features = re.findall(r"(?m)^\w+", run(["features", "list"]))
    try:
        servers = [server["name"] for server in json.loads(run(["mcp", "list", "--json"]))]
    except (ValueError, LookupError, TypeError):
        raise EdgarError(
            "`codex mcp list --json` gave no list, so Codex's tools cannot be turned off.",
            Remedy.GIVE_MODEL_COMMAND,
        ) from None
    return [
        *_ARGUMENTS.split(),
        *(f"--disable={name}" for name in _TOOLS.split() if name in features),
        *(f"--config=mcp_servers.{name}.enabled=false" for name in servers),
    ]


PRINT_MODE = PrintMode("codex", _arguments)
