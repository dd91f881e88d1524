"""Qwen Code in the lab."""

import json
import shlex

from tests.clients.lab import CLIENTS

READY = "Type your message"
SETTINGS = {
    "security": {"auth": {"selectedType": "openai"}},
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "memory": {"enableManagedAutoMemory": False},
    "ui": {"enableFollowupSuggestions": False},
    "model": {"generationConfig": {"modalities": {"image": True}}},
}


def set_up(lab):
    lab.write(".qwen/settings.json", json.dumps(SETTINGS, indent=2) + "\n")
    program = shlex.quote(str(CLIENTS / "agents/qwen/node_modules/.bin/qwen"))
    variables = f"OPENAI_API_KEY=dummy-key OPENAI_BASE_URL={lab.url}/v1 OPENAI_MODEL=mock-model"
    lab.write("bin/qwen", f'#!/bin/sh\nexport {variables}\nexec {program} "$@"\n').chmod(0o700)


def ask(lab, prompt, resume=None):
    """One turn in print mode, as `Lab.ask` runs it."""
    start = len(lab.requests())
    lab.run(*resume or ["qwen"], "--yolo", "-p", prompt)
    return lab.turn_with(prompt, start)
