"""OpenClaw in the lab."""

import json
import shlex

from tests.clients.lab import CLIENTS

CONFIG = ".openclaw/openclaw.json"


def set_up(lab):
    provider = {
        "baseUrl": f"{lab.url}/v1",
        "apiKey": "dummy-key",
        "api": "openai-completions",
        "models": [{"id": "mock-model", "name": "Mock", "contextWindow": 200000}],
    }
    defaults = {"model": {"primary": "mock/mock-model"}, "workspace": str(lab.shop)}
    settings = {
        "models": {"providers": {"mock": provider}},
        "agents": {"defaults": {**defaults, "skipBootstrap": True}},
        "plugins": {"enabled": False},
        "update": {"checkOnStart": False},
    }
    lab.write(CONFIG, json.dumps(settings, indent=2) + "\n")
    program = shlex.quote(str(CLIENTS / "agents/openclaw/node_modules/.bin/openclaw"))
    script = f'#!/bin/sh\nexport OPENCLAW_NO_AUTO_UPDATE=1 DO_NOT_TRACK=1\nexec {program} "$@"\n'
    lab.write("bin/openclaw", script).chmod(0o700)


def ask(lab, prompt):
    """One more turn of the same session, in print mode."""
    start, session = len(lab.requests()), "11111111-1111-4111-8111-111111111111"
    lab.run("openclaw", "agent", "--local", "--session-id", session, "-m", prompt)
    return lab.turn_with(prompt, start)
