"""A transcript is data, and the person's own checkout is left alone."""

import os
import shutil
from pathlib import Path

import pytest

from edgar.base.errors import EdgarError
from edgar.usecases.sessions import forking
from tests.blame.repository import BASE, append, commit, git, save
from tests.replay.forks import Fork, claim_write, contents, patch
from tests.transcripts import Transcript


def edited():
    return append(Transcript().prompt("One"), "one = 1\n").reply("Done")


def outside_edgar(home, *but):
    return contents(home, home / "edgar", home / "shop/.git/worktrees", *but)


def assert_nothing_is_left(home):
    assert not list(home.glob("shop/.git/worktrees/*"))
    assert not list(home.glob("edgar/**/sessions/*.jsonl"))


@pytest.mark.parametrize(
    "path",
    [
        *("../escaped", "a/../../escaped", "..\\escaped", "{home}/escaped", "~/escaped"),
        *("{home}/shop/../escaped", "{home}/shop-2/escaped", "C:/escaped", "a\0b", "."),
        *(".git", ".git/hooks/post-checkout", ".GIT/config", "src/.Git/config", "a/../.git/x"),
        *(".git./config", ".git /config", "GIT~1/config", ".g\u200cit/config", ".git::$DATA"),
    ],
)
def test_a_path_that_leads_out_or_into_git_is_left_out(home, path):
    path = path.format(home=home)
    save(home / "escaped", "mine\n")
    session = claim_write(Transcript().prompt("One"), path)
    patch(session, f"*** Delete File: {path}")
    patch(session, "*** Update File: cart.py", f"*** Move to: {path}")
    claim_write(session, path).tool({"command": f"rm -r '{path}'"}, "").reply("Done")
    before = outside_edgar(home)
    fork = Fork(session)
    assert outside_edgar(home, fork.folder) == before
    assert [file.name for file in fork.folder.iterdir()] == [".git"]
    assert git("-C", fork.folder, "rev-parse", "HEAD") == fork.commit
    assert list(fork.reasons) == ["cart.py"] and "Left out: 1 edited file" in fork.notes


def test_a_move_reads_no_file_from_outside(home):
    save(home / "secret", "key\n")
    session = Transcript().prompt("One")
    fork = Fork(patch(session, "*** Update File: ../secret", "*** Move to: got").reply("Done"))
    assert fork["got"] is None and fork.reasons["got"]


@pytest.mark.parametrize("target", ["{home}/outside", "../outside", ".git", "../shop", "link"])
@pytest.mark.parametrize("path", ["link", "link/file", "link/new/file"])
def test_nothing_is_written_through_a_link_that_leads_out(home, target, path):
    save(home / "outside/file", "mine\n")
    Path("link").symlink_to(target.format(home=home))
    commit()
    session = claim_write(Transcript().prompt("One"), path).reply("Done")
    before = outside_edgar(home)
    fork = Fork(session)
    assert outside_edgar(home, fork.folder) == before
    assert fork.reasons[path] and (fork.folder / "link").is_symlink()
    assert git("-C", fork.folder, "status", "--porcelain") == ""


def test_nothing_is_deleted_through_a_link(home):
    save(home / "outside/file", "mine\n")
    Path("link").symlink_to(home / "outside")
    commit()
    session = patch(Transcript().prompt("One"), "*** Delete File: link/file")
    fork = Fork(session.tool({"command": "rm -r link"}, "").reply("Done"))
    assert (home / "outside/file").exists() and not os.path.lexists(fork.folder / "link")


@pytest.mark.parametrize("path", ["cart.py/below", "n" * 300])
def test_a_file_that_cannot_be_written_is_reported(path):
    fork = Fork(claim_write(Transcript().prompt("One"), path).reply("Done"))
    assert "cannot be written" in fork.reasons[path] and fork["cart.py"] == BASE


def test_no_command_hook_or_filter_is_run(home):
    save(".gitattributes", "*.py filter=mark\n")
    commit()
    ran = home / "ran"
    session = Transcript(branch=f"--output={ran}").prompt("One")
    session.tool({"command": f"touch {ran}; echo $(touch {ran})"}, "").reply("Done")
    for hook in ("post-checkout", "reference-transaction", "post-index-change", "monitor"):
        save(f".git/hooks/{hook}", f"#!/bin/sh\ntouch {ran}\n")
        Path(f".git/hooks/{hook}").chmod(0o755)
    git("config", "core.fsmonitor", os.path.abspath(".git/hooks/monitor"))
    for setting in ("smudge", "clean"):
        git("config", f"filter.mark.{setting}", f"touch {ran}; cat")
    fork = Fork(session)
    assert not ran.exists()
    assert fork["cart.py"] == BASE and "No git filter" in fork.notes


def test_the_working_copy_index_stash_and_branches_are_untouched(home):
    session = edited()
    git("stash", "-q")
    save("staged.py", "staged\n")
    git("add", "staged.py")
    save("cart.py", "unsaved work\n")
    before = outside_edgar(home)
    fork = Fork(session)
    assert outside_edgar(home, fork.folder) == before
    assert (fork["cart.py"], fork["staged.py"]) == (BASE + "one = 1\n", None)


@pytest.mark.parametrize(
    ("folder", "problem"),
    [
        (".", "is in use"),
        ("cart.py", "is in use"),
        ("../.claude", "is in use"),
        ("cart.py/below", "cannot be made"),
        (".git/new", "git's own folder"),
        (".GIT/new", "git's own folder"),
        ("", "no usable name"),
    ],
)
def test_a_folder_in_use_is_refused(home, cli, folder, problem):
    session = edited()
    before = outside_edgar(home)
    assert problem in cli("fork", session.id, "--worktree", folder, code=1).stderr
    assert outside_edgar(home) == before
    assert_nothing_is_left(home)


def test_a_removed_worktree_that_git_still_lists_is_refused(home, cli):
    git("worktree", "add", "-q", "--detach", home / "old")
    shutil.rmtree(home / "old")
    assert "git worktree prune" in cli("fork", edited().id, "--worktree", "../old", code=1).stderr
    assert not (home / "old").exists() and str(home / "old") in git("worktree", "list")


@pytest.mark.parametrize("problem", ["is in no git repository", "is gone", "has no commit yet"])
def test_without_a_repository_nothing_is_made(home, cli, problem):
    if problem != "is gone":
        (home / "plain").mkdir()
    if problem == "has no commit yet":
        git("init", "-q", home / "plain")
    session = Transcript(cwd=home / "plain").turns("one")
    assert problem in cli("fork", session.id, "--worktree", "../new/tree", code=1).stderr
    assert not (home / "new").exists()
    assert_nothing_is_left(home)


@pytest.mark.parametrize("was_there", [True, False])
def test_a_late_failure_removes_the_worktree(home, context, monkeypatch, was_there):
    def fail(*_):
        raise EdgarError("The disk is full.", "Free some space.")

    monkeypatch.setattr(forking, "create_transcript", fail)
    if was_there:
        (home / "new/tree").mkdir(parents=True)
    with pytest.raises(EdgarError, match="full"):
        forking.fork_session(context, edited().id, worktree="../new/tree")
    assert list(home.glob("new/**/*")) == [home / "new/tree"] * was_there
    assert (home / "new").exists() == was_there
    assert_nothing_is_left(home)


@pytest.mark.parametrize("adopt", [True, False])
def test_a_strangers_file_does_not_choose_the_repository(home, cli, adopt):
    git("init", "-q", home / "theirs")
    session = Transcript(cwd=home / "theirs").prompt("One")
    file = claim_write(session, home / "theirs/cart.py").reply("Done").path.rename(home / "x.jsonl")
    fork = Fork(cli.json("adopt", file)["id"] if adopt else file)
    assert fork["cart.py"] == "Written\n" and str(fork.folder) in git("worktree", "list")
