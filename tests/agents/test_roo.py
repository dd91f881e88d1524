"""Roo Code's tasks, composed from its source."""

import itertools
import json
import os
from collections import Counter
from pathlib import Path

import pytest

from edgar.search.stored import unknown_types
from edgar.transcript.ending import state_of
from edgar.usecases.connecting import connect
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.browsing import open_session
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.library import library_of
from edgar.usecases.sessions.marking import keep_sessions
from edgar.usecases.sessions.stats import gather_stats
from tests.agents.checks import blocks, changed, trash_paths
from tests.transcripts import conversation, history, install_samples, snippets, texts

STORAGE = "User/globalStorage/rooveterinaryinc.roo-cline"
_clock = itertools.count(1_790_000_000_000, 1000)


def entry(kind, name, text="", **more):
    text = json.dumps(text) if isinstance(text, dict) else text
    return {"ts": next(_clock), "type": kind, kind: name, "text": text, **more}


def say(name, text="", **more):
    return entry("say", name, text, **more)


def ask(name, text="", **more):
    return entry("ask", name, text, **more)


def request(**counts):
    return say("api_req_started", counts)


def write(screen, name="task1", editor=".config/Code", sent=None, **item):
    folder = Path.home() / editor / STORAGE / "tasks" / name
    folder.mkdir(parents=True, exist_ok=True)
    if sent:
        (folder / "api_conversation_history.json").write_text(json.dumps(sent))
    else:
        (folder / "history_item.json").write_text(json.dumps({"workspace": os.getcwd(), **item}))
    (folder / "ui_messages.json").write_text(json.dumps(screen))
    return folder / "ui_messages.json"


def test_each_entry_has_its_kind(context):
    write(
        [
            say("text", "Look", images=["data:image/png;base64,iVBOR"]),
            say("reasoning", "Hm."),
            ask("command", "ls"),
            ask("command_output", "a."),
            say("command_output", "a.py"),
            say("user_feedback", "Hurry"),
            ask("followup", {"question": "Which?"}),
            say("user_feedback", "Red"),
            say("checkpoint_saved", "abc"),
            say("completion_result", "Done."),
            ask("completion_result"),
            say("condense_context", contextCondense={"summary": "So far."}),
            say("user_feedback", "More"),
            say("brand_new"),
            ask("api_req_failed", "429 rate limit"),
        ]
    )
    assert blocks(context, "task1") == [
        (1, "typed", "Look"),
        (1, "image", "[image: image/png]"),
        (1, "thinking", "Hm."),
        (1, "tool_call", 'execute_command {"command":"ls"}'),
        (1, "tool_result", "a.py"),
        (1, "typed", "Hurry"),
        (1, "tool_call", 'ask_followup_question {"question":"Which?"}'),
        (1, "tool_result", "Red"),
        (1, "reply", "Done."),
        (1, "summary", "So far."),
        (2, "typed", "More"),
        (2, "context", "429 rate limit"),
    ]
    session, read = open_session(context, "task1")
    assert state_of(read.refs) == "limit" and snippets(context, "Red") == ["Red"]
    assert "brand_new" in str(unknown_types(library_of(context).index, [session]))


@pytest.mark.parametrize(
    ("last", "state"),
    [
        (ask("followup", {"question": "Which"}), "waiting"),
        (ask("command", "rm x"), "interrupted"),
        (say("text", "Half", partial=True), "interrupted"),
        (say("completion_result", "Done."), "finished"),
    ],
)
def test_how_a_task_ends(context, last, state):
    write([say("text", "Go"), request(), last])
    assert state_of(history(context, "task1").refs) == state


SEARCH = "<<<<<<< SEARCH\n:start_line:3\n-------\nold\n=======\nnew\nnewer\n>>>>>>> REPLACE"
UNIFIED = "--- a\n+++ a\n@@ -3,2 +3,3 @@\n same\n-old\n+new\n+newer\n"
NEW_FILE = "Index: a\n====\n--- /dev/null\n+++ a\n@@ -0,0 +1,2 @@\n+one\n+two\n"


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        ({"tool": "appliedDiff", "diff": SEARCH}, ("update", 2, 1)),
        ({"tool": "appliedDiff", "diff": SEARCH, "content": UNIFIED}, ("update", 2, 1)),
        ({"tool": "editedExistingFile", "diff": UNIFIED}, ("update", 2, 1)),
        ({"tool": "newFileCreated", "content": NEW_FILE}, ("write", 2, 0)),
        ({"tool": "newFileCreated", "content": SEARCH.replace("<<<<<<<", "See")}, ("write", 8, 0)),
        (
            {"tool": "appliedDiff", "batchDiffs": [{"path": "a", "diffs": [{"content": SEARCH}]}]},
            ("update", 2, 1),
        ),
    ],
)
def test_each_form_of_an_edit(context, fields, wanted):
    write([say("text", "Go"), ask("tool", {"path": "a", **fields}), request()])
    assert changed(context, "task1") == [("a", *wanted)]


def test_an_edit_that_was_not_made_changes_nothing(context):
    def edit(path, **more):
        return ask("tool", {"tool": "appliedDiff", "path": path, "diff": SEARCH}, **more)

    write(
        [
            *(say("text", "Go"), edit("half", partial=True), request()),
            *(edit("refused"), say("user_feedback", "Not so"), request()),
            *(edit("approved", isAnswered=True), say("user_feedback", "Good"), request()),
            *(edit("unfit"), say("diff_error", "No match"), request()),
            *(edit("left"), ask("resume_task"), request(), edit("waiting")),
        ]
    )
    assert [change[0] for change in changed(context, "task1")] == ["approved"]


def test_what_the_model_was_sent_adds_results_folder_and_model(context, cli):
    code = "def shipping_cost(weight):\n    return weight * RATE_PER_KILO\n"
    Path("a.py").write_text(code)
    screen = [say("text", "Go"), request()]
    around = f"<model>m1</model>\n# Current Workspace Directory ({os.getcwd()}) Files\n"
    sent = [{"role": "user", "ts": next(_clock), "content": [{"type": "text", "text": around}]}]
    screen += [
        ask("tool", {"tool": "newFileCreated", "path": p, "content": code})
        for p in ("a.py", "b.py")
    ]
    screen.append(request())
    results = [{"type": "tool_result", "content": c} for c in ("Saved", '{"status":"denied"}')]
    write(screen, sent=[*sent, {"role": "user", "ts": next(_clock), "content": results}])
    assert changed(context, "task1") == [("a.py", "write", 2, 0)]
    assert texts(context, "task1", "tool_result")[0] == "Saved"
    session = open_session(context, "task1")[0]
    assert (session.cwd, session.model) == (os.getcwd(), "m1")
    assert [credit["session"] for credit in cli.json("blame", "a.py:2")] == ["task1"]


def test_a_subtask_is_a_subagent_to_which_the_person_can_speak(context):
    write([say("text", "Delegate"), ask("tool", {"tool": "newTask"}), say("subtask_result", "3")])
    screen = [say("text", "Count"), say("completion_result", "2"), say("user_feedback", "Again")]
    write(screen, "task2", "Library/Application Support/Code", parentTaskId="task1")
    assert open_session(context, "task2")[0].caller == "roo:task1"
    assert [kind for _, kind, _ in blocks(context, "task2")] == ["context", "reply", "typed"]
    assert texts(context, "task1", "tool_result") == ["3"]


def test_tokens_come_from_the_requests_or_else_from_the_totals(context):
    install_samples("roo")
    assert gather_stats(context).total == Counter(input=200, cached=80, output=40)
    with_cache, without = request(tokensIn=140, cacheReads=40), request(tokensIn=3, cacheReads=40)
    write([say("text", "Go"), with_cache, without], tokensIn=9999)
    assert gather_stats(context).total == Counter(input=303, cached=160, output=40)


def test_it_is_followed_and_its_fork_outlives_a_rewind(context):
    screen = [
        say("text", "one"),
        say("text", "One."),
        say("user_feedback", "two"),
        say("text", "2"),
    ]
    write(screen)
    fork = fork_session(context, "task1")
    forked = conversation(context, fork.id)
    path = write([*screen[:2], say("user_feedback", "a late quokka")])
    assert snippets(context, "quokka") == ["a late quokka"]
    keep_sessions(context, ["task1"])
    path.unlink()
    assert texts(context, "task1", "typed") == ["one", "a late quokka"]
    assert conversation(context, fork.id) == forked


def test_a_damaged_task_is_read_adopted_and_trashed(context, home):
    path = write([say("text", "one"), None, say("text", "One."), say("text", "cut off here")])
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().partition(b"cut off")[0])
    assert open_session(context, "task1")[0].damaged == 2
    (home / "gift.json").write_bytes(path.read_bytes())
    assert texts(context, adopt_file(context, str(home / "gift.json")).id) == ["one", "One."]
    assert trash_paths(context, "task1") == [path.parent]


def test_it_is_connected_in_each_editor_that_has_it(context, home):
    editors = (".config/Code", ".config/VSCodium")
    for editor in editors:
        write([], editor=editor)
    (home / ".config/Cursor/User").mkdir(parents=True)
    files = connect(context, "roo").files
    assert sorted(files) == [home / e / STORAGE / "settings/mcp_settings.json" for e in editors]
    assert "roo" in json.loads(files[0].read_text())["mcpServers"]["edgar"]["args"]
