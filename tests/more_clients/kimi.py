"""Kimi Code in the lab."""

import shlex

from tests.clients.lab import CLIENTS

READY = "context: "
CONFIG = """\
default_model = "mock"
telemetry = false

[providers.mock]
type = "openai"
base_url = "{url}/v1"
api_key = "dummy-key"

[models.mock]
provider = "mock"
model = "mock-model"
max_context_size = 200000
capabilities = ["image_in", "tool_use"]
"""


def set_up(lab):
    lab.write(".kimi-code/config.toml", CONFIG.format(url=lab.url))
    program = shlex.quote(str(CLIENTS / "agents/kimi/node_modules/.bin/kimi"))
    variables = "KIMI_DISABLE_TELEMETRY=1 KIMI_CODE_NO_AUTO_UPDATE=1"
    lab.write("bin/kimi", f'#!/bin/sh\nexport {variables}\nexec {program} "$@"\n').chmod(0o700)


def ask(lab, prompt, resume=None):
    """One turn in print mode, as `Lab.ask` runs it."""
    start = len(lab.requests())
    lab.run(*resume or ["kimi"], "-p", prompt)
    return lab.turn_with(prompt, start)
