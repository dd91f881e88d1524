"""Hermes Agent in the lab."""

import shlex

from tests.clients.lab import CLIENTS

CONFIG = ".hermes/config.yaml"
SETTINGS = """\
# The mock.
model: {{provider: custom, default: mock-model, base_url: "{url}/v1", api_key: dummy-key,
        context_length: 200000}}
security: {{allow_lazy_installs: false}}
mcp_discovery_timeout: 120
compression:
    protect_last_n: 2  # So that a short session can be compacted.
    protect_first_n: 1
"""


def set_up(lab):
    lab.write(CONFIG, SETTINGS.format(url=lab.url))
    program = shlex.quote(str(CLIENTS / "agents/hermes/bin/hermes"))
    lab.write("bin/hermes", f'#!/bin/sh\nexec {program} "$@"\n').chmod(0o700)


def ask(lab, prompt, resume=None):
    """One turn in print mode, as `Lab.ask` runs it."""
    start = len(lab.requests())
    lab.run(*resume or ["hermes", "chat"], "-Q", "--yolo", "-q", prompt)
    return lab.turn_with(prompt, start)
