"""Kilo Code in the lab."""

import shlex

from tests.clients.lab import CLIENTS

VARIABLES = (
    "KILO_DISABLE_AUTOUPDATE=1 KILO_DISABLE_MODELS_FETCH=1 KILO_DISABLE_DEFAULT_PLUGINS=1 "
    "KILO_DISABLE_LSP_DOWNLOAD=1 KILO_DISABLE_CLAUDE_CODE=1 KILO_TELEMETRY_LEVEL=off "
    "KILO_NO_DAEMON=1 npm_config_offline=true"
)


def set_up(lab):
    lab.write(".config/kilo/kilo.json", (lab.home / ".config/opencode/opencode.json").read_text())
    program = shlex.quote(
        str(CLIENTS / "agents/kilo/node_modules/@kilocode/cli-linux-x64/bin/kilo")
    )
    lab.write("bin/kilo", f'#!/bin/sh\nexport {VARIABLES}\nexec {program} "$@"\n').chmod(0o700)


def ask(lab, prompt, resume=None):
    """One turn in print mode, as `Lab.ask` runs it."""
    start = len(lab.requests())
    lab.run("kilo", "run", "--auto", *(resume or [])[1:], input=prompt)
    return lab.turn_with(prompt, start)
