"""Cline's command line, set up to talk to the mock."""

import shlex

from tests.clients.lab import CLIENTS

VARIABLES = "CLINE_NO_AUTO_UPDATE=1 CLINE_TELEMETRY_DISABLED=1 CLINE_SESSION_BACKEND_MODE=local"


def set_up(lab):
    program = next(CLIENTS.glob("agents/cline/node_modules/@cline/cli-*/bin/cline"))
    script = f'#!/bin/sh\nexport {VARIABLES}\nexec {shlex.quote(str(program))} "$@"\n'
    lab.write("bin/cline", script).chmod(0o700)
    provider = ("--provider", "openai-compatible", "--baseurl", f"{lab.url}/v1")
    lab.run("cline", "auth", *provider, "--apikey", "dummy-key", "--modelid", "mock-model")
