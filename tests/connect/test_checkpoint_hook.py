"""Turning checkpoints on and off."""

import os
import subprocess
import time

import pytest

from edgar.base.context import Context
from edgar.checkpoints.records import Records
from edgar.checkpoints.store import store_of
from edgar.usecases.connecting import (
    can_take_checkpoints,
    connect,
    disconnect,
    is_outdated,
    takes_checkpoints,
)
from edgar.usecases.doctor import examine
from tests.checkpoints.shop import Live, Shop
from tests.connect.test_connecting import CONNECTABLE, THEIRS, settings, snapshot, write

HOOKED = [agent for agent in CONNECTABLE if can_take_checkpoints(agent)]


@pytest.mark.parametrize("files", [{}, THEIRS], ids=["fresh", "used"])
@pytest.mark.parametrize("agent", HOOKED)
def test_they_stay_as_chosen_and_every_byte_comes_back(context, home, agent, files):
    write(home, files)
    before = snapshot(home)
    connect(context, agent)
    without = snapshot(home)
    assert not takes_checkpoints(context, agent)
    connect(context, agent, checkpoints=True)
    assert takes_checkpoints(context, agent) and not is_outdated(context, agent)
    assert not connect(context, agent).diff and not connect(context, agent, checkpoints=True).diff
    connect(context, agent, checkpoints=False)
    assert snapshot(home) == without
    connect(context, agent, checkpoints=True)
    disconnect(context, agent)
    assert snapshot(home) == before


@pytest.mark.parametrize("agent", HOOKED)
@pytest.mark.parametrize("off", [disconnect, lambda *both: connect(*both, checkpoints=False)])
def test_the_hook_is_removed_without_the_ledger_too(context, agent, off):
    connect(context, agent, checkpoints=True)
    (context.home.data / "connections.json").unlink()
    off(context, agent)
    assert not takes_checkpoints(context, agent)


def test_another_home_takes_the_hook_over(context, home):
    connect(context, "claude", checkpoints=True)
    connect(Context(home / "other"), "claude")
    (group,) = settings(home)["hooks"]["Stop"]
    assert group["hooks"][0]["command"].endswith("other")


def test_the_command_and_doctor_say_who_takes_them(context, cli):
    def state():
        return next(f.message for f in examine(context) if f.topic == "Checkpoints")

    assert state().startswith("Off.")
    assert "takes no checkpoints" in cli("connect", "opencode", "--checkpoints", "--yes").stdout
    assert "up to 1,000 MB" in cli("connect", "codex", "--checkpoints", "--yes").stdout
    assert state() == "On for codex."


@pytest.mark.skipif(os.name == "nt", reason="There the agent waits for the hook.")
def test_the_agent_does_not_wait_and_the_event_stays_text(home):
    context, shop, session = Context(home / "it's a home"), Shop(home / "shop"), Live()
    connect(context, "claude", checkpoints=True)
    command = settings(home)["hooks"]["Stop"][0]["hooks"][0]["command"]
    event = session.event("%s $(touch ran) `touch ran` \\n é " * 10_000).encode()
    with store_of(context.home, shop.folder / ".git").locked():
        done = subprocess.run(command, shell=True, input=event, capture_output=True, timeout=60)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
        assert Records(context.home).between() == []
    deadline = time.monotonic() + 60
    while not (records := Records(context.home).between()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert [record.session for record in records] == [f"claude:{session.id}"]
    assert not (shop.folder / "ran").exists()
