import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.browsing import open_session
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.marking import keep_sessions
from edgar.usecases.sessions.resuming import prepare_resume
from edgar.usecases.sessions.stats import gather_stats
from tests.agents.recorded import blocks, changes, refuses_trash, rewound_prompts, sent
from tests.transcripts import conversation, install_samples, said, snippets, texts

SAMPLE = "20261225_105346_1a3210"
SUMMARY = (
    "[CONTEXT COMPACTION — REFERENCE ONLY] Preface.\n{}\n\n--- END OF CONTEXT SUMMARY — go ---"
)
JOINED = "[PRIOR CONTEXT — old]\n{}\n\n[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]\n\n{}"


class Session:
    """Writes rows as Hermes does, and keeps the database open in WAL mode."""

    def __init__(self, db):
        self.db, self.time = db, 1_798_200_000.0
        insert = "INSERT INTO sessions (id, source, started_at, cwd) VALUES ('mine', 'cli', ?, ?)"
        db.execute(insert, (self.time, str(Path.cwd())))

    def row(self, role, content, pause=1, **columns):
        self.time += pause
        columns = {"timestamp": self.time, "role": role, "content": content, **columns}
        marks = ", ".join("?" * len(columns))
        insert = f"INSERT INTO messages (session_id, {', '.join(columns)}) VALUES ('mine', {marks})"
        self.db.execute(insert, list(columns.values()))
        return self

    def turns(self, *topics):
        for topic in topics:
            self.row("user", f"ask {topic}").row("assistant", f"answer {topic}")
        return self

    def tool(self, name, arguments, result):
        call = {
            "id": f"c{self.time}",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        self.row("assistant", "", tool_calls=json.dumps([call]))
        text = result if isinstance(result, str) else json.dumps(result)
        return self.row("tool", text, tool_call_id=call["id"], tool_name=name)

    def compact(self, *rows, keep_times=False):
        """After a resume, the copies have the times of their originals."""
        mine = "session_id = 'mine' AND active"
        times = dict(self.db.execute(f"SELECT content, timestamp FROM messages WHERE {mine}"))
        self.db.execute(f"UPDATE messages SET active = 0, compacted = 1 WHERE {mine}")
        self.time += 5
        for role, content in rows:
            old = {"timestamp": times[content]} if keep_times and content in times else {}
            self.row(role, content, pause=1e-6, **old)
        return self

    def undo(self):
        last = "SELECT max(id) FROM messages WHERE role = 'user' AND active"
        self.db.execute(f"UPDATE messages SET active = 0 WHERE id >= ({last})")
        self.db.execute("UPDATE sessions SET rewind_count = rewind_count + 1 WHERE id = 'mine'")
        return self


@pytest.fixture
def session(home):
    install_samples("hermes")
    with closing(sqlite3.connect(home / ".hermes/state.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        yield Session(db)


def compacted_to_b(session, **options):
    rows = [("user", "ask a"), ("assistant", SUMMARY.format("So far."))]
    return session.compact(*rows, ("user", "ask b"), ("assistant", "answer b"), **options)


@pytest.mark.parametrize("keep_times", [False, True])
def test_a_compactions_copies_are_left_out_and_a_real_repeat_stays(context, session, keep_times):
    compacted_to_b(session.turns("a", "b", "b"), keep_times=keep_times).turns("b")
    assert texts(context, "mine") == said("a", "b", "b", "b")
    assert sent(context, "mine") == ["So far.", *said("b", "b")]


def test_a_summary_that_is_copied_by_the_next_compaction_shows_once(context, session):
    first = JOINED.format("answer a", SUMMARY.format("First."))
    session.turns("a").compact(("assistant", first)).turns("b", "c")
    second = [("user", SUMMARY.format("Second.")), ("assistant", "answer c")]
    session.compact(("assistant", first), *second, keep_times=True)
    assert texts(context, "mine", "summary") == ["First.", "Second."]
    assert texts(context, "mine", "typed", "reply", "context") == said("a", "b", "c")


def test_the_prompt_that_sets_off_a_compaction_is_no_copy(context, session):
    session.turns("a", "b")
    session.compact(("user", SUMMARY.format("S.")), ("assistant", "answer b"), ("user", "ask a"))
    assert texts(context, "mine") == [*said("a", "b"), "ask a"]


def test_undoing_a_copy_undoes_its_original_and_keeps_the_summary(context, session):
    compacted_to_b(session.turns("a", "b")).undo().turns("c")
    assert texts(context, "mine") == said("a", "c")
    assert rewound_prompts(context, "mine") == ["ask b"]
    assert sent(context, "mine") == ["So far.", *said("c")]


def test_it_is_followed_while_it_is_written_and_a_fork_stays_as_it_was(context, session):
    session.turns("a", "quokka")
    fork = fork_session(context, "mine")
    session.db.execute("BEGIN IMMEDIATE")
    assert sorted(snippets(context, "quokka")) == sorted(said("quokka"))
    session.undo().db.execute("COMMIT")
    assert texts(context, "mine") == said("a")
    assert texts(context, fork.id) == said("a", "quokka")
    assert open_session(context, fork.id).session.problems == []


def test_what_hermes_adds_to_a_prompt_is_not_typed(context, session):
    picture = [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]
    for content in (
        "[Note: model was just switched.]\n\nRead it\n\n--- Attached Context ---\n\nTabs",
        "[IMPORTANT: Background process p1 completed]",
        '[IMPORTANT: The user has invoked the "plan" skill.]\nalongside the skill invocation: it',
        "\0json:" + json.dumps([{"type": "text", "text": "Look"}, *picture]),
    ):
        session.row("user", content)
    assert texts(context, "mine", "typed") == ["Read it", "Look"]
    assert texts(context, "mine", "attachment", "command") == ["Tabs", "/plan it"]
    assert [block.data for block in blocks(context, "mine", "image")] == ["AAAA"]
    assert open_session(context, "mine").session.turns == 3


def test_changes_are_those_that_the_results_confirm(context, cli, session):
    Path("cart.py").write_text("TOTAL_PRICE = 200\n")
    diff = "--- a/cart.py\n+++ b/cart.py\n@@ -1 +1 @@\n-TOTAL_PRICE = 100\n+TOTAL_PRICE = 200\n"
    edit = {"path": "cart.py", "old_string": "100", "new_string": "200"}
    session.row("user", "Edit")
    session.tool("patch", edit, {"success": True, "diff": diff, "files_modified": ["cart.py"]})
    session.tool("patch", edit, '{"success": false, "error": "No match"}\n\n[Tool loop warning]')
    patch = "*** Begin Patch\n*** Add File: new.py\n+A = 1\n*** End Patch"
    session.tool("patch", {"mode": "patch", "path": "cart.py", "patch": patch}, {"success": True})
    session.tool("terminal", {"command": "ls x"}, {"output": "No x", "exit_code": 2})
    assert changes(cli, "mine") == [("cart.py", 1, 1, 1), ("new.py", 1, 1, 0)]
    last = blocks(context, "mine", "tool_result")[-1]
    assert (last.text, last.failed, last.exit_code) == ("No x", True, 2)
    assert json.loads(cli("blame", "cart.py:1", "--json").stdout)[0]["session"] == "mine"


def test_an_interruption_is_no_reply(context, session):
    session.row("user", "ask a").row("assistant", "Operation interrupted.")
    assert texts(context, "mine") == ["ask a"]
    assert open_session(context, "mine").session.state == "interrupted"


def test_tokens_are_each_sessions_total(context, session):
    assert gather_stats(context).total == Counter(input=1900, cached=760, output=380)


def test_a_prompt_from_a_chat_service_is_no_evidence(context, session):
    session.turns("a").db.execute("UPDATE sessions SET source = 'telegram' WHERE id = 'mine'")
    assert open_session(context, "mine").session.scripted
    assert not open_session(context, SAMPLE).session.scripted


def test_it_can_be_kept_but_not_trashed(context, home):
    install_samples("hermes")
    assert refuses_trash(context, SAMPLE, f"hermes sessions delete {SAMPLE}")
    before = conversation(context, SAMPLE)
    keep_sessions(context, [SAMPLE])
    (home / ".hermes/state.db").unlink()
    assert conversation(context, SAMPLE) == before


def test_odd_rows_cost_no_other_message(context, session):
    session.row("", "no role").row("assistant", b"\xff", tool_calls="{broken", timestamp="never")
    session.turns("a")
    assert texts(context, "mine")[-2:] == said("a")
    assert open_session(context, "mine").session.damaged == 1


@pytest.mark.parametrize(
    ("folder", "active", "choice"),
    [
        (".hermes/profiles/work", None, ["--profile", "work"]),
        (".hermes/profiles/work", "work", []),
        (".hermes", "work", ["--profile", "default"]),
        ("AppData/Local/hermes", None, []),
    ],
)
def test_it_reopens_in_its_own_profile(context, home, session, folder, active, choice):
    session.turns("a").db.close()
    (home / folder).mkdir(parents=True, exist_ok=True)
    shutil.move(home / ".hermes/state.db", home / folder / "state.db")
    if active:
        (home / ".hermes/active_profile").write_text(f"{active}\n")
    argv = prepare_resume(context, "mine", launching=False).argv
    assert argv == ["hermes", *choice, "chat", "--resume", "mine"]


def test_an_export_is_adopted(context, home):
    messages = [{"id": 1, "role": "user", "content": "hello", "timestamp": 1e9}]
    export = {"id": "x", "source": "cli", "started_at": 1e9, "messages": messages}
    (home / "export.jsonl").write_text(json.dumps(export) + "\n")
    assert texts(context, adopt_file(context, str(home / "export.jsonl")).id) == ["hello"]
