"""Facts and sessions go by the same projects."""

import sqlite3
from contextlib import closing

import pytest

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.usecases.memory import changing
from tests.transcripts import Transcript

URL = "git@example.com:team/app.git"


@pytest.fixture
def as_released(context):
    """Rewrites the one stored project to what release 0.1.0 stored for it."""

    def rewrite(**fields):
        with closing(sqlite3.connect(context.home.data / "memory.db")) as db, db:
            for name, value in fields.items():
                db.execute(f"UPDATE projects SET {name} = ?", (value and str(value),))
        (context.home.data / "projects.json").unlink()

    return rewrite


def test_an_empty_git_above_two_folders_does_not_join_them(home, remember, facts):
    for name in "ab":
        (home / "ws" / name).mkdir(parents=True)
    remember(home / "ws/a", "Deploy on Fridays")
    (home / "ws/.git").mkdir()
    remember(home / "ws/a", "The cache is Redis")
    assert facts(home / "ws/a") == ["Deploy on Fridays", "The cache is Redis"]
    assert facts(home / "ws/b") == []


def test_facts_stored_under_a_false_root_stay_in_view(home, remember, facts, as_released):
    for name in ("a", ".git"):
        (home / "ws" / name).mkdir(parents=True)
    remember(home / "ws/a", "Deploy on Fridays")
    as_released(root=home / "ws", born=None)
    remember(home / "ws", "The cache is Redis")
    assert facts(home / "ws/a") == ["Deploy on Fridays"]
    assert facts(home / "ws") == ["Deploy on Fridays", "The cache is Redis"]


@pytest.mark.parametrize(
    "stored", ["example.com/team/app.git # mine", 'example.com/team/app.git" ; x', "work/team/app"]
)
def test_facts_stored_under_a_misread_remote_stay_in_view(
    home, repo, git, remember, facts, as_released, stored
):
    git(".", "config", "--global", "url.https://example.com/.insteadOf", "work:")
    root = repo("app", "work:team/app")
    remember(root, "Deploy on Fridays")
    as_released(remote=stored)
    assert facts(root.rename(home / "app2")) == ["Deploy on Fridays"]


def test_facts_stored_under_a_submodules_git_folder_stay_in_view(
    home, repo, git, remember, facts, as_released
):
    repo("lib")
    root = repo("app")
    git("app", "submodule", "add", home / "lib")
    git("app/lib", "remote", "remove", "origin")
    git("app/lib", "worktree", "add", home / "fix")
    remember(home / "fix", "Deploy on Fridays")
    as_released(root=root / ".git/modules/lib")
    assert facts(home / "fix") == facts(root / "lib") == ["Deploy on Fridays"]
    assert facts(root) == []


def test_a_memory_write_notes_its_project(home, repo, remember, known):
    old = repo("app", URL)
    remember(old, "Deploy on Fridays")
    new = old.rename(home / "app2")
    assert known(new).root_of(str(old / "src")) == str(new)


def test_a_brief_notes_the_projects_that_memory_has(home, repo, remember, known, as_released, cli):
    old = repo("app", URL)
    remember(old, "Deploy on Fridays")
    as_released()
    new = old.rename(home / "app2")
    cli("memory", "brief", cwd=new)
    assert known().root_of(str(old)) == str(new)


def test_relink_brings_the_sessions_of_a_folder_without_facts(home, repo, known):
    old, new = home / "old", repo("new")
    Transcript(cwd=old / "src").turns("invoices")
    with pytest.raises(EdgarError, match="No fact or session"):
        changing.relink(Context(cwd=new), "../typo")
    assert "Moved 1 session " in changing.relink(Context(cwd=new), "../old").message
    projects = known(old / "src", new)
    assert projects.root_of(str(old / "src")) == str(new)
    assert projects.present_folder(str(old / "src")) == str(new / "src")
    assert "already" in changing.relink(Context(cwd=new), "../old").message
    assert known(repo("old")).root_of(str(old)) == str(old)
