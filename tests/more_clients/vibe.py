"""Mistral Vibe in the lab."""

import shlex

from tests.clients.lab import CLIENTS

CONFIG = ".vibe/config.toml"
SETTINGS = """\
active_model = "mock"
enable_telemetry = false
enable_update_checks = false
enable_auto_update = false

[[providers]]
name = "mock"
api_base = "{url}/v1"
api_key_env_var = "MOCK_KEY"

[[models]]
name = "mock-model"
provider = "mock"
alias = "mock"
"""
# Without the last two, it looks in the system's keyring.
VARIABLES = (
    "MOCK_KEY=dummy-key MISTRAL_API_KEY=dummy-key "
    "PYTHON_KEYRING_BACKEND=keyring.backends.null.Keyring"
)


def set_up(lab):
    lab.write(CONFIG, SETTINGS.format(url=lab.url))
    program = shlex.quote(str(CLIENTS / "agents/vibe/bin/vibe"))
    lab.write("bin/vibe", f'#!/bin/sh\nexport {VARIABLES}\nexec {program} "$@"\n').chmod(0o700)


def ask(lab, prompt, resume=None):
    """One turn in print mode, as `Lab.ask` runs it."""
    start = len(lab.requests())
    lab.run(*resume or ["vibe"], "--trust", "--yolo", "-p", prompt)
    return lab.turn_with(prompt, start)
