"""A session is an agent and an id, and a project is one thing for sessions and for facts."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from edgar.base.errors import EdgarError
from edgar.sessions.marks import Marks
from edgar.usecases.sessions.browsing import list_sessions, open_session
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.marking import mark_sessions
from tests.transcripts import Transcript, said, snippets, texts

RELEASED = Path(__file__).parents[1] / "fixtures" / "released" / "v1"


@pytest.fixture
def namesakes():
    claude = Transcript().turns("claude").age()
    return claude, Transcript("pi", session_id=claude.id).turns("pi").age()


def test_two_agents_sessions_with_one_id_are_both_there(namesakes, context, cli):
    shared = namesakes[0].id
    assert {(s["agent"], s["id"]) for s in cli.json("list")} == {("claude", shared), ("pi", shared)}
    assert f"pi:{shared}" in cli("show", shared, code=1).stderr
    for row in cli("list").stdout.splitlines():
        name, agent = row.split()[:2]
        assert texts(context, name) == texts(context, fork_session(context, name).id) == said(agent)


def test_a_mark_and_the_trash_take_only_the_session_that_was_named(namesakes, cli):
    claude, pi = namesakes
    cli("mark", f"claude:{claude.id}", "--private")
    assert {s["agent"]: s["private"] for s in cli.json("list")} == {"claude": True, "pi": False}
    cli("trash", f"claude:{claude.id}", "--yes")
    assert (claude.path.exists(), pi.path.exists()) == (False, True)


@pytest.mark.parametrize("agent", ["claude", "gemini"])
def test_two_conversations_with_one_id_are_two_sessions(context, cli, agent):
    first = Transcript(agent).turns("one").age()
    second = Transcript(agent).turns("two", "three")
    second.path.write_text(second.path.read_text().replace(second.id, first.id))
    moved = (
        second.path.parents[1] / "z" / first.path.name
        if agent == "claude"
        else first.path.with_stem("session-z")
    )
    moved.parent.mkdir(exist_ok=True)
    second.path = second.path.rename(moved)
    second.age()
    (other,) = [session for session in list_sessions(context) if session.id != first.id]
    assert (texts(context, first.id), texts(context, other.id)) == (
        said("one"),
        said("two", "three"),
    )
    cli("trash", first.id, "--yes")
    assert snippets(context, "three") != []


def test_a_folder_that_holds_another_session_is_not_trashed(cli, home):
    transcript = Transcript().turns("one").age()
    inside = transcript.path.with_suffix("") / "subagents" / "agent-x.jsonl"
    inside.parent.mkdir(parents=True)
    Transcript().turns("unrelated").age().path.rename(inside)
    assert "would go too" in cli("trash", transcript.id, "--yes", code=1).stderr
    assert transcript.path.exists()


def test_last_is_the_newest_session_of_this_project(context, home):
    here = Transcript().turns("one")
    Transcript(cwd=home / "blog").turns("two")
    assert open_session(context, "last").session.id == here.id


def test_each_mark_has_a_time_and_an_id_of_its_own(context):
    transcript = Transcript().turns("one")
    mark_sessions(context, [transcript.id], archived=True, add_tags=["a"])
    before = Marks(context.home).sessions[f"claude:{transcript.id}"]
    mark_sessions(context, [transcript.id], archived=False)
    after = Marks(context.home).sessions[f"claude:{transcript.id}"]
    assert (after["tags"], after["archived"].value) == (before["tags"], False)
    assert after["archived"].time > before["archived"].time
    assert len({after["archived"].uid, before["archived"].uid, after["tags"].uid}) == 3


def test_the_first_releases_marks_get_their_agents(cli, home):
    shutil.copytree(RELEASED / "home", home / "edgar")
    old = json.loads((home / "edgar/marks.json").read_text())["sessions"]
    cli("list")
    new = json.loads((home / "edgar/marks.json").read_text())
    assert new["format"] == 2
    assert all(key.partition(":")[0] for key in new["sessions"])
    values = {
        key.partition(":")[2]: {name: mark["value"] for name, mark in marks.items()}
        for key, marks in new["sessions"].items()
    }
    assert values == old != {}


def test_an_old_private_mark_holds_for_a_session_that_turns_up_later(context, home, namesakes):
    claude, pi = namesakes
    away = pi.path.rename(home / "away"), claude.path.rename(home / "also away")
    (home / "edgar").mkdir(exist_ok=True)
    marks = {"format": 1, "sessions": {claude.id: {"private": True}}}
    (home / "edgar/marks.json").write_text(json.dumps(marks))
    assert list_sessions(context) == []
    away[0].rename(pi.path)
    away[1].rename(claude.path)
    assert [session.private for session in list_sessions(context)] == [True, True]
    mark_sessions(context, [f"pi:{pi.id}"], private=False)
    assert {s.agent: s.private for s in list_sessions(context)} == {"claude": True, "pi": False}


def test_a_failed_write_leaves_the_old_marks_whole(cli, home, full_disk):
    shutil.copytree(RELEASED / "home", home / "edgar")
    before = (home / "edgar/marks.json").read_bytes()
    listed = cli.json("list", "--all", **full_disk(100))
    assert (home / "edgar/marks.json").read_bytes() == before
    assert cli.json("list", "--all") == listed


@pytest.mark.parametrize("pin_all", [False, True])
def test_a_first_release_fork_keeps_its_cut_though_more_is_now_read(context, pin_all):
    """That release counted neither the queued words nor the command's turn."""
    parent = Transcript().prompt("<command-name>/review</command-name>").reply("fine").prompt("go")
    parent.add(type="queue-operation", operation="enqueue", content="steer").reply("done")
    size = parent.path.stat().st_size - 1
    parent.turns("later")
    fork = fork_session(context, f"{parent.id}@2")
    head, link = map(json.loads, fork.path.read_text().splitlines())
    size = parent.path.stat().st_size if pin_all else size
    sha256 = open_session(context, parent.id).history.file.sha256(size)
    link["cut"] = {"agent": "claude", "key": parent.id, "turn": 1, "messages": 4}
    link["cut"] |= {"bytes": size, "sha256": sha256}
    fork.path.write_text(f"{json.dumps(head)}\n{json.dumps(link)}\n")
    assert texts(context, fork.id) == ["fine", "go", "steer", "done"]


@pytest.mark.parametrize("first_command", [["list"], ["memory", "add", "Prices are cents"]])
def test_sessions_follow_a_repository_that_moves(cli, home, monkeypatch, first_command):
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "remote", "add", "origin", "git@example.com:team/shop.git"], check=True)
    transcript = Transcript().prompt("From now on, always use tabs in this repo.").reply("ok")
    cli(*first_command)
    monkeypatch.chdir((home / "shop").rename(home / "moved"))
    cli("index", "--rebuild")
    assert [s["project"] for s in cli.json("list", "--project", ".")] == [str(home / "moved")]
    assert cli.json("resume", transcript.id)["cwd"] == str(home / "moved")
    cli("memory", "learn")
    assert any("tabs" in fact["text"] for fact in cli.json("memory", "list"))


def test_a_name_that_fits_nothing_has_a_remedy_for_each_front_end(context, cli):
    with pytest.raises(EdgarError) as raised:
        open_session(context, "nothing")
    assert "edgar list" not in str(raised.value)
    assert "`edgar list`" in cli("show", "nothing", code=1).stderr
