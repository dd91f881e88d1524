"""File changes and commits are parts of every agent's transcript."""

import json
import sqlite3
from contextlib import closing

import pytest

from edgar.search.filters import Filter
from edgar.transcript.changes import commits, file_changes
from edgar.transcript.edits import FileDiff, Hunk
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.browsing import list_sessions
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.marking import mark_sessions
from edgar.usecases.sessions.sharing import save_session
from tests.transcripts import Transcript, history, install_samples

PATCH = "*** Begin Patch\n*** Update File: {}\n@@\n-old\n+new\n*** End Patch"
EDITS = {
    "claude": lambda path: (
        "Edit",
        {"file_path": path, "old_string": "old\n", "new_string": "new\n"},
    ),
    "codex": lambda path: ("apply_patch", {"input": PATCH.format(path)}),
    "pi": lambda path: (
        "edit",
        {"path": path, "edits": [{"oldText": "old\n", "newText": "new\n"}]},
    ),
    "gemini": lambda path: (
        "replace",
        {"file_path": path, "old_string": "old\n", "new_string": "new\n"},
    ),
    "edgar": lambda path: ("edit", {"path": path, "old": "old\n", "new": "new\n"}),
}
CHANGE = [Hunk("old\n", "new\n")]


def edit(transcript, path, output="Success", failed=False):
    name, arguments = EDITS[transcript.agent](path)
    return transcript.tool(arguments, output, name, failed)


def changes(context, name):
    return [(c.path, c.turn, c.succeeded) for c in file_changes(history(context, name))]


def as_texts(diff):
    return diff._replace(hunks=[Hunk(hunk.old, hunk.new) for hunk in diff.hunks])


def editors(context, path):
    return {session.id for session in list_sessions(context, [Filter("file", path)])}


@pytest.mark.parametrize("agent", EDITS)
def test_a_change_has_its_turn_its_outcome_and_its_hunks(context, agent):
    transcript = edit(Transcript(agent).turns("one").prompt("edit"), "a.py")
    edit(transcript, "refused.py", "patch rejected by user", failed=True)
    transcript.tool({"command": "git commit -m 'Round'"}, "[main 1a2b3c4] Round it\n 1 file")
    edit(transcript.reply("ok").prompt("more"), "unanswered.py", None)
    adopted = adopt_file(context, str(save_session(context, transcript.id).path))
    for name in (transcript.id, adopted.id):
        wanted = [("a.py", 2, True), ("refused.py", 2, False), ("unanswered.py", 3, False)]
        assert changes(context, name) == wanted
        read = history(context, name)
        assert as_texts(next(file_changes(read)).diff()) == FileDiff("a.py", "update", CHANGE)
        assert [(c.sha, c.subject, c.turn) for c in commits(read)] == [("1a2b3c4", "Round it", 2)]
    assert editors(context, "a.py") == {transcript.id, adopted.id}
    assert editors(context, "refused.py") == editors(context, "unanswered.py") == set()


def test_opencode_has_changes_and_commits_too(context, home):
    install_samples("opencode")
    tools = [
        ("edit", {"filePath": "a.py", "oldString": "old\n", "newString": "new\n"}, "completed", ""),
        ("write", {"filePath": "b.py", "content": "x"}, "error", ""),
        ("bash", {"command": "git commit -m x"}, "completed", "[main 1a2b3c4] Round it"),
    ]
    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as db, db:
        query = "SELECT id, session_id FROM message WHERE data LIKE '%assistant%' ORDER BY id"
        message, session = db.execute(query).fetchone()
        for tool, arguments, status, output in tools:
            state = {"status": status, "input": arguments, "output": output}
            data = json.dumps({"type": "tool", "tool": tool, "callID": tool, "state": state})
            columns = "id, message_id, session_id, time_created, time_updated, data"
            db.execute(
                f"INSERT INTO part ({columns}) VALUES (?, ?, ?, 0, 0, ?)",
                (tool, message, session, data),
            )
    assert changes(context, session) == [("a.py", 1, True), ("b.py", 1, False)]
    assert next(file_changes(history(context, session))).diff().hunks == CHANGE
    assert [commit.subject for commit in commits(history(context, session))] == ["Round it"]


def test_a_result_that_comes_later_decides_the_change(context):
    transcript = Transcript().prompt("go")
    lines = transcript.line_of(lambda t: edit(t, "a.py")).splitlines(keepends=True)
    assert (editors(context, "a.py"), changes(context, transcript.raw(lines[0]).id)) == (
        set(),
        [("a.py", 1, False)],
    )
    assert editors(context, "a.py") == set()
    transcript.raw(lines[1])
    assert editors(context, "a.py") == {transcript.id}


def test_a_fork_has_the_changes_that_it_inherits_and_no_others(context):
    parent = edit(Transcript().prompt("one"), "a.py").reply("ok")
    edit(parent.prompt("two"), "b.py").reply("ok")
    fork = fork_session(context, fork_session(context, f"{parent.id}@1").id)
    mark_sessions(context, [fork.id], add_tags=["x"])
    assert fork.id in editors(context, "a.py")
    assert editors(context, "b.py") == {parent.id}


def test_a_rewound_change_is_none_of_the_sessions(context):
    transcript = edit(Transcript().turns("one").prompt("two"), "a.py").rewind().turns("three")
    assert (changes(context, transcript.id), editors(context, "a.py")) == ([], set())


def test_a_patch_can_add_delete_and_move(context):
    patch = (
        "*** Begin Patch\n*** Add File: new.py\n+x\n*** Delete File: gone.py\n"
        "*** Update File: a.py\n*** Move to: b.py\n@@ def f\n same\n-old\n+new\n*** End Patch"
    )
    transcript = (
        Transcript("codex").prompt("go").tool({"cmd": f"apply_patch <<'E'\n{patch}\nE"}, "Done")
    )
    transcript.tool({"cmd": f"cat > notes.md <<'E'\n{patch}\nE"}, "")
    assert [
        as_texts(change.diff()) for change in file_changes(history(context, transcript.id))
    ] == [
        FileDiff("new.py", "write", [Hunk("", "x\n")]),
        FileDiff("gone.py", "delete", []),
        FileDiff("a.py", "delete", []),
        FileDiff("b.py", "update", [Hunk("same\nold\n", "same\nnew\n")], moved_from="a.py"),
    ]


@pytest.mark.parametrize(
    ("command", "output", "failed", "made"),
    [
        ("git commit -qm 'Quiet one'", "", False, [("", "Quiet one")]),
        ('git -C app commit -m "Say \\"hi\\"" -m body | tail -1', "", False, [("", 'Say "hi"')]),
        (
            "git add . && git commit -m \"$(cat <<'E'\nFrom a document\n\nBody\nE\n)\"",
            "",
            False,
            [("", "From a document")],
        ),
        (
            "git commit -m x && git push",
            "[fix/a (root-commit) 1a2b3c4] X\nrejected",
            True,
            [("1a2b3c4", "X")],
        ),
        ("git cherry-pick abc", "[detached HEAD 1a2b3c4d] Picked", False, [("1a2b3c4d", "Picked")]),
        ("git commit -m x", "hook failed", True, []),
        ("git commit -m x; true", "nothing to commit, working tree clean", False, []),
        ("grep -r 'git commit' docs", "[main 1a2b3c4] Quoted", False, []),
        ("cat > release.sh <<'E'\ngit commit -m x\nE", "", False, []),
        ("git commit-tree abc", "", False, []),
    ],
)
def test_commits_are_those_that_git_made(context, command, output, failed, made):
    transcript = Transcript().prompt("go").tool({"command": command}, output, failed=failed)
    assert [(c.sha, c.subject) for c in commits(history(context, transcript.id))] == made


def test_show_gives_the_changes_and_the_commit_that_a_session_began_on(cli):
    transcript = edit(Transcript("codex").prompt("go"), "a.py")
    transcript.path.write_text(
        transcript.path.read_text().replace('"branch"', '"commit_hash": "abc123", "branch"')
    )
    shown = cli.json("show", transcript.id)
    assert shown["start_commit"] == "abc123"
    assert shown["changes"] == [{"path": "a.py", "turn": 1, "message": 1, "succeeded": True}]
