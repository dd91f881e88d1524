import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from edgar.agents.actor import not_a_person
from edgar.base import log
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.memory.backups import list_backups
from edgar.usecases.memory import adding, changing, editing, exporting, finding, history, purging

RELEASED = Path(__file__).parent.parent / "fixtures" / "released"


@pytest.fixture
def lived(context, memory, project, typed):
    """A memory with every status, two projects and a purge."""
    Path("db.py").write_text("timeout = 30\n")
    first = memory.add("Connections time out", cites=["db.py:1"], evidence=[typed("thirty!")])
    changing.reword(context, first.id, "连接会超时")
    purging.purge(context, memory.add("The client is Initech").id)
    changing.reject(context, memory.propose("Logs go to Loki").id)
    memory.propose("The cache is Redis")
    project("blog").add("Posts are Markdown")
    changing.forget(context, memory.add("Deploy on Fridays").id)
    return exporting.export_all(context)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_export_and_restore_carry_everything(home, lived, encoding):
    assert lived["version"] == 2
    Path("all.json").write_text(
        json.dumps(lived, indent=1, ensure_ascii=False), encoding, newline="\r\n"
    )
    there = Context(home / "other")
    exporting.restore(there, "all.json")
    assert exporting.export_all(there) == lived
    assert [fact.text for fact in finding.recall(there, "超时")] == ["连接会超时"]
    assert history.undo(there).fact.text == "Deploy on Fridays"
    with pytest.raises(EdgarError, match="only an empty one"):
        exporting.restore(there, "all.json")


@pytest.mark.parametrize(
    ("table", "field", "value", "cause"),
    [
        ("facts", "status", "sure", "entry 1 of `facts`"),
        ("facts", "kind", "rumour", "rumour"),
        ("facts", "text", None, "facts.text"),
        ("facts", "text", "x" * 2001, "2,001"),
        ("facts", "id", 2**70, "too large"),
        ("facts", "project", 99, "project 99"),
        ("facts", "replaces", "1; DROP", "replaces"),
        ("facts", "created", float("nan"), "created"),
        ("facts", "pinned", "yes", "pinned"),
        ("facts", "uid", "1", "uid"),
        ("facts", "uid", None, "facts.uid"),
        ("facts", "purged", 1, "salt"),
        ("facts", "salt", "xyz", "salt"),
        ("operations", "uid", "u" * 26, "uid"),
        ("facts", "surprise", 1, "surprise"),
        ("changes", "field", "text = 'x' --", "not a field"),
        ("changes", "operation", 999, "operation 999"),
    ],
    ids=lambda value: str(value)[:10],
)
def test_a_bad_export_restores_nothing(home, lived, table, field, value, cause):
    lived[table][0][field] = value
    Path("all.json").write_text(json.dumps(lived))
    with pytest.raises(EdgarError, match=f"cannot be restored: .*{cause}"):
        exporting.restore(Context(home / "other"), "all.json")
    assert not (home / "other").exists()


def test_a_text_edited_in_the_export_is_known_by_its_new_words(home, memory, lived):
    Path("all.json").write_text(json.dumps(lived).replace("Loki", "Splunk"))
    memory.context = Context(home / "other")
    exporting.restore(memory.context, "all.json")
    with pytest.raises(EdgarError, match="rejected"):
        memory.propose("Logs go to Splunk")


@pytest.mark.parametrize("text", ["", "[]", "{", "[" * 100_000], ids=len)
def test_what_is_no_export_is_refused(context, text):
    Path("all.json").write_text(text)
    with pytest.raises(EdgarError, match="cannot be restored"):
        exporting.restore(context, "all.json")


def test_markdown_has_only_active_facts(context, memory, lived):
    memory.add("Answer briefly\n\nand kindly", kind="preference", everywhere=True)
    assert exporting.export_markdown(context) == (
        "## Facts\n\n- 连接会超时\n\n## Preferences\n\n- Answer briefly\n\n  and kindly\n"
    )


@pytest.mark.parametrize(
    ("before", "after", "encoding"),
    [
        (b"\xef\xbb\xbf# Caf\xe9\r\n", b"\r\ntail  ", "utf-8"),
        ("\ufeff# Notes\r\n".encode("utf-16-be"), "tail".encode("utf-16-be"), "utf-16-be"),
        ("\ufeff# Notes\n".encode("utf-16-le"), "tail".encode("utf-16-le"), "utf-16-le"),
        (b"no final newline", b"tail\n", "utf-8"),
    ],
)
def test_into_keeps_the_rest_byte_for_byte(context, memory, before, after, encoding):
    file = Path("AGENTS.md")
    file.write_bytes(before)
    mode = file.stat().st_mode
    first = memory.add("The marker is\n<!-- edgar:end -->")
    exporting.export_into(context, file)
    file.write_bytes(file.read_bytes() + after)
    changing.reword(context, first.id, "Ship daily")
    exporting.export_into(context, file)
    data = file.read_bytes()
    assert data.startswith(before) and data.endswith(after) and file.stat().st_mode == mode
    assert "Ship daily".encode(encoding) in data and "marker".encode(encoding) not in data
    assert "up to date" in exporting.export_into(context, file).message


def test_into_refuses_a_broken_section(context):
    Path("AGENTS.md").write_text("<!-- edgar:begin -->\nmine\n")
    with pytest.raises(EdgarError, match="nothing was changed"):
        exporting.export_into(context, "AGENTS.md")


def test_purge_leaves_the_words_in_no_file(home, context, memory, project, typed, snapshot):
    word, quoted = "zq" + os.urandom(5).hex(), "zq" + os.urandom(5).hex()
    text = f"The client is called {word} in our contracts"
    fact = memory.add(text, evidence=[typed(f"remember {quoted}")])
    project("blog").add(text)
    kept = memory.add("Deploy on Fridays", evidence=[typed(f"{text}, and deploy on Fridays")])
    data = context.home.data
    (data / "backups/memory-2020-01-01.db").write_bytes((data / "memory.db").read_bytes())
    (data / "backups/memory-2020-01-02.db").write_bytes(b"torn " + text.encode())
    draft = editing.begin_edit(context).path
    draft.write_text(draft.read_text().replace("called ", "called\n  "))
    context.home.input_history.write_text(f"\n# 1\n+/help\n\n# 2\n+/remember {text}\n")
    (models := context.home.cache / "retrievers/semantic/models").mkdir(parents=True)
    (context.home.cache / "retrievers/semantic/vectors").write_text(word)

    purging.purge(context, fact.id)

    for path, (content, _) in snapshot(data).items():
        assert word[2:].encode() not in content and quoted[2:].encode() not in content, path
    assert models.exists()
    assert context.home.input_history.read_text() == "\n# 1\n+/help\n"
    assert memory.texts() == memory.recall("deploy") == [kept.text]
    with pytest.raises(EdgarError, match="purged"):
        project("third").propose(text)
    restored = Context(home / "other")
    exporting.restore(restored, list_backups(context.home)[-1])
    assert [fact.text for fact in finding.list_facts(restored)] == [kept.text]


def test_purge_erases_the_words_from_the_log_and_leaves_the_rest(context, memory):
    fact = memory.add('The client is "Müller"\nand pays late')
    for quoted in (fact.text, repr(fact.text), json.dumps(fact.text)):
        log.fault("Something failed", ValueError(quoted))
    purging.purge(context, fact.id)
    logged = context.home.log_file.read_text("utf-8")
    assert "client" not in logged and logged.count("Something failed") == 3


def test_purge_erases_what_hangs_on_the_fact_and_what_was_left_over(context, memory, snapshot):
    cited, reason, secret = (os.urandom(16).hex() for _ in range(3))
    Path("notes.txt").write_text(f"see {cited[:8]}\n")
    typed = f"The client Initech has token = {secret}"
    fact = memory.add(typed, cites=["notes.txt:1"])
    with not_a_person("pi", ""):
        adding.request_forget(context, fact.id, f"see {reason[:8]}")
    data = context.home.data
    context.home.input_history.write_text(f"\n# 1\n+/remember {typed}\n")
    (data / "backups/partial").write_text(fact.text)
    with closing(sqlite3.connect(data / "memory.db")) as db:
        db.execute("PRAGMA secure_delete = OFF")
        db.execute("CREATE TABLE freed AS SELECT ?", (fact.text * 5000,))
        db.execute("DROP TABLE freed")
    words = [word.encode() for word in ("Initech", cited[:8], reason[:8])]
    assert all(word in (data / "memory.db").read_bytes() for word in words)
    purging.purge(context, fact.id)
    for path, (content, _) in snapshot(data).items():
        assert not [word for word in words if word in content], path


def test_purge_names_the_facts_that_hold_the_text_or_a_version_of_it(context, memory):
    first = memory.add("The client is Initrode")
    fact = changing.reword(context, first.id, "The client is Initech").fact
    last = changing.reword(context, fact.id, "The client is secret").fact
    quoting = memory.propose("Bills are late, as the client is Initech")
    memory.fill(1)
    assert purging.purge(context, fact.id).related == [first.id, last.id, quoting.id]


def test_purge_names_the_sessions_that_still_hold_the_text(home, context, memory):
    text = "The client is called Initech"
    folder = home / ".claude/projects/shop"
    folder.mkdir(parents=True)
    for id, prompt in (("holder", f"Note that {text}."), ("other", "Hello")):
        message = {"role": "user", "content": prompt}
        record = {"type": "user", "uuid": id, "sessionId": id, "message": message}
        (folder / f"{id}.jsonl").write_text(json.dumps(record | {"cwd": str(context.cwd)}) + "\n")
    purged = purging.purge(context, memory.add(text).id)
    assert purged.sessions == ["holder"] and "holder" in purged.message


def test_purge_asks_and_cannot_be_undone(cli, context, memory):
    fact = memory.add("Deploy on Fridays")
    cli("memory", "purge", fact.id, input="\n")
    assert memory.texts() == [fact.text]
    assert cli.json("memory", "purge", fact.id, input="y\n")["text"] == ""
    with pytest.raises(EdgarError, match="nothing to undo"):
        history.undo(context)
    with pytest.raises(EdgarError, match="purged"):
        changing.confirm(context, fact.id)
    assert memory.add(fact.text).status == "active"


@pytest.mark.parametrize("name", ["memory.db", "memory-export.json"])
@pytest.mark.parametrize("release", sorted(RELEASED.glob("v*")), ids=lambda path: path.name)
def test_what_a_release_stored_opens_whole(context, project, release, name):
    if name == "memory.db":
        context.home.data.mkdir()
        (context.home.data / name).write_bytes((release / name).read_bytes())
    else:
        exporting.restore(context, release / name)
    stored, now = (
        json.loads((release / "memory-export.json").read_bytes()),
        exporting.export_all(context),
    )
    for table, rows in stored.items():
        if isinstance(rows, list):
            assert rows and len(now[table]) == len(rows)
            assert all(
                row.items() <= new.items() for row, new in zip(rows, now[table], strict=True)
            )
    shop = project("clone", "https://example.com/team/shop")
    assert shop.recall("deploying") == ["Deploy on Mondays"]
    assert finding.pulse(shop.context).pending == 2
    for banned in ("Logs go to Loki", "The client is Initech"):
        with pytest.raises(EdgarError, match="cannot be proposed again"):
            shop.propose(banned)
    assert shop.add("Never deploy on Mondays").status == "pending"
    history.undo(shop.context)
    history.undo(shop.context)
    assert shop.recall("deploying") == ["Deploy on Fridays"]
