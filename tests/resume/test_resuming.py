import json
import os
import sys

import pytest

from edgar.base.errors import EdgarError
from edgar.usecases.memory import adding
from edgar.usecases.memory.brief import brief
from edgar.usecases.sessions import browsing, forking, sharing
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.resuming import prepare_resume, resume_targets
from tests.resume.sources import AWKWARD, assistant, attachment, call, turns, user, write_session

WRITABLE = ("claude", "codex", "pi")
AWKWARD_BLOCKS = [
    (0, "summary", "The summary so far"),
    (1, "typed", "What is in this picture?"),
    (1, "image", "[image: image/png]"),
    (1, "attachment", "NOTES.md\nAttached notes"),
    (1, "reply", "Let me look."),
    (1, "tool_call", 'files_read_all {"path":"a.py"}'),
    (1, "tool_call", 'Bash {"command":"ls"}'),
    (1, "tool_result", "First output"),
    (1, "tool_result", "Second output"),
    (1, "image", "[image: image/png]"),
    (1, "typed", "Typed while it ran"),
    (1, "reply", "A red dot."),
    (1, "command", "!git status"),
    (2, "typed", "Run the slow thing"),
    (2, "reply", "Starting it."),
    (2, "tool_call", 'Bash {"command":"sleep 99"}'),
    (2, "tool_result", "[Interrupted before it finished.]"),
    (2, "context", "[Interrupted before it finished.]"),
    (3, "typed", "Never mind that"),
    (3, "reply", "The last reply."),
]


def resume(context, name, agent=None, cwd=None):
    return prepare_resume(context, name, agent, cwd, launching=False)


def blocks(context, name):
    history = browsing.open_session(context, name)[1]
    return [(m.turn, block.kind, block.text) for m in history for block in m.blocks]


def agents_files(home):
    folders = (home / name for name in (".claude", ".codex", ".pi"))
    return {p: p.read_bytes() for folder in folders for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def programs(home, monkeypatch):
    """A folder that is all of PATH."""
    (folder := home / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.mark.parametrize("second", WRITABLE)
@pytest.mark.parametrize("first", WRITABLE)
def test_every_block_keeps_its_kind_through_two_agents(context, home, first, second):
    source = write_session(home, AWKWARD)
    once = resume(context, f"{source}@4", first)
    twice = resume(context, f"{once.id}@3", second)
    assert blocks(context, once.id) == blocks(context, twice.id) == AWKWARD_BLOCKS
    session, history = browsing.open_session(context, once.id)
    assert (session.agent, session.parent_id, session.parent_turn) == (first, source, 4)
    assert session.inherited_turns == session.turns == 3
    assert history[0].keeps == 0 and not session.damaged and not history.file.scan.unknown_types


@pytest.mark.parametrize("agent", WRITABLE)
def test_a_prompt_typed_mid_turn_stays_in_its_turn(context, home, agent):
    steer = attachment(type="queued_command", prompt="And this")
    source = write_session(home, [*turns("one"), steer, assistant("That too."), *turns("two")])
    assert blocks(context, resume(context, f"{source}@2", agent).id) == blocks(context, source)


def test_it_says_what_was_left_behind(context, home):
    notes = " ".join(resume(context, write_session(home, AWKWARD), "pi").notes)
    for words in ("its summary", "1 reasoning block", "1 injected note", "1 tool call without"):
        assert words in notes


def test_an_untouched_session_goes_back_as_it_is(context, home):
    source = write_session(home, turns("one"))
    before = agents_files(home)
    found = resume(context, source[:8])
    assert (found.id, found.cwd) == (source, home / "shop")
    assert found.argv == ["claude", "--resume", source]
    assert agents_files(home) == before


@pytest.mark.parametrize("agent", WRITABLE)
def test_a_new_session_is_one_private_file_with_the_title(context, home, agent):
    source = write_session(
        home, [*turns("one", "two"), {"type": "custom-title", "customTitle": "T"}]
    )
    before = agents_files(home)
    new = resume(context, f"{source}@1", agent)
    assert agents_files(home) == {**before, new.path: new.path.read_bytes()}
    assert os.name == "nt" or new.path.stat().st_mode & 0o077 == 0
    assert [text for _, _, text in blocks(context, new.id)] == ["one", "Reply to one"]
    assert browsing.open_session(context, new.id)[0].title == "T"
    times = [json.loads(line).get("timestamp") for line in new.path.read_text().splitlines()]
    assert sorted(set(filter(None, times))) == list(filter(None, times))


def test_an_unfinished_last_turn_comes_along_unless_it_is_named(context, home):
    source = write_session(home, [*turns("one"), user("two"), assistant(call("c"))])
    kinds = [
        kind for turn, kind, _ in blocks(context, resume(context, source, "pi").id) if turn == 2
    ]
    assert kinds == ["typed", "tool_call", "tool_result", "context"]
    with pytest.raises(EdgarError, match="not finished"):
        resume(context, f"{source}@2")


def test_a_fork_goes_on_in_its_parents_agent(context, home):
    in_pi = resume(context, write_session(home, turns("one")), "pi")
    fork = forking.fork_session(context, forking.fork_session(context, in_pi.id).id)
    assert resume_targets(context, fork.id)[0] == resume(context, fork.id).agent == "pi"


def test_a_kept_session_outlives_its_agents_file(context, home, cli):
    source = write_session(home, turns("one"))
    cli("keep", source)
    next((home / ".claude").rglob("*.jsonl")).unlink()
    new = resume(context, source)
    assert new.agent == "claude" and new.id != source and "Reply to one" in new.path.read_text()


def test_private_and_adopted_follow(context, home, cli):
    source = write_session(home, turns("one"))
    saved = sharing.save_session(context, source, str(home / "saved.jsonl"), force=False)
    adopted = resume(context, adopt_file(context, str(saved.path)).id, "codex")
    assert browsing.open_session(context, adopted.id)[0].adopted
    assert "someone else's" in adopted.notes[-1]
    cli("mark", source, "--private")
    assert browsing.open_session(context, resume(context, source, "pi").id)[0].private


def test_an_old_brief_is_not_carried(context, home):
    adding.add(context, "The old password policy")
    old = attachment(type="hook_additional_context", content=[brief(context).text])
    new = resume(context, write_session(home, [old, *turns("one")]), "codex")
    assert "password policy" not in new.path.read_text()


def test_a_folder_that_is_gone(context, home):
    source = write_session(home, turns("one"), cwd=home / "gone")
    with pytest.raises(EdgarError, match=r"gone"):
        resume(context, source)
    with pytest.raises(EdgarError, match="not a folder"):
        resume(context, source, cwd="nowhere")
    new = resume(context, source, cwd=".")
    assert new.id != source and new.cwd == home / "shop"
    assert browsing.open_session(context, new.id)[0].cwd == str(home / "shop")


def test_a_strangers_file_does_not_choose_the_folder(context, home):
    write_session(home, turns("one"), cwd=home / "tmp")
    path = next((home / ".claude").rglob("*.jsonl")).rename(home / "found.jsonl")
    assert resume(context, str(path)).cwd == home / "shop"


def test_no_id_becomes_an_option(context, home):
    source = write_session(home, turns("one"), session_id="--dangerous")
    new = resume(context, source)
    assert new.argv == ["claude", "--resume", new.id] and new.id != source
    header, *rest = (in_pi := resume(context, source, "pi")).path.read_text().splitlines(True)
    path = in_pi.path.with_name("2026_-e.jsonl")
    path.write_text("".join([header.replace(in_pi.id, "-e"), *rest]))
    assert resume(context, "-e").argv == ["pi", "--session", str(path)]


def test_codex_gets_the_persons_provider(context, home):
    (home / ".codex").mkdir()
    config = 'model_provider = "a"\nprofile = "work"\n[profiles.work]\nmodel_provider = "b"\n'
    (home / ".codex" / "config.toml").write_text(config)
    new = resume(context, write_session(home, turns("one")), "codex")
    assert json.loads(new.path.read_text().splitlines()[0])["payload"]["model_provider"] == "b"


def test_refusals_write_nothing(home, cli, programs):
    source = write_session(home, turns("one"))
    before = agents_files(home)
    assert "Codex is not installed" in cli("resume", source, "--in", "codex", code=1).stderr
    refusal = cli("resume", source, "--in", "goose", "--print", code=1).stderr
    assert "can go on in claude, codex, pi" in refusal and "another agent with --in" in refusal
    assert agents_files(home) == before


@pytest.mark.skipif(os.name == "nt", reason="needs a script as a program")
def test_the_agent_runs_in_the_sessions_folder(home, cli, programs):
    script = f"#!{sys.executable}\nimport os, sys\nprint(os.getcwd(), *sys.argv[1:])\nsys.exit(7)\n"
    (programs / "claude").write_text(script)
    (programs / "claude").chmod(0o700)
    source = write_session(home, turns("one"), cwd=home / "tmp")
    assert cli("resume", source, code=7).stdout == f"{home / 'tmp'} --resume {source}\n"
    printed = cli.json("resume", source, "--print")
    assert printed.keys() >= {"agent", "id", "path", "cwd", "argv"}
