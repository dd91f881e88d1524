"""Pi's print mode."""

from edgar.agents.print_mode import PrintMode

_ARGUMENTS = "--print --no-session --no-tools --no-extensions --no-skills --no-context-files"

PRINT_MODE = PrintMode("pi", lambda run: _ARGUMENTS.split())
