"""Aider in the lab."""

import shlex

from tests.clients.lab import CLIENTS, words_in

OPTIONS = (
    "--model openai/mock-model --edit-format diff --map-tokens 0 --no-check-update --no-analytics "
    "--no-show-release-notes --no-show-model-warnings --no-gitignore --no-auto-lint"
)


def set_up(lab):
    lab.write(".gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
    program = shlex.quote(str(CLIENTS / "agents/aider/bin/aider"))
    variables = (
        f"OPENAI_API_BASE={lab.url}/v1 OPENAI_API_KEY=dummy-key LITELLM_LOCAL_MODEL_COST_MAP=True"
    )
    script = f'#!/bin/sh\nexport {variables}\nexec {program} {OPTIONS} "$@"\n'
    lab.write("bin/aider", script).chmod(0o700)


def ask(lab, prompt, resume=None):
    """One turn in print mode. Returns its first request: Aider offers the model no tools."""
    start = len(lab.requests())
    lab.run(*resume or ["aider"], "--yes-always", "-m", prompt)
    return next(request for request in lab.requests()[start:] if prompt in words_in(request))
