"""Copilot CLI in the lab."""

import json
import shlex

from tests.clients.lab import CLIENTS

READY = "/ commands"


def set_up(lab):
    trusted = {"trustedFolders": [str(lab.home)]}
    lab.write(".copilot/config.json", json.dumps(trusted, indent=2) + "\n")
    program = shlex.quote(str(CLIENTS / "agents/copilot/node_modules/.bin/copilot"))
    variables = (
        "COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false COPILOT_MODEL=mock-model "
        f"COPILOT_PROVIDER_BASE_URL={lab.url}/v1 "
        # It unpacks itself at its first start, which is slow enough to be done only once.
        f"XDG_CACHE_HOME={shlex.quote(str(CLIENTS / 'agents/copilot/cache'))}"
    )
    lab.write("bin/copilot", f'#!/bin/sh\nexport {variables}\nexec {program} "$@"\n').chmod(0o700)


def ask(lab, prompt, resume=None):
    """One turn in print mode, as `Lab.ask` runs it."""
    start = len(lab.requests())
    lab.run(*resume or ["copilot"], "--allow-all", "-s", "-p", prompt)
    return lab.turn_with(prompt, start)
