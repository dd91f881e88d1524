"""An agent is one object, and its failures are its own."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from edgar.agents.agent import Agent
from edgar.agents.claude.read import ClaudeReader
from edgar.agents.description import Description, ShellMarks
from edgar.agents.pi.read import PiReader
from edgar.agents.registry import AGENTS
from edgar.agents.storage import SqliteRows, read_only
from edgar.base.errors import EdgarError
from edgar.search import stored
from edgar.transcript.source import Revision, Source
from edgar.usecases.doctor import examine
from edgar.usecases.memory.adding import add
from edgar.usecases.sessions.browsing import list_sessions
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.library import library_of
from edgar.usecases.sessions.search import search_sessions
from edgar.usecases.sessions.stats import gather_stats
from edgar.usecases.sessions.trashing import plan_trash
from tests import mutations
from tests.transcripts import Transcript, said, snippets, texts


def chat_records(db, session_id):
    for (text,) in db.execute("SELECT text FROM chats WHERE id = ?", (session_id,)):
        yield {"type": "message", "message": {"role": "user", "content": text}}


class Editor(Agent):
    """Keeps all its chats in one database, whose name does not say that it is one."""

    description = Description("editor", "The Editor", shell=ShellMarks(("EDITOR_AGENT",)))

    def folders(self):
        return [self.folder]

    def paths(self, folder):
        return [str(folder / "state.vscdb")]

    def sources(self, path):
        storage = SqliteRows("tests.sessions.test_adapters:chat_records")
        with read_only(path) as db:
            rows = db.execute("SELECT id, count(*) FROM chats GROUP BY 1").fetchall()
        return [Source(self.name, id, id, path, Revision(0, size), storage) for id, size in rows]

    def reader(self):
        return PiReader


@pytest.fixture
def editor(home, monkeypatch):
    agent = Editor()
    agent.folder = home
    monkeypatch.setitem(AGENTS.plugins.agents, agent.name, agent)
    with closing(sqlite3.connect(home / "state.vscdb")) as db, db:
        db.execute("CREATE TABLE chats (id, text)")
        db.executemany("INSERT INTO chats VALUES (?, ?)", [("a", "wombat"), ("a", "x"), ("b", "y")])
    return agent


def faults(context):
    return [finding for finding in examine(context) if not finding.ok]


def test_a_new_agent_needs_only_its_object(editor, context, monkeypatch):
    assert (texts(context, "editor:a"), snippets(context, "wombat")) == (
        ["wombat", "x"],
        ["wombat"],
    )
    assert texts(context, fork_session(context, "editor:a@1").id) == ["wombat"]
    with pytest.raises(EdgarError, match="The Editor's database"):
        plan_trash(context, ["editor:b"])
    monkeypatch.setenv("EDITOR_AGENT", "1")
    monkeypatch.setattr(os, "isatty", lambda _: False)
    assert add(context, "Push to main").fact.status == "pending"


@pytest.mark.parametrize("variable", ["CURSOR_AGENT", "QWEN_CODE", "COPILOT_CLI", "AI_AGENT"])
def test_the_gate_knows_agents_whose_sessions_are_not_read(cli, variable):
    assert cli.json("memory", "add", "Push to main", env={variable: "1"})["status"] == "pending"


def broken(*_):
    raise KeyError("a slip in the adapter")


@pytest.mark.parametrize("method", ["folders", "paths", "sources", "titles", "reader"])
def test_one_adapters_failure_costs_no_other_agents_sessions(editor, context, monkeypatch, method):
    good = Transcript().turns("one")
    monkeypatch.setattr(editor, method, broken)
    assert good.id in [session.id for session in list_sessions(context)]
    assert gather_stats(context).prompts_by_day.total() >= 1
    assert "a slip in the adapter" in context.home.log_file.read_text()
    assert faults(context) and all("not in the file" in f.remedy for f in faults(context))


def test_a_failure_on_one_file_costs_only_that_session(context, monkeypatch):
    bad, good = Transcript().turns("one"), Transcript().turns("two")
    sources = AGENTS["claude"].sources
    monkeypatch.setattr(
        AGENTS["claude"], "sources", lambda p: broken() if bad.id in p else sources(p)
    )
    assert [session.id for session in list_sessions(context)] == [good.id]


def test_a_readers_failure_is_not_blamed_on_the_file(context, monkeypatch):
    feed = ClaudeReader.feed
    monkeypatch.setattr(
        ClaudeReader, "feed", lambda s, r: broken() if "ask two" in str(r) else feed(s, r)
    )
    transcript = Transcript().turns("one", "two")
    assert texts(context, transcript.id) == [*said("one"), "answer two"]
    (fault,) = faults(context)
    assert "adapter failed on 1 record" in fault.message and "damage" not in fault.message
    assert list_sessions(context)[0].damaged == 0
    assert "KeyError" in context.home.log_file.read_text()


def test_a_search_says_when_a_session_could_not_be_read(cli):
    Transcript().path.write_bytes(b"\x28\xb5\x2f\xfd nonsense")
    assert "1 session could not be read" in cli("search", "anything").stderr


def test_a_wrong_query_is_not_taken_for_a_damaged_index(context, monkeypatch):
    Transcript().turns("one")
    list_sessions(context)
    path = library_of(context).index.path
    os.link(path, path.with_name("same file"))
    monkeypatch.setattr(stored, "working_folders", lambda index: index.rows("SELECT nonsense"))
    with pytest.raises(sqlite3.OperationalError):
        search_sessions(context, "one")
    assert path.samefile(path.with_name("same file"))


def test_a_new_reader_reads_only_its_own_agents_sessions_again(context, monkeypatch):
    Transcript().turns("one")
    Transcript("pi").turns("two")
    list_sessions(context)
    fed = []
    for reader in (ClaudeReader, PiReader):
        monkeypatch.setattr(reader, "feed", lambda self, record: fed.append(self.source.agent))
    monkeypatch.setattr(type(AGENTS["pi"]), "version", AGENTS["pi"].version + 1)
    list_sessions(context)
    assert fed == ["pi"] * 3


@pytest.mark.parametrize("batch", range(4))
def test_no_reader_fails_on_records_with_odd_fields(tmp_path, batch):
    assert {agent for agent, _ in mutations.samples()} >= {"claude", "opencode", "edgar"}
    for seed in range(batch * 400, (batch + 1) * 400):
        mutations.check(seed, tmp_path / "session.jsonl")


def test_skimming_a_record_changes_nothing_in_the_scan(tmp_path):
    path = tmp_path / "session.jsonl"
    for agent, records in mutations.samples():
        path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
        assert mutations.opened(agent, path).scan == mutations.scan_without_skimming(agent, path)
