"""Ids and bans that hold across stores, and the migration from format 1 that brought them."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from hashlib import blake2b
from pathlib import Path

import pytest
from ulid import ULID

from edgar.agents.actor import not_a_person
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.memory import gate
from edgar.memory.backups import list_backups
from edgar.usecases.memory import (
    adding,
    changing,
    exporting,
    finding,
    history,
    purging,
    reviewing,
)
from edgar.usecases.memory.brief import brief
from edgar.usecases.memory.health import health

V1 = Path(__file__).parent.parent / "fixtures/released/v1"
WORKER = [sys.executable, str(Path(__file__).with_name("worker.py"))]
TABLES = ("facts", "requests", "operations")
REJECTED, PURGED = "Logs go to Loki", "The client is Initech"


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def uids(context):
    export = exporting.export_all(context)
    return [row["uid"] for table in TABLES for row in export[table]]


def with_old_store(context):
    context.home.data.mkdir()
    return Path(shutil.copyfile(V1 / "memory.db", context.home.data / "memory.db"))


def assert_bans_hold(memory):
    for text in (REJECTED, PURGED):
        with pytest.raises(EdgarError, match="cannot be proposed again"):
            memory.propose(text)


@pytest.fixture
def old(context):
    return with_old_store(context)


@pytest.fixture
def shop(project):
    """The project that the released store belongs to."""
    return project("clone", "https://example.com/team/shop")


def test_equal_actions_on_two_machines_get_different_uids(home, memory):
    machines = [Context(home / "a"), Context(home / "b")]
    for memory.context in machines:
        with not_a_person("pi", ""):
            memory.propose("Deploy on Fridays")
        changing.confirm(memory.context, 1)
        with not_a_person("pi", ""):
            adding.request_forget(memory.context, 1)
    found = [uid for machine in machines for uid in uids(machine)]
    assert len(set(found)) == len(found) == 2 * (1 + 1 + 3)
    assert all(abs(ULID.from_str(uid).timestamp - time.time()) < 600 for uid in found)


def test_a_fact_keeps_its_uid_and_the_json_gives_it(cli, context, memory):
    uid = memory.add("Deploy on Fridays").uid
    history.undo(context)
    memory.add("Deploy on Fridays")
    assert [fact["uid"] for fact in cli.json("memory", "list")] == [uid]
    logged = [entry["uid"] for entry in cli.json("memory", "log")]
    assert [uid, *reversed(logged)] == uids(context)


def test_a_session_is_an_agent_and_an_id(context, memory, monkeypatch):
    monkeypatch.setattr(gate, "PROPOSALS_PER_SESSION", 1)
    for agent in ("claude", "pi"):
        with not_a_person(agent, "", "same-id"):
            assert adding.propose(context, f"{agent} was here").fact.as_json()["agent"] == agent
    assert memory.add("Deploy on Fridays").as_json()["agent"] is None
    entries = map(history.entry_json, history.log(context))
    assert [entry["agent"] for entry in entries] == [None, "pi", "claude"]


def test_evidence_gains_its_agent_and_is_not_doubled(context, memory):
    block = type("Block", (), {"kind": "typed", "text": "fridays!"})
    for agent in ("", "pi", "claude"):
        fact = memory.add("Deploy on Fridays", evidence=[adding.Quote(block, "s", 1, agent=agent)])
        history.undo(context)
    assert [item.agent for item in history.show(context, fact.id).evidence] == ["pi", "claude"]


@pytest.fixture
def purged_elsewhere(home, memory):
    """A memory that holds the row of a fact that another store purged, as a merge leaves it."""
    here, there, merged = memory.context, Context(home / "there"), Context(home / "merged")
    purging.purge(there, adding.add(there, PURGED).fact.id)
    [row] = exporting.export_all(there)["facts"]
    memory.add("Deploy on Fridays")
    export = exporting.export_all(here)
    assert export["key"] != row["salt"]
    export["facts"].append(row | {"id": 2})
    Path("merged.json").write_text(json.dumps(export))
    exporting.restore(merged, "merged.json")
    memory.context = merged
    return memory


def test_a_purge_from_another_store_bans_the_text_here(purged_elsewhere):
    with pytest.raises(EdgarError, match="purged"):
        purged_elsewhere.propose(PURGED.upper())
    assert purged_elsewhere.propose("The client is Initrode").status == "pending"


def test_purging_that_row_again_finds_this_stores_copy(purged_elsewhere):
    purged_elsewhere.add(PURGED)
    purging.purge(purged_elsewhere.context, 2)
    assert purged_elsewhere.texts("all") == ["Deploy on Fridays", "", ""]


def test_no_table_of_hashes_reveals_a_purged_text(home):
    digests = {blake2b(PURGED.lower().encode(), digest_size=16).hexdigest()}
    for name in ("a", "b"):
        store = Context(home / name)
        purging.purge(store, adding.add(store, PURGED).fact.id)
        digests.add(exporting.export_all(store)["facts"][0]["digest"])
    assert len(digests) == 3


def test_every_copy_of_an_old_store_gets_the_same_uids(home, context, old):
    read_unmigrated = uids(context)
    assert len(set(read_unmigrated)) == len(read_unmigrated)
    assert all(map(ULID.from_str, read_unmigrated))
    for name in ("memory.db", "memory-export.json"):
        exporting.restore(Context(home / f"from {name}"), V1 / name)
        assert uids(Context(home / f"from {name}")) == read_unmigrated
    adding.propose(context, "Ship daily")
    assert sql(old, "PRAGMA user_version") == [(2,)]
    assert len(set(uids(context)) - set(read_unmigrated)) == 2
    assert set(uids(context)) > set(read_unmigrated)


def test_old_copies_that_diverged_share_only_what_they_had_in_common(home, context, old):
    other = Context(home / "other")
    sql(with_old_store(other), "UPDATE facts SET created = created + 0.0001 WHERE id = 2")
    assert len(set(uids(context)) - set(uids(other))) == 1


def test_reading_an_old_store_does_not_migrate_it(context, old, shop):
    before = old.read_bytes()
    assert shop.recall("deploying") == ["Deploy on Mondays"]
    assert finding.pulse(shop.context).pending == len(reviewing.grouped_queue(shop.context)) == 2
    assert history.log(shop.context) and health(context)[0].ok
    assert old.read_bytes() == before


def test_the_brief_reads_an_old_store_and_counts_uses(old, shop):
    [(before,)] = sql(old, "SELECT sum(uses) FROM facts")
    made = brief(shop.context)
    assert "Deploy on Mondays" in made.text
    assert sql(old, "SELECT sum(uses) FROM facts") == [(before + len(made.included),)]


def test_review_finds_the_rivals_of_a_store_whose_terms_are_out_of_date(context, memory):
    pending, active = memory.propose("Never deploy on Fridays"), memory.add("Deploy on Fridays")
    database = context.home.data / "memory.db"
    sql(database, "UPDATE terms SET term = 'old ' || term")
    sql(database, "UPDATE meta SET value = 'old' WHERE name = 'terms'")
    item = reviewing.review_item(context, pending.id)
    assert item.against == [active]
    reviewing.decide(context, item, "yes")
    assert memory.texts() == [pending.text]


def test_a_purge_reaches_backups_of_format_1(home, context, old, shop, snapshot):
    (context.home.data / "backups").mkdir()
    shutil.copyfile(old, context.home.data / "backups/memory-2020-01-01.db")
    [fact] = finding.recall(shop.context, "deploying")
    purging.purge(shop.context, fact.id)
    assert not any(b"on Mondays" in data for data, _ in snapshot(context.home.data).values())
    backups = list_backups(context.home)
    assert len(backups) == 3
    for backup in backups:
        shop.context = Context(home / backup.stem, shop.context.cwd)
        exporting.restore(shop.context, backup)
        assert_bans_hold(shop)
        with pytest.raises(EdgarError, match="purged"):
            shop.propose(fact.text)


@pytest.mark.skipif(os.name == "nt", reason="needs fork and signals")
def test_a_kill_at_any_step_of_the_migration_loses_nothing(context, old, shop):
    expected, versions = exporting.export_all(context), set()
    steps = int(subprocess.check_output([*WORKER, "migrate", "-1"]))
    for step in [*random.Random(1).sample(range(steps), 10), steps - 1]:
        shutil.rmtree(context.home.data)
        with_old_store(context)
        assert subprocess.run([*WORKER, "migrate", str(step)]).returncode == -9
        assert exporting.export_all(context) == expected
        versions.add(sql(old, "PRAGMA user_version")[0][0])
        assert_bans_hold(shop)
        assert sql(old, "PRAGMA user_version") == [(2,)]
        assert sql(old, "PRAGMA integrity_check") == [("ok",)]
        assert uids(context) == [row["uid"] for table in TABLES for row in expected[table]]
        assert sql(context.home.data / "backups/format-1.db", "PRAGMA user_version") == [(1,)]
    assert versions == {1, 2}
