import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from edgar.base.errors import EdgarError
from edgar.memory import backups, index, schema
from edgar.memory.store import reading
from edgar.usecases.memory import exporting, finding, history
from edgar.usecases.memory.brief import brief
from edgar.usecases.memory.health import health

posix = pytest.mark.skipif(os.name == "nt", reason="needs fork, signals or resource limits")
WORKER = [sys.executable, str(Path(__file__).with_name("worker.py"))]


@pytest.fixture
def database(context, memory):
    memory.add("Deploy on Fridays")
    return context.home.data / "memory.db"


@pytest.fixture
def bound_by_permissions(home):
    """Process options under which even root cannot write to read-only files."""

    def drop_override():
        import ctypes

        ctypes.CDLL(None).prctl(24, 1, 0, 0, 0)  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE

    options = {"preexec_fn": drop_override} if os.geteuid() == 0 else {}
    (home / "probe").mkdir(mode=0o500)
    if not subprocess.run(["touch", home / "probe/x"], capture_output=True, **options).returncode:
        pytest.skip("permissions cannot be enforced here")
    return options


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


@posix
def test_a_hundred_kills_lose_nothing_and_leave_nothing_half_done(context, memory):
    chance = random.Random(1)
    with subprocess.Popen(
        [*WORKER, "killable"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as parent:
        struck, state = set(), []
        for _ in range(100):
            print(chance.uniform(0.001, 0.08), file=parent.stdin, flush=True)
            allowed, action = [state], None
            for line in iter(parent.stdout.readline, "killed\n"):
                event, *texts = line.split()
                if event == "done":
                    allowed, action = allowed[-1:], None
                else:
                    allowed, action = [allowed[-1], texts], event
            state = sorted(memory.texts())
            assert state in allowed
            struck.add(action)
            with reading(context) as store:
                assert store.value("PRAGMA integrity_check") == "ok"
                assert index.is_sound(store.db)
    assert struck >= {"add", "edit", "undo"}


def test_eight_writers_lose_and_double_nothing(context, memory):
    writers = [subprocess.Popen([*WORKER, "writer"], stdout=subprocess.PIPE) for _ in range(8)]
    said = {text for writer in writers for text in writer.communicate()[0].decode().split()}
    assert [writer.returncode for writer in writers] == [0] * 8
    assert sorted(memory.texts("all")) == sorted(said) and len(said) == 8 * 10 + 1
    assert [len(entry.changes) for entry in history.log(context)] == [1] * len(said)


def test_reading_an_absent_home_creates_nothing(context, memory):
    assert memory.texts() == memory.recall("x") == history.log(context) == []
    assert brief(context).text == exporting.export_markdown(context) == ""
    assert health(context)[0].ok
    assert not context.home.data.exists()


@posix
@pytest.mark.parametrize("killed_writer", [False, True])
def test_a_read_only_home_can_be_read(cli, database, snapshot, bound_by_permissions, killed_writer):
    if killed_writer:
        subprocess.run([*WORKER, "torn"])
        assert database.with_name("memory.db-journal").exists()
    for path in (*database.parent.rglob("*"), database.parent):
        path.chmod(0o500)
    before = snapshot(database.parent)
    for command in (["brief"], ["recall", "deploy"]):
        assert "Deploy on Fridays" in cli("memory", *command, **bound_by_permissions).stdout
    assert "read-only" in cli("memory", "add", "more", code=1, **bound_by_permissions).stderr
    assert snapshot(database.parent) == before


@posix
def test_a_read_only_home_of_format_1_can_be_read(
    cli, context, project, snapshot, bound_by_permissions
):
    data = context.home.data
    data.mkdir()
    shutil.copyfile(
        Path(__file__).parents[1] / "fixtures/released/v1/memory.db", data / "memory.db"
    )
    for path in (data / "memory.db", data):
        path.chmod(0o500)
    before = snapshot(data)
    options = {"cwd": project("clone", "https://example.com/team/shop").context.cwd}
    options |= bound_by_permissions
    for command in (["brief"], ["recall", "deploy"], ["list"], ["log"]):
        assert "Deploy on Mondays" in cli("memory", *command, **options).stdout
    assert "permissions" in cli("memory", "add", "more", code=1, **options).stderr
    assert snapshot(data) == before


def test_a_full_disk_is_a_clear_error_and_leaves_old_data_whole(cli, memory, database, full_disk):
    full = full_disk(database.stat().st_size)
    error = cli(
        "memory", "add", "-", "--kind=summary", input="word " * 19000, code=1, **full
    ).stderr
    assert "Free some space" in error
    assert memory.texts("all") == ["Deploy on Fridays"]


@posix
def test_files_are_private(database):
    assert {path.stat().st_mode & 0o077 for path in database.parent.rglob("*")} == {0}


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    ],
)
def test_a_damaged_database_is_kept_and_can_be_restored(context, memory, database, damage):
    database.write_bytes(damaged := damage(database.read_bytes()))
    [backup] = backups.list_backups(context.home)
    for attempt in (memory.texts, lambda: memory.add("more")):
        with pytest.raises(EdgarError, match=r"damaged.*edgar memory restore"):
            attempt()
    assert str(backup) in health(context)[0].remedy
    assert database.read_bytes() == damaged
    database.rename(database.with_name("aside"))
    exporting.restore(context, backup)
    assert memory.recall("deploy") == ["Deploy on Fridays"]


def test_damage_that_a_write_does_not_meet_never_reaches_the_backups(context, memory, database):
    for _ in range(6):
        memory.add(os.urandom(900).hex(" ", 30))
    [backup] = backups.list_backups(context.home)
    backup.unlink()
    data = bytearray(database.read_bytes())
    data[data.index(b"Deploy on Fridays") // 4096 * 4096] = 0xFF
    database.write_bytes(data)
    memory.fill(1)
    assert backups.list_backups(context.home) == []
    assert "damaged" in health(context)[0].message


def test_doctor_finds_damage_that_no_command_meets(context, memory, database):
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("PRAGMA writable_schema = ON")
        db.execute("UPDATE sqlite_master SET sql = replace(sql, '(digest)', '(kind)')")
    assert memory.texts() == ["Deploy on Fridays"]
    [found] = health(context)
    assert "damaged" in found.message and "edgar memory restore" in found.remedy


def test_a_failed_statement_is_logged_and_not_called_damage(context, database):
    with pytest.raises(EdgarError) as caught, reading(context) as store:
        store.value("SELECT no_such_column FROM facts")
    assert "is damaged" not in caught.value.cause
    assert "no_such_column" in context.home.log_file.read_text()


def test_a_backup_that_fails_is_logged_and_the_change_stands(context, memory):
    context.home.data.mkdir()
    (context.home.data / "backups").touch()
    memory.add("Deploy on Fridays")
    assert memory.texts() == ["Deploy on Fridays"]
    logged = context.home.log_file.read_text()
    assert "backup" in logged and "Deploy on Fridays" not in logged


def test_a_newer_database_is_refused_untouched(context, memory, database, snapshot):
    sql(database, "PRAGMA user_version = 999")
    before = snapshot(database.parent)
    for attempt in (memory.texts, lambda: memory.add("more"), lambda: brief(context)):
        with pytest.raises(EdgarError, match="newer edgar"):
            attempt()
    assert snapshot(database.parent) == before


def test_a_migration_is_backed_up_and_is_all_or_nothing(memory, database, monkeypatch):
    version = len(schema.MIGRATIONS)

    def failing(db):
        db.execute("DELETE FROM facts")
        raise EdgarError("cut short")

    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, failing])
    with pytest.raises(EdgarError, match="cut short"):
        memory.add("more")
    schema.MIGRATIONS[-1] = lambda db: db.execute("CREATE TABLE later (x)")
    assert memory.texts() == ["Deploy on Fridays"]
    assert sql(database, "PRAGMA user_version") == [(version,)]
    memory.add("more")
    assert sql(database, "PRAGMA user_version") == [(version + 1,)]
    backup = database.parent / "backups" / f"format-{version}.db"
    assert sql(backup, "SELECT text FROM facts") == [("Deploy on Fridays",)]


def test_one_backup_a_day_when_it_changed_and_a_few_are_kept(context, memory, monkeypatch):
    for day in range(1, 9):
        monkeypatch.setattr(time, "strftime", lambda _, day=day: f"2030-01-0{day}")
        memory.fill(2) if day < 8 else (brief(context), finding.pulse(context))
    names = [path.stem for path in backups.list_backups(context.home)]
    assert names == [f"memory-2030-01-0{day}" for day in (7, 6, 5, 4, 3)]
