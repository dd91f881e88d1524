"""Copilot Chat in VS Code: its log of changes, and the parts of a response."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

from edgar.agents.editors import path_of
from edgar.transcript.history import sent_to_model
from edgar.usecases.connecting import connect
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.browsing import open_session, rewound_messages
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.marking import keep_sessions
from edgar.usecases.sessions.stats import gather_stats
from tests.agents.checks import blocks, changed, trash_paths
from tests.transcripts import conversation, history, line, snippets, texts

CODE = "def shipping_cost(weight):\n    return weight * RATE_PER_KILO\n"


def asked(text, *parts, **more):
    response = [{"value": part} if isinstance(part, str) else part for part in parts]
    return {"requestId": text, "message": {"text": text}, "response": response, **more}


def tool(name, key, **more):
    return {"kind": "toolInvocationSerialized", "toolId": name, "toolCallId": key, **more}


def edit(path, *new):
    return {"kind": "textEditGroup", "uri": {"path": path}, "edits": [[{"text": t}] for t in new]}


def rounds(*calls):
    """Each call is an id, a name, arguments and an output."""
    made = [{"id": key, "name": name, "arguments": json.dumps(a)} for key, name, a, _ in calls]
    node = {"lineBreakBefore": True}
    results = {
        key: {"content": [{"value": {"node": {"children": [{**node, "text": t} for t in output]}}}]}
        for key, _, _, output in calls
    }
    return {"metadata": {"toolCallRounds": [{"toolCalls": made}], "toolCallResults": results}}


def write(*requests, editor=".config/Code"):
    folder = Path.home() / editor / "User/workspaceStorage/abc"
    (folder / "chatSessions").mkdir(parents=True, exist_ok=True)
    (folder / "workspace.json").write_text(json.dumps({"folder": Path.cwd().as_uri()}))
    path = folder / "chatSessions/chat1.jsonl"
    path.write_bytes(line({"kind": 0, "v": {"sessionId": "chat1", "requests": requests}}))
    return path


def append(path, kind, *keys, **fields):
    with path.open("ab") as file:
        file.write(line({"kind": kind, "k": keys, **fields}))


def test_each_part_has_its_kind(context):
    variables = [
        {"kind": "file", "value": {"uri": {"path": "/a.py"}}},
        {"kind": "promptText", "value": "Be good"},
        {"kind": "image", "mimeType": "image/gif", "value": {"$base64": "R0lG"}},
    ]
    terminal = {
        "commandLine": {"original": "ls"},
        "terminalCommandOutput": {"text": "none"},
        "terminalCommandState": {"exitCode": 2},
    }
    first = asked(
        "Go",
        {"kind": "thinking", "value": "Hm"},
        tool("run_in_terminal", "1", toolSpecificData=terminal),
        {"kind": "progressMessage", "content": {"value": "Working"}},
        *("See ", {"kind": "inlineReference", "inlineReference": {"name": "total"}}, "."),
        variableData={"variables": variables},
    )
    command = asked("/fix it") | {"message": {"text": "/fix it", "parts": [{"kind": "slash"}]}}
    old = {"message": "plain", "response": ["Plain."]}
    write(first, asked("Accepted", confirmation="Yes"), command, old, editor="AppData/Roaming/Code")
    assert blocks(context, "chat1") == [
        (1, "typed", "Go"),
        (1, "attachment", "/a.py"),
        (1, "image", "[image: image/gif]"),
        (1, "thinking", "Hm"),
        (1, "tool_call", 'run_in_terminal {"command":"ls"}'),
        (1, "tool_result", "none"),
        (1, "reply", "See total."),
        (1, "context", "Accepted"),
        (2, "command", "/fix it"),
        (3, "typed", "plain"),
        (3, "reply", "Plain."),
    ]
    assert history(context, "chat1")[2].blocks[0].exit_code == 2


@pytest.mark.parametrize(
    ("ending", "state"),
    [
        ({"modelState": {"value": 1}}, "finished"),
        ({"modelState": {"value": 2}}, "interrupted"),
        ({"isCanceled": True}, "interrupted"),
        ({"result": {"errorDetails": {"message": "You have exceeded your quota"}}}, "limit"),
    ],
)
def test_how_a_request_ends(context, ending, state):
    write(asked("Go", "Going.", **ending))
    assert open_session(context, "chat1")[0].state == state


def test_the_rounds_give_each_call_its_arguments_and_output(context, cli):
    Path("a.py").write_text(CODE)
    swap = {"oldString": "1", "newString": "2"}
    several = {"replacements": [{"filePath": "b.py", **swap}, {"filePath": "c.py", **swap}]}
    result = rounds(
        ("unshown__vscode-1", "read_file", {"filePath": "gone"}, ["ERROR while calling tool"]),
        ("x__vscode-2", "create_file", {"filePath": "a.py", "content": CODE}, ["Made", "a.py"]),
        ("y__vscode-3", "multi_replace_string_in_file", several, ["Done"]),
        (
            "z__vscode-4",
            "replace_string_in_file",
            {"filePath": "d.py", **swap},
            ["ERROR while calling tool"],
        ),
    )
    parts = [
        *(tool("copilot_createFile", "x"), "\n```\n", edit("a.py", CODE), "\n```\n"),
        tool("copilot_multiReplaceString", "another id"),
        tool("copilot_replaceString", "a third"),
    ]
    write(asked("Go", *parts, "Done.", result=result))
    wanted = [("a.py", "write", 2, 0), ("b.py", "update", 1, 1), ("c.py", "update", 1, 1)]
    assert changed(context, "chat1") == wanted
    assert texts(context, "chat1", "tool_result")[0] == "Made\na.py"
    assert texts(context, "chat1", "reply") == ["Done."]
    assert [credit["session"] for credit in cli.json("blame", "a.py:2")] == ["chat1"]


def test_without_rounds_an_edit_has_its_new_text(context):
    write(
        asked("edit mode", "So:\n```python\n", edit("a.py", "one", "\ntwo"), "\n```\nDone."),
        asked("agent", tool("copilot_createFile", "1"), edit("b.py", "x", "\n")),
        asked("no", tool("copilot_replaceString", "2", isConfirmed={"type": 0}), edit("c.py", "y")),
    )
    assert changed(context, "chat1") == [("a.py", "update", 2, 0), ("b.py", "write", 1, 0)]
    assert texts(context, "chat1", "reply") == ["So:", "Done."]


def test_tokens_and_a_compaction(context):
    metadata = {"promptTokens": 7, "outputTokens": 1, "summary": {"text": "So far"}}
    first = asked("one", "One.", promptTokens=100, completionTokens=20, modelId="copilot/m1")
    write(first, asked("two", "Two.", result={"metadata": metadata}))
    assert +gather_stats(context).total == Counter(input=107, output=21)
    session, read = open_session(context, "chat1")
    sent = [ref.load().blocks[0].text for ref in sent_to_model(read.refs)]
    assert (session.model, sent) == ("m1", ["So far", "two", "Two."])


def test_it_is_followed_and_undone_requests_can_be_unfolded(context):
    path = write(asked("one", "One."))
    append(path, 2, "requests", v=[asked("two", "A")])
    append(path, 2, "requests", 1, "response", i=0, v=[{"value": "A quokka"}])
    assert snippets(context, "quokka") == ["A quokka"]
    fork = fork_session(context, "chat1")
    forked = conversation(context, fork.id)
    append(path, 2, "requests", i=0, v=[asked("one", "One.")])
    append(path, 2, "requests", v=[asked("three", "Three.")])
    append(path, 2, "requests", v=[asked("done", "Noted.", isSystemInitiated=True)])
    append(path, 2, "requests", i=2)
    assert texts(context, "chat1") == ["one", "One.", "three", "Three."]
    rewound = rewound_messages(context, history(context, "chat1")).values()
    shown = [ref.load().blocks[0].text for refs in rewound for ref in refs]
    assert shown == ["two", "A quokka", "done", "Noted."]
    write(asked("one", "One."), asked("three", "Three."))
    assert conversation(context, fork.id) == forked
    assert open_session(context, fork.id)[0].problems == []


def test_damage_costs_only_its_line(context):
    path = write(asked("one", "One."))
    append(path, 1, "requests", 7, "response", v=[])
    append(path, 2, "requests", i="x")
    append(path, 1)
    with path.open("ab") as file:
        file.write(b"{broken\n")
    append(path, 2, "requests", v=[asked("two")])
    assert texts(context, "chat1") == ["one", "One.", "two"]
    assert open_session(context, "chat1")[0].damaged == 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_and_a_cut_export_are_adopted(context, home, encoding):
    export = {"responderUsername": "Copilot", "requests": [asked("one", "One."), asked("cut")]}
    (home / "a.json").write_text(json.dumps(export, indent=1).rpartition("cut")[0], encoding)
    (home / "b.jsonl").write_text(write(asked("one", "One.")).read_text(), encoding)
    for name in ("a.json", "b.jsonl"):
        assert texts(context, adopt_file(context, str(home / name)).id) == ["one", "One."]


def test_the_log_wins_and_both_files_are_trashed_and_a_kept_one_stays(context):
    path = write(asked("new"))
    older = path.with_suffix(".json")
    older.write_text(json.dumps({"sessionId": "chat1", "requests": [asked("old" * 99)]}))
    assert set(trash_paths(context, "chat1")) == {path, older}
    keep_sessions(context, ["chat1"])
    path.unlink()
    older.unlink()
    assert texts(context, "chat1") == ["new"]
    assert open_session(context, "chat1")[0].cwd == os.getcwd()


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///c%3A/My%20Code/shop", "c:\\My Code\\shop"),
        ("vscode-remote://ssh-remote%2Bbox/srv/a%23b", "/srv/a#b"),
        ({"path": "/d:/shop"}, "d:\\shop"),
        ("/100%25/plain", "/100%25/plain"),
        (None, ""),
    ],
)
def test_the_path_in_a_uri(uri, path):
    assert path_of(uri) == path


def test_it_is_connected_in_each_build_but_not_in_cursor(context, home):
    users = [home / ".config" / name / "User" for name in ("Code", "Code - Insiders", "Cursor")]
    for user in users:
        user.mkdir(parents=True)
    assert set(connect(context, "copilot-vscode").files) == {u / "mcp.json" for u in users[:2]}
    assert json.loads((users[0] / "mcp.json").read_text())["servers"]["edgar"]["type"] == "stdio"
