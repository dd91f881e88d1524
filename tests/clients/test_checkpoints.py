"""Each real client's turns end with a checkpoint, which holds what a shell command did."""

import time

import pytest

from tests.checkpoints.shop import Shop, checkpoint_of, files_in
from tests.clients.lab import PATIENCE_SECONDS
from tests.clients.test_memory import HOOKED

COMMANDS = ("echo two >app.py; echo x >out.log; echo new >new.txt", "rm -r docs; echo 3 >app.py")


@pytest.fixture
def shop(lab, agent, monkeypatch):
    monkeypatch.delenv("EDGAR_HOME")  # The clients' hooks use the usual folders.
    shop = Shop(lab.shop)
    lab.edgar("connect", agent, "--checkpoints", "--yes")
    if agent == "codex":  # Its hooks are trusted on its start screen.
        lab.interactive(agent).close()
    return shop


def end_of_turn(lab, number):
    """Waits for that many checkpoints in all. Returns the files that the last should hold."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while sum(len(s["checkpoints"]) for s in lab.edgar("checkpoints", "--json")) < number:
        assert time.monotonic() < deadline, lab.edgar("doctor")
    return {name: data for name, data in files_in(lab.shop).items() if name != "out.log"}


def assert_exact(shop, session, ends):
    assert ends[0]["new.txt"] == b"new\n" and "docs/guide.md" not in ends[1]
    assert [shop.files_at(session, turn) for turn in (1, 2)] == ends
    assert [checkpoint_of(session, turn).late for turn in (1, 2)] == [[], []]


@pytest.mark.parametrize("agent", HOOKED)
def test_checkpoints_outlast_print_mode_and_follow_a_native_fork(lab, shop, agent):
    lab.ask(agent, f"RUN: {COMMANDS[0]}")
    ends = [end_of_turn(lab, 1)]
    (session,) = [session["id"] for session in lab.edgar("list", "--json")]
    lab.ask(agent, f"RUN: {COMMANDS[1]}", lab.edgar("resume", session, "--json")["argv"])
    ends.append(end_of_turn(lab, 2))
    assert_exact(shop, session, ends)
    made = lab.edgar("fork", f"{session}@1", "--worktree", lab.home / "again", "--json")
    assert files_in(lab.home / "again") == ends[0]
    states = {file["path"]: file["state"] for file in made["files"]}
    # The command also wrote an ignored file, which no checkpoint holds.
    assert states == {"app.py": "exact", "new.txt": "exact", "out.log": "uncertain"}

    forking = {
        "claude": ["--resume", session, "--fork-session"],
        "codex": ["fork", session],
        "pi": ["--fork", session],
    }
    lab.ask(agent, "RUN: echo fork >app.py", [agent, *forking[agent]])
    last = end_of_turn(lab, 3)
    (fork,) = {session["id"] for session in lab.edgar("list", "--json")} - {session, made["id"]}
    assert_exact(shop, fork, ends)
    assert shop.files_at(fork, 3) == last


@pytest.mark.parametrize("agent", HOOKED)
def test_checkpoints_on_the_interactive_screen(lab, shop, agent):
    screen, ends = lab.interactive(agent), []
    for number, command in enumerate(COMMANDS, 1):
        screen.say(f"RUN: {command}")
        ends.append(end_of_turn(lab, number))
    (session,) = lab.edgar("list", "--json")
    assert_exact(shop, session["id"], ends)


@pytest.mark.parametrize("agent", HOOKED)
def test_checkpoints_that_fail_do_not_fail_the_turn(lab, shop, agent):
    lab.write(".local/share/edgar/checkpoints/checkpoints.db", "damaged" * 100)
    start, log = len(lab.requests()), lab.home / ".cache/edgar/edgar.log"
    lab.ask(agent, "Hello")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (log.exists() and "Cannot take a checkpoint" in log.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert sum(bool(request.get("tools")) for request in lab.requests()[start:]) == 1
    assert lab.edgar("outline", "last", "--json")["state"] == "finished"
