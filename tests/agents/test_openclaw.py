import json
import sqlite3
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from edgar.usecases.sessions.browsing import open_session
from edgar.usecases.sessions.resuming import prepare_resume
from edgar.usecases.sessions.stats import gather_stats
from tests.agents.recorded import blocks, changes, refuses_trash, rewound_prompts, sent
from tests.transcripts import install_samples, said, snippets, texts

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SAMPLE = "11111111-1111-4111-8111-111111111111"
AGENT = ".openclaw/agents/main"


class Session:
    def __init__(self, db, name, created=0, **columns):
        self.db, self.id, self.key, self.count = db, name, f"agent:main:{name}", 0
        window = {"session_id": name, "session_key": self.key, "created_at": created, **columns}
        self.insert("session_windows", **window)
        self.insert("session_nodes", session_key=self.key, current_session_id=name)
        self.event(type="session", version=4, id=name, cwd=str(Path.cwd()))

    def insert(self, table, **columns):
        marks = ", ".join("?" * len(columns))
        query = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})"
        self.db.execute(query, list(columns.values()))

    def event(self, packed=False, **fields):
        parent = f"e{self.count - 1}" if self.count > 1 else None
        text = json.dumps({"id": f"e{self.count}", "parentId": parent, **fields})
        stored = {"event_zstd": zstd.compress(text.encode())} if packed else {"event_json": text}
        self.insert("transcript_events", session_id=self.id, seq=self.count, **stored)
        self.count += 1
        return self

    def say(self, role, content, packed=False, **fields):
        return self.event(
            packed, type="message", message={"role": role, "content": content} | fields
        )

    def turns(self, *topics):
        for topic in topics:
            self.say("user", f"ask {topic}").say("assistant", f"answer {topic}")
        return self


@pytest.fixture
def session(home):
    install_samples("openclaw")
    path = home / AGENT / "agent/openclaw-agent.sqlite"
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        yield Session(db, "mine")


def test_packed_and_damaged_rows_are_read_while_it_writes(context, session):
    assert snippets(context, "quokka") == []
    session.say("user", "a quokka", packed=True)
    session.insert("transcript_events", session_id="mine", seq=7, event_zstd=b"broken")
    session.insert("transcript_events", session_id="mine", seq=8, event_json="{broken")
    session.db.execute("BEGIN IMMEDIATE")
    assert snippets(context, "quokka") == ["a quokka"]
    assert open_session(context, "mine").session.damaged == 2
    assert refuses_trash(context, "mine", "OpenClaw")


def test_a_rewind_takes_effect_before_the_next_prompt(context, session):
    session.turns("a", "b").event(type="leaf", targetId="e2")
    assert texts(context, "mine") == said("a")
    assert rewound_prompts(context, "mine") == ["ask b"]


def test_after_a_reset_or_a_compaction_the_history_stays_but_is_not_sent(context, session):
    session.turns("a").event(type="reset", reason="new").turns("b")
    assert sent(context, "mine")[1:] == said("b")
    session.turns("c").event(type="compaction", summary="So far.", firstKeptEntryId="e6")
    assert sent(context, "mine") == ["So far.", *said("c")]
    assert texts(context, "mine") == said("a", "b", "c")


def test_only_the_owners_words_are_typed(context, session):
    session.say("user", "on the local screen", __openclaw={"senderIsOwner": False})
    session.say("user", "from the owner", __openclaw={"senderIsOwner": True, "senderId": "1"})
    session.say("user", "from a stranger", __openclaw={"senderIsOwner": False, "senderId": "2"})
    session.say("user", "from a session", provenance={"kind": "inter_session"})
    assert texts(context, "mine", "typed") == ["on the local screen", "from the owner"]
    assert texts(context, "mine", "context") == ["from a stranger", "from a session"]


def test_a_command_opens_a_turn_only_if_the_model_answers(context, session):
    session.turns("a").say("user", "/status").say("assistant", "Fine.", model="gateway-injected")
    session.say("user", "/review it").event(type="custom").say("assistant", "Done.", model="m")
    assert texts(context, "mine") == [*said("a"), "Done."]
    assert texts(context, "mine", "command") == ["/status", "/review it"]
    assert open_session(context, "mine").session.turns == 2


def test_a_wrapped_call_and_an_exit_code(context, session):
    inner = {"id": "exec", "args": {"command": "ls x"}}
    call = {"type": "toolCall", "id": "c", "name": "tool_call", "arguments": inner}
    session.say("assistant", [call]).say(
        "toolResult", "No", toolCallId="c", details={"exitCode": 2}
    )
    assert texts(context, "mine", "tool_call") == ['exec {"command":"ls x"}']
    assert [(b.failed, b.exit_code) for b in blocks(context, "mine", "tool_result")] == [(True, 2)]


def test_a_subagent_belongs_to_the_session_that_had_the_key_then(context, session):
    session.turns("a")
    task = "[Subagent Context] You are one.\n\n[Subagent Task]\n\nCount.\n\nBegin. Execute it."
    Session(session.db, "later", created=9, session_key=session.key).turns("b")
    Session(session.db, "child", created=5, spawned_by=session.key).say("user", task)
    assert open_session(context, "child").session.title == "Count."
    assert open_session(context, "child").session.caller == "openclaw:mine"
    assert texts(context, "child", "typed") == []


def test_the_copy_that_a_rewind_makes_is_a_fork_but_a_fresh_start_is_not(context, session):
    session.turns("a", "b")
    Session(session.db, "rewound", previous_session_id="mine").turns("a", "c")
    Session(session.db, "fresh", previous_session_id="rewound").turns("d")
    rewound, fresh = (open_session(context, name).session for name in ("rewound", "fresh"))
    assert (rewound.parent_id, rewound.parent_turn, fresh.parent_id) == ("mine", 1, None)


def test_changes_and_tokens(context, cli, session):
    assert changes(cli, SAMPLE) == [("cart.py", 2, 1, 1)]
    assert gather_stats(context).total == Counter(input=600, cached=240, output=120)


def test_cold_storage_is_read(context, home, session):
    session.turns("a")
    rows = session.db.execute("SELECT event_json FROM transcript_events WHERE session_id = 'mine'")
    lines = [json.dumps({"kind": "event", "row": {"event_json": text}}) for (text,) in rows]
    (home / AGENT / "sessions/cold").mkdir(parents=True)
    (home / AGENT / "sessions/cold/a.zst").write_bytes(zstd.compress("\n".join(lines).encode()))
    session.db.executescript("""
        DELETE FROM transcript_events WHERE session_id = 'mine';
        CREATE TABLE session_transcript_cold_archives (session_id, archive_name, archive_blob);
        INSERT INTO session_transcript_cold_archives VALUES ('mine', 'a.zst', NULL);
    """)
    assert texts(context, "mine") == said("a")


def test_an_older_versions_file_is_read_and_reopened(context, home):
    folder = home / AGENT / "sessions"
    folder.mkdir(parents=True)
    header = {"type": "session", "version": 3, "id": "old", "cwd": str(Path.cwd())}
    message = {"type": "message", "id": "a", "message": {"role": "user", "content": "hello"}}
    (folder / "old.jsonl").write_text(f"{json.dumps(header)}\n{json.dumps(message)}\n")
    (folder / "sessions.json").write_text('{"agent:main:main": {"sessionId": "old", "label": "L"}}')
    assert (texts(context, "old"), open_session(context, "old").session.title) == (["hello"], "L")
    assert prepare_resume(context, "old", launching=False).argv[-1] == "agent:main:main"


@pytest.mark.parametrize(
    ("lock", "local"), [({"role": "agent-embedded"}, True), ({"pid": 1}, False)]
)
def test_it_reopens_through_a_gateway_if_one_runs(context, home, session, lock, local):
    session.turns("a")
    (home / ".openclaw/tmp/openclaw-0").mkdir(parents=True)
    (home / ".openclaw/tmp/openclaw-0/gateway.state.lock").write_text(json.dumps(lock))
    argv = prepare_resume(context, "mine", launching=False).argv
    assert argv == ["openclaw", "tui", *["--local"] * local, "--session", "agent:main:mine"]
