import json
import os
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from edgar.sessions.trash import paths_to_trash
from edgar.usecases.connecting import connect, disconnect
from edgar.usecases.sessions.browsing import open_session
from edgar.usecases.sessions.library import library_of
from edgar.usecases.sessions.marking import keep_sessions
from edgar.usecases.sessions.stats import gather_stats
from edgar.usecases.sessions.trashing import plan_trash
from tests.agents.recorded import blocks, changes, sent
from tests.transcripts import conversation, install_samples, snippets, texts

SAMPLE, FORK = "46887e08-b778-e7ba-9e05-980baed37a62", "e1e4e986-3675-34dd-4bc2-b8db7a74959c"


@pytest.fixture
def folder(home):
    install_samples("vibe")
    return home / ".vibe/logs/session/unified" / SAMPLE


def journal(folder, *delta):
    with next((folder / "journal").iterdir()).open("a") as file:
        file.write(json.dumps({"type": "projection_delta", "payload": {"delta": delta}}) + "\n")


def append(**entry):
    return {"op": "append_entry", "entry": entry}


def user(text, source="turn_start", name="u"):
    return append(type="message", id=name, role="user", source=source, content=text)


def effect(name, arguments, **state):
    detail = {"toolName": f"file_system.{name}", "input": arguments}
    return {"type": "effect", "id": "e", "detail": detail, "state": state}


def test_a_running_turn_is_followed_through_the_journal(context, folder):
    assert snippets(context, "quokka") == []
    journal(folder, user("a quokka"), append(**effect("bash", {"command": "ls"}, status="running")))
    assert snippets(context, "quokka") == ["a quokka"]
    assert len(blocks(context, SAMPLE, "tool_result")) == 2
    output = {"structured_content": {"stdout": "", "stderr": "No x", "returncode": 2}}
    done = effect("bash", {"command": "ls"}, status="completed", output=output)
    journal(folder, {"op": "replace_entry", "id": "e", "entry": done}, user("also", "turn_steer"))
    journal(folder, user("gone", name="g"), {"op": "remove_entry", "id": "g"})
    journal(folder, user("a hook's", "harness"))
    last = blocks(context, SAMPLE, "tool_result")[-1]
    assert (last.text, last.failed) == ("No x", True)
    assert texts(context, SAMPLE, "typed")[-2:] == ["a quokka", "also"]
    assert open_session(context, SAMPLE).session.turns == 5


def test_saved_output_is_read_only_from_its_own_folder(context, home, folder):
    (folder / "tool-results").mkdir()
    (folder / "tool-results/a.json").write_text('{"stdout": "whole", "returncode": 0}')
    (home / "b.json").write_text("private")
    for path in ("/elsewhere/a.json", home / "b.json"):
        note = f"<system>The tool output is large. It was saved under {path}.\nSize</system>"
        journal(folder, append(**effect("bash", {}, status="completed", outputText=note)))
    whole, other = texts(context, SAMPLE, "tool_result")[-2:]
    assert (whole, other) == ("whole", note)


def test_it_goes_on_from_a_summary_only_if_that_is_on_disk(context, folder):
    assert len(sent(context, SAMPLE)) == len(conversation(context, SAMPLE))
    assert sent(context, FORK)[:2] == ["The total was raised.", "After compaction: what next?"]
    text = "</previous_user_messages><compaction_summary>The total was raised.</compaction_summary>"
    manifest = json.loads(next(folder.glob("generations/*/manifest.json")).read_text())
    chunk = folder / f"chunks/{manifest['checkpoint']['chunks'][0]}.json"
    chunk.write_text(json.dumps([{"message": {"content": [{"type": "text", "text": text}]}}]))
    journal(folder)
    assert sent(context, SAMPLE)[:2] == ["The total was raised.", "After compaction: what next?"]


def test_a_shell_escape_that_a_fork_was_given_is_no_prompt(context, folder):
    text = "Manual `!` command result here.\n\nCommand: `false`\n\nExit code: 1\n\nNo output"
    journal(folder.with_name(FORK), user(text, "harness", "imported-9"))
    assert texts(context, FORK, "command") == ["!false\nNo output"]
    assert open_session(context, FORK).session.turns == 5


def test_changes_and_tokens(context, cli, folder):
    edit = {"file_path": "x.py", "content": [{"old_str": "a", "new_str": "b"}]}
    failed = effect("search_replace", edit, status="failed", error={"message": "Not found"})
    journal(folder, append(**failed))
    assert changes(cli, SAMPLE) == [("cart.py", 3, 1, 1)]
    assert texts(context, SAMPLE, "tool_result")[-1] == "Not found"
    assert gather_stats(context).total == Counter(input=800, cached=320, output=160)


@pytest.mark.parametrize(
    ("tool", "content"),
    [
        ("search_replace", [{"old_str": "= 1", "new_str": "= 2"}]),
        ("write_file", "A = 0\nSUM = 2\n"),
    ],
)
def test_an_edit_is_shown_in_whole_lines(context, folder, tool, content):
    output = {"_meta": {tool: {"previous_content": "A = 0\r\nSUM = 1\r\n"}}}
    edit = effect(tool, {"path": "x.py", "file_path": "x.py", "content": content}, output=output)
    edit["state"]["status"] = "completed"
    journal(folder, append(**edit))
    patch = blocks(context, SAMPLE, "tool_result")[-1].patch
    assert patch == [["@@ -1,2 +1,2 @@", " A = 0", "-SUM = 1", "+SUM = 2"]]


def test_a_lost_chunk_is_damage_and_a_lost_manifest_is_named(context, cli, folder):
    journal(folder, user("still here"))
    next((folder / "chunks").iterdir()).unlink()
    assert (texts(context, SAMPLE), open_session(context, SAMPLE).session.damaged) == (
        ["still here"],
        1,
    )
    (folder / "CURRENT").write_text('{"generation": "../.."}')
    assert "names no generation" in cli("show", SAMPLE, code=1).stderr


def test_trash_takes_its_own_folder_and_a_kept_one_outlives_it(context, cli, folder):
    before = conversation(context, FORK)
    keep_sessions(context, [FORK])
    folder.with_name(FORK).rename(Path.home() / "gone")
    assert conversation(context, FORK) == before
    for file in folder.rglob("*"):
        os.utime(file, (1e9, 1e9))
    planned = plan_trash(context, [SAMPLE])
    assert paths_to_trash(library_of(context).catalog, planned) == [folder]


def test_version_2_in_a_moved_folder(context, cli, home):
    folder = home / "logs/session_20260101_000000_abcd1234"
    (folder / "agents/explore_1").mkdir(parents=True)
    (home / ".vibe").mkdir()
    (home / ".vibe/config.toml").write_text('[session_logging]\nsave_dir = "~/logs"\n')
    block = "<<<<<<< SEARCH\na\n=======\nb\nc\n>>>>>>> REPLACE"
    function = {
        "name": "search_replace",
        "arguments": json.dumps({"file_path": "x", "content": block}),
    }
    messages = [
        {"role": "user", "content": "Edit it"},
        {
            "role": "assistant",
            "content": "Sure.",
            "tool_calls": [{"id": "c", "function": function}],
        },
        {"role": "tool", "tool_call_id": "c", "content": "Done"},
        {"role": "user", "content": "A reminder", "injected": True},
    ]
    for name, place in (("old", folder), ("child", folder / "agents/explore_1")):
        meta = {"session_id": name, "environment": {"working_directory": str(Path.cwd())}}
        (place / "meta.json").write_text(json.dumps(meta))
        (place / "messages.jsonl").write_text("".join(json.dumps(m) + "\n" for m in messages))
        messages = messages[:1]
    assert texts(context, "old") == ["Edit it", "Sure."]
    assert changes(cli, "old") == [("x", 1, 2, 1)]
    assert open_session(context, "child").session.caller == "vibe:old"


@pytest.mark.parametrize(
    "text",
    [
        "mcp_servers = []  # none yet\n",
        '# Mine\n[[mcp_servers]]\nname = "other"\n\n[tools]\na = 1\n',
        '[[mcp_servers]]\nname = "edgar"\ncommand = "sec-filings"\n',
    ],
)
def test_connecting_adds_one_server_and_is_taken_back(context, home, text):
    config = home / ".vibe/config.toml"
    config.parent.mkdir()
    config.write_text(text)
    connect(context, "vibe")
    servers = tomllib.loads(config.read_text())["mcp_servers"]
    assert ["mcp" in server["args"] for server in servers if server["name"] == "edgar"] == [True]
    disconnect(context, "vibe")
    assert config.read_text() == text
