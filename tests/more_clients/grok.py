"""Grok Build in the lab."""

import shlex

from tests.clients.lab import CLIENTS, words_in

READY = "mock-model"
CONFIG = """\
[models]
default = "mock"

[model.mock]
model = "mock-model"
base_url = "{url}/v1"
api_key = "dummy-key"
context_window = 200000
"""


def set_up(lab):
    lab.write(".grok/config.toml", CONFIG.format(url=lab.url))
    program = shlex.quote(str(CLIENTS / "agents/grok/grok"))
    variables = "GROK_DISABLE_AUTOUPDATER=1 GROK_TELEMETRY_ENABLED=0"
    lab.write("bin/grok", f'#!/bin/sh\nexport {variables}\nexec {program} "$@"\n').chmod(0o700)


def ask(lab, prompt, resume=None):
    """One turn in print mode."""
    start = len(lab.requests())
    lab.run(*resume or ["grok"], "--always-approve", "-p", prompt)
    return turn_with(lab, prompt, start)


def turn_with(lab, prompt, start=0):
    """The first request of a turn. Others, which offer tools too, name it and sum it up."""
    turns = (r for r in lab.requests()[start:] if len(r.get("tools", ())) > 1)
    return next((request for request in turns if prompt in words_in(request)), None)
