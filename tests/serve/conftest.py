import json

import pytest


@pytest.fixture
def hook(cli, home):
    def run(name, *arguments, env=None, **fields):
        event = {"hook_event_name": name, "session_id": "s1", "cwd": str(home / "shop"), **fields}
        output = cli(*arguments or ["hook"], input=json.dumps(event), env=env).stdout
        return json.loads(output) if output else None

    return run
