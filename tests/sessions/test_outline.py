"""What a session did: its outline, its changes, and how it ended."""

import json
import subprocess
from pathlib import Path

import pytest

from edgar.agents.actor import not_a_person
from edgar.base.errors import EdgarError
from edgar.sessions.paths import ProjectPaths
from edgar.sessions.work import first_line
from edgar.transcript.shell import may_change_files
from edgar.usecases.serving import session_page
from edgar.usecases.serving_work import changes_page, outline_page
from edgar.usecases.sessions.browsing import list_sessions
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.marking import mark_sessions
from edgar.usecases.sessions.outlining import work_of
from tests.sessions.test_changes import EDITS, edit
from tests.transcripts import Transcript, line, secret


def rows(context, name):
    return [(c.path, c.turn, c.added, c.removed) for c in work_of(context, name).changes]


@pytest.mark.parametrize("agent", EDITS)
def test_outline_and_changes(cli, context, agent):
    transcript = Transcript(agent).turns("one").prompt("Round the total\nplease")
    edit(transcript, str(Path("src/cart.py").absolute()))
    edit(transcript, "refused.py", "patch rejected by user", failed=True)
    transcript.tool({"command": "git commit -am x"}, "[main 1a2b3c4] Round it")
    transcript.reply("**Done.**\n\n```\ncode\n```\n- It rounds `once` now.").prompt("Again")
    edit(transcript, "src/cart.py").tool({"command": "make format"}, "").reply("ok")
    outline = cli.json("outline", transcript.id)
    commit = {"sha": "1a2b3c4", "subject": "Round it", "turn": 2}
    second = {
        name: outline["turns"][1][name] for name in ("request", "outcome", "files", "commits")
    }
    assert second == {
        "request": "Round the total\nplease",
        "outcome": "Done. It rounds once now.",
        "files": ["src/cart.py"],
        "commits": [commit],
    }
    assert outline["files"] == [{"path": "src/cart.py", "added": 2, "removed": 2, "turns": [2, 3]}]
    assert (outline["state"], outline["commits"]) == ("finished", [commit])
    assert [(row["added"], row["removed"]) for row in cli.json("list")] == [(2, 2)]
    (change,) = cli.json("changes", f"{transcript.id}@2", "--patch")
    assert change["patch"] == "--- a/src/cart.py\n+++ b/src/cart.py\n@@\n-old\n+new\n"
    assert cli("changes", f"{transcript.id}@2").stderr == ""
    listed = cli("changes", transcript.id, "--by", "turn")
    assert "Turn 3 Again\n  +1 −1 src/cart.py" in listed.stdout
    assert "1 shell command may have changed files too" in listed.stderr
    assert "● 1a2b3c4 Round it" in cli("outline", transcript.id).stdout


def test_show_prints_a_part(cli):
    name = Transcript().turns("one", "two", "three").id
    for turns, wanted in (
        ("2", [2]),
        ("2-3", [2, 3]),
        ("2-", [2, 3]),
        ("-2", [1, 2]),
        ("3-9", [3]),
    ):
        messages = cli.json("show", name, "--turns", turns)["messages"]
        assert sorted({message["turn"] for message in messages}) == wanted
    text = cli("show", name, "--turns", "2–2").stdout
    assert "answer two" in text and "answer one" not in text and "three" not in text
    assert "has 3 turns" in cli("show", name, "--turns", "4-5", code=1).stderr
    for wrong in ("3-2", "x", "0"):
        assert "2-5" in cli("show", name, "--turns", wrong, code=2).stderr


def error(text):
    content = [{"type": "text", "text": text}]
    return lambda t: t.node("assistant", content, isApiErrorMessage=True)


def event(**payload):
    return lambda t: t.reply("Working on it.").add(type="event_msg", payload=payload)


@pytest.mark.parametrize(
    ("agent", "ending", "state"),
    [
        ("claude", lambda t: t.reply("Done.").prompt("<bash-input>ls</bash-input>"), "finished"),
        ("claude", lambda t: error("API Error: 429")(t).reply("Done."), "finished"),
        ("claude", lambda t: t, "interrupted"),
        ("claude", lambda t: t.tool({"command": "sleep 99"}), "interrupted"),
        ("claude", lambda t: t.reply("I").prompt("[Request interrupted by user]"), "interrupted"),
        ("claude", error("API Error: 500"), "interrupted"),
        ("claude", error("You've hit your limit · resets 3pm"), "limit"),
        ("claude", error("Prompt is too long"), "limit"),
        ("claude", lambda t: t.reply("I added a rate limit."), "finished"),
        ("claude", lambda t: t.tool({}, name="AskUserQuestion"), "waiting"),
        ("claude", lambda t: t.reply("**Which one do you want?**"), "waiting"),
        ("codex", event(type="task_complete"), "finished"),
        ("codex", event(type="turn_aborted"), "interrupted"),
        ("codex", event(type="error", codex_error_info="usage_limit_exceeded"), "limit"),
        ("pi", lambda t: t.node("assistant", "Half", stopReason="aborted"), "interrupted"),
        ("pi", lambda t: t.node("assistant", "Half", stopReason="length"), "limit"),
        ("pi", lambda t: t.node("assistant", [], errorMessage="429 Too many"), "limit"),
        ("gemini", lambda t: t.add(id="e", type="error", content="[API Error: quota]"), "limit"),
    ],
)
def test_how_a_session_ended(context, agent, ending, state):
    transcript = Transcript(agent).turns("one").prompt("go")
    list_sessions(context)
    ending(transcript)
    assert (work_of(context, transcript.id).state, list_sessions(context)[0].state) == (
        state,
        state,
    )


def test_a_write_over_a_file_shows_what_it_really_changed(cli):
    transcript = Transcript().prompt("go")
    arguments = {"file_path": "a.py", "content": "one\nTWO\nthree\n"}
    transcript.node(
        "assistant", [{"type": "tool_use", "id": "w", "name": "Write", "input": arguments}]
    )
    hunk = {"oldStart": 1, "oldLines": 3, "newStart": 1, "newLines": 3}
    detail = {"structuredPatch": [{**hunk, "lines": [" one", "-two", "+TWO", " three"]}]}
    transcript.node("user", [{"type": "tool_result", "tool_use_id": "w"}], toolUseResult=detail)
    transcript.tool({"file_path": "b.py", "content": "x\ny\n"}, "ok", "Write")
    assert [(c["added"], c["removed"]) for c in cli.json("changes", transcript.id)] == [
        (1, 1),
        (2, 0),
    ]
    Path("a.py").write_text("one\ntwo\nthree\n")
    patch = cli("changes", transcript.id, "--patch").stdout
    subprocess.run(["git", "apply"], input=patch, text=True, check=True)
    assert (Path("a.py").read_text(), Path("b.py").read_text()) == ("one\nTWO\nthree\n", "x\ny\n")


@pytest.mark.parametrize(("relayed", "own_file"), [(True, False), (False, True), (True, True)])
def test_a_subagents_edit_counts_once_in_the_turn_that_called_it(context, relayed, own_file):
    name, arguments = EDITS["claude"]("a.py")
    records = [
        {"type": role, "uuid": f"u{number}", "message": {"role": role, "content": content}}
        for number, (role, content) in enumerate(
            [
                ("user", "Fix a.py"),
                ("assistant", [{"type": "tool_use", "id": "e", "name": name, "input": arguments}]),
                ("user", [{"type": "tool_result", "tool_use_id": "e", "content": "ok"}]),
            ]
        )
    ]
    caller = Transcript().turns("one").prompt("delegate").tool({"prompt": "Fix a.py"}, name="Task")
    for record in records if relayed else ():
        caller.add(type="progress", data={"type": "agent_progress", "message": record})
        list_sessions(context)
    caller.reply("ok").turns("three")
    if own_file:
        path = caller.path.with_suffix("") / "subagents" / "agent-a1.jsonl"
        path.parent.mkdir(parents=True)
        about = {"isSidechain": True, "agentId": "a1", "sessionId": caller.id, "cwd": caller.cwd}
        path.write_bytes(b"".join(line({**record, **about}) for record in records))
    work = work_of(context, caller.id)
    assert rows(context, caller.id) == [("a.py", 2, 1, 1)]
    assert work.patch(work.changes[0]).endswith("-old\n+new\n")
    assert [(s.added, s.removed) for s in list_sessions(context)] == [(1, 1)]
    assert rows(context, f"{caller.id}@1") == []
    assert rows(context, fork_session(context, f"{caller.id}@2").id) == [("a.py", 2, 1, 1)]


def test_a_rewound_edit_is_left_out(context):
    transcript = edit(Transcript().turns("one").prompt("go"), "a.py").rewind().turns("two")
    assert rows(context, transcript.id) == []


def test_an_agent_gets_pages_within_the_project_and_privacy_rules(context, home):
    token = secret()
    ours = Transcript().turns(*range(400)).prompt(f"use {token}")
    ours.tool({"file_path": "a.py", "content": f"key = '{token}'"}, "ok", "Write").reply(token)
    private, elsewhere = Transcript().turns("x"), Transcript(cwd=str(home)).turns("x")
    mark_sessions(context, [private.id], private=True)
    with not_a_person("codex", "it came from an MCP call"):
        first = outline_page(context, ours.id)
        second = outline_page(context, ours.id, int(first.rpartition("=")[2].rstrip(".")))
        patch = changes_page(context, ours.id, "a.py")
        assert "## message 798, turn 400" in session_page(context, ours.id, turn=400)
        for session in (private, elsewhere):
            with pytest.raises(EdgarError, match="does not name one session"):
                changes_page(context, session.id)
    assert len(first.encode()) < 10_000 and (first + second).count("answer 399") == 1
    assert "+key = '[redacted]'" in patch and token not in json.dumps([second, patch])


@pytest.mark.parametrize(
    ("command", "writes"),
    [
        ("cd src && grep -rn 'a > b' . 2>/dev/null | head -5", False),
        ("git add . && git commit -m \"$(cat <<'EOF'\nFix (rm it)\nEOF\n)\" && git push", False),
        ("sed -n '1,9p' a.py; gh pr view 3", False),
        ("sed -i s/a/b/ a.py", True),
        ("echo x > a.py", True),
        ("ls\nrm a.py", True),
        ("git checkout main", True),
        ("find . -name '*.pyc' -delete", True),
        ("echo $(make)", True),
        ("npm test", True),
    ],
)
def test_which_commands_may_change_files(command, writes):
    assert may_change_files(command) == writes


def test_paths_are_relative_to_the_checkout_that_holds_them():
    paths = ProjectPaths("/w/shop/.tree/x/src", ["/w/shop", "/w/shop/.tree/x"])
    recorded = ("a.py", "../b.py", "/w/shop/c.py", "/w/shop2/d.py")
    assert list(map(paths.relative, recorded)) == ["src/a.py", "b.py", "c.py", "/w/shop2/d.py"]
    assert ProjectPaths("C:\\shop", ["C:\\shop"]).relative("c:\\shop\\src\\a.py") == "src/a.py"


def test_an_outcome_goes_on_past_a_first_line_that_says_little():
    assert (
        first_line("## Summary\n\nFixed [the cart](a.py).\n\n| a | b |")
        == "Summary · Fixed the cart."
    )
