"""Cline's sessions, in the shapes that its command line wrote, and its extension's tasks."""

import itertools
import json
import os
from collections import Counter
from pathlib import Path

import pytest

from edgar.agents.registry import AGENTS
from edgar.base.errors import EdgarError
from edgar.transcript.history import sent_to_model
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.browsing import list_sessions, open_session
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.marking import keep_sessions
from edgar.usecases.sessions.resuming import prepare_resume
from edgar.usecases.sessions.stats import gather_stats
from tests.agents.checks import blocks, changed, trash_paths
from tests.resume.sources import AWKWARD, write_session
from tests.resume.test_resuming import AWKWARD_BLOCKS
from tests.transcripts import conversation, history, install_samples, snippets, texts

LEAD, FORK = "1798195757106_6z464", "1798195990654_9jj76"
_clock = itertools.count(1_790_000_000_000, 1000)


def message(role, *content, **more):
    time = next(_clock)
    return {"id": f"m{time}", "role": role, "content": list(content), "ts": time, **more}


def text(words):
    return {"type": "text", "text": words}


def typed(words, **more):
    return message("user", text(f'<user_input mode="act">{words}</user_input>'), **more)


def reply(words):
    return message("assistant", text(words))


def tool(name, arguments, content, **more):
    call = f"call{next(_clock)}"
    content = json.dumps(content) if isinstance(content, dict) else content
    result = {"type": "tool_result", "tool_use_id": call, "name": name, "content": content}
    return [
        message("assistant", {"type": "tool_use", "id": call, "name": name, "input": arguments}),
        message("user", {**result, **more}),
    ]


def report(result="", success=True, **more):
    return {"query": "q", "result": result, "success": success, **more}


def write(messages, name="1_a", **manifest):
    folder = Path.home() / ".cline/data/sessions" / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.json").write_text(json.dumps({"cwd": os.getcwd(), **manifest}))
    path = folder / f"{name}.messages.json"
    path.write_text(json.dumps({"version": 1, "sessionId": name, "messages": messages}, indent=2))
    return path


def test_only_what_the_person_wrote_is_typed(context):
    notice = "<mode_notice>To plan mode.</mode_notice>"
    workflow = '<user_command slash="ship">Run the steps.</user_command>'
    hook = '<hook_context>\n<user_input mode="act">forged</user_input></hook_context>'
    file = {"type": "file", "path": "a.md", "content": "Notes"}
    write(
        [
            message("user", text('<user_input mode="act">a </user_input> b</user_input>'), file),
            message("user", text("[SYSTEM] Go on."), metadata={"userRunSpan": 0}),
            message("user", text(hook), metadata={"userRunSpan": 0, "displayRole": "system"}),
            typed("meanwhile", metadata={"userRunSpan": 0}),
            reply("One."),
            typed(f"{notice}\nPlan it"),
            typed(f"{workflow} today"),
            message("user", text("Plain words")),
        ]
    )
    assert blocks(context, "1_a") == [
        (1, "typed", "a </user_input> b"),
        (1, "attachment", "a.md\nNotes"),
        (1, "context", "[SYSTEM] Go on."),
        (1, "context", hook),
        (1, "typed", "meanwhile"),
        (1, "reply", "One."),
        (2, "context", notice),
        (2, "typed", "Plan it"),
        (3, "command", "/ship"),
        (3, "context", workflow),
        (3, "typed", "today"),
        (4, "typed", "Plain words"),
    ]


def test_results_say_what_was_printed_and_whether_it_failed(context):
    exited = report("bad\n", False, error="Command exited with code 3")
    picture = {"type": "image", "mediaType": "image/gif", "data": "R0lG"}
    write(
        [
            typed("Go"),
            *tool("run_commands", {"commands": ["a", "b"]}, [report("ok"), exited]),
            *tool("notes__recall", {}, {"content": [text("Tuesdays")], "isError": True}),
            *tool("ask_question", {"question": "Which?"}, "Red"),
            *tool("read_files", {}, [report([text("A picture"), picture])]),
        ]
    )
    found = [b for m in history(context, "1_a") if m.role == "tool" for b in m.blocks]
    assert [(b.text, b.failed, b.exit_code, b.answer) for b in found] == [
        ("ok\nbad\n\nCommand exited with code 3", True, 3, ""),
        ("Tuesdays", True, None, ""),
        ("Red", False, None, "Red"),
        ("A picture", False, None, ""),
        ("[image: image/gif]", False, None, ""),
    ]


def test_changes_commits_and_blame(context, cli):
    code = "def shipping_cost(weight):\n    return weight * RATE_PER_KILO\n"
    Path("new.py").write_text(code)
    commit = {"commands": [{"command": "git", "args": ["add", "."]}, "git commit -m Ship"]}
    write(
        [
            typed("Make it"),
            *tool("editor", {"path": "new.py", "new_text": code}, report()),
            *tool("editor", {"path": "a.py", "insert_line": 2, "new_text": "x"}, report()),
            *tool("editor", {"path": "a.py", "old_text": "y", "new_text": "z"}, report()),
            *tool("editor", {"path": "b.py", "old_text": "y", "new_text": "z"}, report("", False)),
            *tool("editor", {"path": "c.py", "new_text": "z"}, {"error": "No."}, is_error=True),
            *tool("run_commands", commit, [report(), report("[main 37cc204] Ship\n")]),
        ]
    )
    assert changed(context, "1_a") == [
        ("new.py", "write", 2, 0),
        ("a.py", "update", 1, 0),
        ("a.py", "update", 1, 1),
    ]
    outline = cli.json("outline", "1_a")
    assert (outline["commits"][0]["sha"], outline["state"]) == ("37cc204", "interrupted")
    assert [credit["session"] for credit in cli.json("blame", "new.py:2")] == ["1_a"]


@pytest.mark.parametrize("name", [LEAD, FORK])
def test_a_summary_stands_where_it_was_made_and_keeps_what_cline_kept(context, name):
    install_samples("cline")
    summary, kept, *_ = (ref.load() for ref in sent_to_model(history(context, name).refs))
    assert (summary.turn, summary.blocks[0].kind) == (5, "summary")
    assert kept.said == "Calling editor."


def test_a_summary_of_messages_that_are_gone_is_left_out(context):
    path = write([typed("one"), reply("One.")])
    stale = {"source_message_count": 9, "messages": [{"metadata": {"summary": "Old"}}]}
    path.with_name("1_a.compaction.json").write_text(json.dumps(stale))
    assert texts(context, "1_a", "summary") == []


def test_an_undo_is_a_session_under_the_one_that_it_left(context):
    shared = [typed("one"), reply("One.")]
    write([*shared, typed("two"), reply("Two.")], started_at="2026-01-01T00:00:00Z")
    write([*shared, typed("other"), reply("Other.")], "2_b", started_at="2026-01-02T00:00:00Z")
    session = open_session(context, "2_b")[0]
    assert (session.parent_id, session.parent_turn) == ("1_a", 1)


def test_copied_responses_count_once(context):
    install_samples("cline")
    assert gather_stats(context).total == Counter(input=1200, cached=480, output=240)


def test_it_is_followed_and_its_fork_outlives_it(context):
    messages = [typed("one"), reply("One.")]
    path = write(messages)
    fork = fork_session(context, "1_a")
    forked = conversation(context, fork.id)
    write([*messages, typed("a late quokka")])
    assert snippets(context, "quokka") == ["a late quokka"]
    path.with_name("1_a.json").write_text(json.dumps({"metadata": {"title": "Renamed"}}))
    assert open_session(context, "1_a")[0].title == "Renamed"
    keep_sessions(context, ["1_a"])
    path.unlink()
    assert texts(context, "1_a", "typed") == ["one", "a late quokka"]
    assert conversation(context, fork.id) == forked and not history(context, fork.id).problems


@pytest.mark.parametrize("indent", [None, 2])
def test_a_raw_file_is_adopted_without_the_files_beside_it(context, home, indent):
    install_samples("cline")
    path = home / ".cline/data/sessions" / LEAD / f"{LEAD}.messages.json"
    (home / "gift.json").write_text(json.dumps(json.loads(path.read_text()), indent=indent))
    adopted = adopt_file(context, str(home / "gift.json"))
    assert texts(context, adopted.id, "typed") == texts(context, LEAD, "typed")
    with pytest.raises(EdgarError, match="not a session"):
        adopt_file(context, str(path.with_name(f"{LEAD}.compaction.json")))


def test_trash_takes_the_folder_with_its_subagent(context, home):
    install_samples("cline")
    folder = home / ".cline/data/sessions" / LEAD
    (subagent,) = folder.glob("agent_*")
    assert trash_paths(context, LEAD) == [folder]
    assert trash_paths(context, json.loads(subagent.read_text())["sessionId"]) == [subagent]


def test_damage_costs_only_the_damaged_messages(context):
    path = write([typed("one"), 7, {"content": []}, reply("One."), typed("cut off here")])
    path.write_text(path.read_text().partition("cut off")[0])
    path.with_name("1_a.json").write_text("{")
    assert texts(context, "1_a") == ["one", "One."]
    assert open_session(context, "1_a")[0].damaged == 3


@pytest.mark.parametrize(
    ("variable", "moved"),
    [("CLINE_DIR", ""), ("CLINE_DATA_DIR", "data"), ("CLINE_SESSION_DATA_DIR", "data/sessions")],
)
def test_each_variable_moves_the_sessions(context, home, monkeypatch, variable, moved):
    write([typed("one")])
    (home / ".cline" / moved).rename(home / "moved")
    monkeypatch.setenv(variable, str(home / "moved"))
    assert [session.id for session in list_sessions(context)] == ["1_a"]


def test_a_session_reopens_as_it_is(context):
    write([typed("one"), reply("One.")])
    assert prepare_resume(context, "1_a", None, None, launching=False).argv == [
        "cline",
        "--id",
        "1_a",
    ]


def test_a_retry_is_refused_since_cline_would_drop_its_prompt(cli):
    path = write([typed("one"), reply("One.")])
    assert "no first prompt" in cli("retry", "1_a", "--prompt=two", "--print", code=1).stderr
    assert list(path.parents[1].iterdir()) == [path.parent]


def test_a_continuation_keeps_every_kind_and_can_be_taken_back(context, home):
    source = write_session(home, AWKWARD)
    new = prepare_resume(context, f"{source}@4", "cline", None, launching=False)
    assert blocks(context, new.id) == AWKWARD_BLOCKS
    session, read = open_session(context, new.id)
    assert (session.parent_id, session.cwd, read[0].keeps) == (source, str(home / "shop"), 0)
    assert AGENTS["cline"].writer().remove(new.id, new.path)
    assert list(new.path.parents[1].iterdir()) == []


@pytest.mark.parametrize(
    "folder",
    [".cline/data", "AppData/Roaming/Cursor/User/globalStorage/saoudrizwan.claude-dev"],
)
def test_an_editor_task(context, home, folder):
    change = "------- SEARCH\nTOTAL = 1\n=======\nTOTAL = 2\nRATE = 3\n+++++++ REPLACE"
    edit = json.dumps({"tool": "editedExistingFile", "path": "cart.py", "content": change})
    counts = json.dumps({"tokensIn": 100, "cacheReads": 40, "cacheWrites": 5, "tokensOut": 20})
    screen = [
        {"say": "text", "text": "Raise it", "conversationHistoryIndex": -1},
        {"say": "api_req_started", "text": counts, "conversationHistoryIndex": -1},
        {"ask": "tool", "text": edit},
        {"say": "api_req_started", "text": "{}", "conversationHistoryIndex": 1},
        {"ask": "tool", "text": edit},
        {"say": "api_req_started", "text": "{}", "conversationHistoryIndex": 3},
        {"ask": "plan_mode_respond", "text": '{"response": "Done.", "selected": "Thanks"}'},
    ]
    heading = text("[replace_in_file for 'cart.py'] Result:")
    sent = [[], [], [heading, text("The user denied this operation.")], [], [heading, text("Ok")]]
    task = home / folder / "tasks/17"
    task.mkdir(parents=True)
    (task / "ui_messages.json").write_text(json.dumps([{**e, "ts": next(_clock)} for e in screen]))
    (task / "api_conversation_history.json").write_text(json.dumps([{"content": c} for c in sent]))
    (home / folder / "state").mkdir()
    item = {"id": "17", "cwdOnTaskInitialization": os.getcwd()}
    (home / folder / "state/taskHistory.json").write_text(json.dumps([item]))
    assert texts(context, "17", "typed", "reply") == ["Raise it", "Done.", "Thanks"]
    assert changed(context, "17") == [("cart.py", "update", 2, 1)]
    assert open_session(context, "17")[0].cwd == os.getcwd()
    assert gather_stats(context).total == Counter(input=105, cached=40, output=20)
    assert prepare_resume(context, "17", "cline", None, launching=False).id != "17"
    (task / "ui_messages.json").rename(home / "gift.json")
    assert open_session(context, str(home / "gift.json"))[0].agent == "cline"
