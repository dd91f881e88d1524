"""Claude Code's print mode."""

from edgar.agents.print_mode import PrintMode

_ARGUMENTS = (
    "--print",
    "--no-session-persistence",
    *("--tools", ""),
    "--strict-mcp-config",
    "--disable-slash-commands",
    *("--settings", '{"disableAllHooks":true}'),
)

PRINT_MODE = PrintMode("claude", lambda run: list(_ARGUMENTS))
