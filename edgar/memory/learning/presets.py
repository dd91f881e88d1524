"""The agents' print modes, with no tools, no hooks and no stored session."""

from __future__ import annotations

import json
import re
from collections.abc import Callable

from edgar.base.errors import EdgarError

PRESETS = {
    "claude": """claude --print --no-session-persistence --tools '' --strict-mcp-config
        --disable-slash-commands --settings '{"disableAllHooks":true}'""",
    "codex": """codex exec --ephemeral --skip-git-repo-check --sandbox read-only --color never
        -c web_search=disabled""",
    "pi": "pi --print --no-session --no-tools --no-extensions --no-skills --no-context-files",
}

_CODEX_TOOLS = """
apps browser_use computer_use goals hooks image_generation memories model_catalog_lookup
multi_agent plugins shell_tool sleep_tool unified_exec view_image
"""


def codex_switches(codex: Callable[[list[str]], str]) -> list[str]:
    """Codex has no one switch for its tools, and refuses a name that it lacks. So ask it."""
    features = re.findall(r"(?m)^\w+", codex(["features", "list"]))
    try:
        servers = [server["name"] for server in json.loads(codex(["mcp", "list", "--json"]))]
    except (ValueError, LookupError, TypeError):
        raise EdgarError(
            "`codex mcp list --json` gave no list, so Codex's tools cannot be turned off. "
            "Give --with a whole command."
        ) from None
    switches = [f"--disable={name}" for name in _CODEX_TOOLS.split() if name in features]
    return switches + [f"--config=mcp_servers.{name}.enabled=false" for name in servers]
