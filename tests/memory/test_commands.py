import json

import pytest
from click.testing import CliRunner

from edgar.base.errors import UsageError
from edgar.cli.memory import memory as group


def run(*arguments):
    return CliRunner().invoke(group, arguments, catch_exceptions=False).stdout


def run_json(*arguments):
    return json.loads(run(*arguments, "--json"))


def test_add_gives_the_promised_fields():
    run("add", "Indent", "Python files with tabs")
    fact = run_json("add", "Indent Python files with spaces", "--global", "--kind", "preference")
    promised = {
        "id": 2,
        "text": "Indent Python files with spaces",
        "status": "pending",
        "scope": "global",
        "kind": "preference",
        "provenance": "person",
        "replaces": 1,
    }
    assert {name: fact[name] for name in promised} == promised


def test_a_facts_life_on_the_command_line():
    assert run_json("propose", "Deploy on Fridays")["status"] == "pending"
    assert run_json("recall", "deploy") == []
    assert run_json("reject", "[1]")["status"] == "rejected"
    assert run_json("list") == []
    assert run_json("undo")["facts"][0]["status"] == "pending"
    assert run_json("confirm", "1")["status"] == "active"
    assert run_json("pin", "#1")["pinned"]
    assert run("list") == "[1] Deploy on Fridays  (pinned)\n"
    assert "- [1] Deploy on Fridays\n" in run("brief")
    assert "1 active" in run("status")
    assert "confirm by person: pending → active" in run("show", "1")
    assert run_json("forget", "1")["status"] == "forgotten"
    assert len(run_json("list", "--status", "all")) == 1
    actions = [entry["action"] for entry in run_json("log", "--since", "today", "--all")]
    assert actions == ["forget", "pin", "confirm", "undo", "reject", "propose"]
    assert "undo of 2" in run("log")


@pytest.mark.parametrize("id", ["x", "1.5", "²", "9" * 30])
def test_what_is_no_id_is_wrong_usage(id):
    with pytest.raises(UsageError):
        run("show", id)


def test_errors_are_one_line(cli):
    assert len(cli("memory", "forget", "7", code=1).stderr.splitlines()) == 1


def test_stored_text_is_made_safe_on_the_way_out_too(context, memory):
    import os
    import sqlite3
    from contextlib import closing

    memory.add("Deploy on Fridays")
    secret = os.urandom(16).hex()
    with closing(sqlite3.connect(context.home.data / "memory.db")) as db, db:
        db.execute("UPDATE facts SET text = ?", (f"Deploy \x1b]0;x\x07with token = {secret}",))
    for command in ("list", "brief", "show 1", "log", "recall deploy", "export", "export --json"):
        assert "Deploy with token = [redacted]" in run(*command.split())


@pytest.mark.parametrize("command", ["add", "propose"])
def test_a_sentence_may_start_like_an_option(command):
    assert run_json(command, "--force is banned", "--global")["text"] == "--force is banned"
    assert "--globl" not in run(command, "Ship daily", "--globl")
    assert len(run_json("list")) == 1


def test_nearest_facts_share_more_than_a_word():
    run("add", "Alice owns billing")
    related = run_json("add", "The API listens on port 8080")
    assert run_json("add", "Bob owns search")["nearest"] == []
    assert run_json("add", "The API runs on port 3000")["nearest"] == [related["id"]]
