"""Recorded folders find their project again."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from edgar.base.known_projects import KnownProjects
from edgar.base.project import find_project

URL = "git@example.com:team/app.git"
OTHER_URL = "https://example.com/team/blog"

pytestmark = pytest.mark.skipif(os.name == "nt", reason="uses POSIX paths")


def test_a_moved_repository_is_found_from_its_new_place(home, repo, known):
    old = repo("app", URL)
    known(old / "src")
    new = old.rename(home / "app2")
    projects = known(new)
    for folder in (old, old / "src", old / "never/seen"):
        assert projects.root_of(str(folder)) == str(new)
    assert projects.present_folder(str(old / "src")) == str(new / "src")
    assert projects.present_folder(str(old / "never/seen")) == str(new)
    new.rename(old)
    assert known(old).root_of(str(new)) == str(old)


def test_a_folder_left_behind_by_a_move_changes_nothing(home, repo, known):
    old = repo("app", URL)
    known(old)
    new = old.rename(home / "app2")
    (old / ".claude").mkdir(parents=True)
    projects = known(old, new)
    assert projects.root_of(str(old)) == projects.present_folder(str(old)) == str(new)


def test_two_clones_are_one_project_and_keep_their_roots(repo, known):
    one, two, other = repo("one", URL), repo("two", URL), repo("blog", OTHER_URL)
    projects = known(one, two, other)
    assert projects.root_of(str(one)) == str(one)
    assert projects.roots_of(find_project(two)) == {str(one), str(two)}
    shutil.rmtree(one)
    assert known(other).root_of(str(one)) == str(two)


def test_a_recorded_remote_finds_a_clone_of_a_folder_never_seen(repo, known):
    root = repo("app", URL)
    projects = known(("/w/x/src", "https://example.com/team/app"), ("/w/y", "../app"), root)
    assert projects.root_of("/w/x/src") == str(root)
    assert projects.present_folder("/w/x/src") == str(root / "src")
    assert (projects.root_of("/w/y"), projects.present_folder("/w/y")) == ("/w/y", None)


def test_old_places_follow_a_change_of_remote(home, repo, git, known):
    old = repo("app", URL)
    known(old)
    known(old.rename(home / "app2"))
    git("app2", "remote", "set-url", "origin", OTHER_URL)
    assert known(home / "app2").root_of(str(old)) == str(home / "app2")


@pytest.mark.parametrize("remote", [OTHER_URL, None])
def test_an_unrelated_repository_in_an_old_folder_is_another_project(home, repo, known, remote):
    folder = repo("app", URL)
    known(folder)
    before = time.time()
    moved = folder.rename(home / "app2")
    repo("app", remote)
    projects = known(folder)
    assert projects.root_of(str(folder), before) == "example.com/team/app"
    assert projects.present_folder(str(folder), before) is None
    projects = known(moved)
    assert projects.root_of(str(folder), before) == str(moved)
    assert projects.present_folder(str(folder), before) == str(moved)
    assert projects.root_of(str(folder), time.time()) == str(folder)
    assert projects.roots_of(find_project(folder)) == {str(folder)}
    assert projects.roots_of(find_project(moved)) == {str(moved)}


def test_a_plain_folder_joins_a_repository_made_around_it(home, git, known):
    (home / "ws/a").mkdir(parents=True)
    assert known(home / "ws/a").root_of(str(home / "ws/a")) == str(home / "ws/a")
    git("ws", "init")
    assert known(home / "ws/a").root_of(str(home / "ws/a")) == str(home / "ws")


def test_a_worktree_that_was_seen_outlives_its_removal(home, repo, git, known):
    root = repo("app")
    git("app", "worktree", "add", "../anywhere")
    folder = str(home / "anywhere/src")
    assert known(folder).present_folder(folder) == folder
    git("app", "worktree", "remove", "../anywhere")
    projects = known(folder)
    assert (projects.root_of(folder), projects.present_folder(folder)) == (
        str(root),
        str(root / "src"),
    )


CONVENTIONS = [
    "dev/app/.claude/worktrees/src",
    "dev/app/.worktrees/fix",
    ".codex/worktrees/ab12/app/.claude/worktrees/nested",
    "dev/app/.conductor/tokyo",
    "dev/app.worktrees/feat/vat",
    "dev/app-worktrees/fix",
    "dev/worktrees/app/fix",
    ".codex/worktrees/ab12/app",
    ".cursor/worktrees/app/ab12",
    ".claude-worktrees/app/brave-owl",
    ".local/share/some-tool/worktree/app/x",
    "conductor/workspaces/app/tokyo",
]


@pytest.mark.parametrize("tree", CONVENTIONS)
@pytest.mark.parametrize("step", [1, -1])
def test_a_worktree_never_seen_is_known_by_its_path(home, repo, known, tree, step):
    root = repo("dev/app")
    pairs = [(str(root), str(home / tree)), ("/home/ann/dev/app2", f"/home/ann/{tree}")]
    pairs[1] = (pairs[1][0], pairs[1][1].replace("app", "app2"))
    for main, worktree in pairs:
        for folder in (main, worktree)[::step]:
            projects = known(folder)
        assert projects.root_of(worktree) == main
    assert projects.present_folder(str(home / tree)) == str(root)
    assert projects.present_folder(str(home / tree / "src")) == str(root / "src")


@pytest.mark.parametrize("tree", ["/w/app/.claude/worktrees/fix/src", "/w/app.worktrees/a/b"])
def test_some_paths_name_a_repository_of_which_nothing_else_is_known(known, tree):
    assert known(tree).root_of(tree) == "/w/app"


def test_a_home_in_an_unusual_place_is_not_taken_for_a_repository(known):
    tree = "/data/ann/.codex/worktrees/ab12/app"
    assert known(tree, "/data/ann/dev/app").root_of(tree) == "/data/ann/dev/app"


def test_what_a_removed_worktree_left_behind_is_no_project(home, repo, known):
    root = repo("app")
    (home / "app.worktrees/fix/node_modules").mkdir(parents=True)
    folder = str(home / "app.worktrees/fix")
    assert known(folder).root_of(folder) == str(root)


def test_no_guess_is_made_between_two_projects(home, repo, context):
    tree = str(home / ".codex/worktrees/ab12/app")
    roots = [str(repo("work/app", URL)), str(repo("play/app", OTHER_URL))]
    for order in itertools.permutations([tree, *roots]):
        (context.home.data / "projects.json").unlink(missing_ok=True)
        projects = KnownProjects(context.home)
        for folder in order:
            projects.learn({folder: ""})
        assert projects.root_of(tree) == tree
    projects.learn({tree: OTHER_URL})
    assert projects.root_of(tree) == roots[1]


def test_a_home_of_dotfiles_does_not_take_missing_projects(home, git, known):
    git(".", "init")
    for folder in (home / "gone", home / ".codex/worktrees/ab12/gone2"):
        assert known(home, folder).root_of(str(folder)) == str(folder)


@pytest.mark.parametrize("text", ["", "shop", "C:\\dev\\shop", "/a\0b", "/" + "x" * 5000])
def test_text_that_is_no_local_path_comes_back(known, text):
    projects = known(text)
    assert (projects.root_of(text), projects.present_folder(text)) == (text, None)


def test_learnt_folders_are_answered_without_the_disk(home, repo, known, monkeypatch):
    root = repo("app", URL)
    folders = [str(root / "src"), str(home / ".codex/worktrees/a/app")]
    projects = known(*folders)
    with monkeypatch.context() as no_disk:
        no_disk.delattr(os, "stat")
        no_disk.delattr(os, "lstat")
        assert [projects.root_of(folder) for folder in folders] == [str(root)] * 2


def test_the_file_is_written_only_for_a_change(home, repo, known):
    folders = [repo("one", URL), repo("two", URL) / "src", "/w/gone", ("/w/x", URL), home]
    path = known(*folders).path
    before = path.stat()
    known(*folders)
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_long_run_sees_what_another_has_relinked(context, repo, known):
    root = repo("app")
    running = known(root, "/w/old")
    KnownProjects(context.home).relink("/w/old", find_project(root))
    running.learn({str(root): ""})
    assert running.root_of("/w/old") == str(root)


def test_processes_that_learn_at_once_lose_nothing(context):
    script = (
        "import sys; from edgar.base.home import Home\n"
        "from edgar.base.known_projects import KnownProjects\n"
        "known = KnownProjects(Home()); print(flush=True); input()\n"
        "for n in range(10): known.learn({f'/w/{sys.argv[1]}/{n}': ''})"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    runs = [subprocess.Popen([sys.executable, "-c", script, name], **pipes) for name in "abc"]
    for run in runs:
        run.stdout.readline()
    for run in runs:
        run.stdin.write(b"\n")
        run.stdin.flush()
    for run in runs:
        run.communicate()
    assert len(json.loads((context.home.data / "projects.json").read_text())["folders"]) == 30


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[1]",
        '{"format": 1, "projects": 3}',
        '{"format": 1, "projects": [[7]]}',
        '{"format": 1, "folders": {"/w": [[4, "", 0]]}}',
    ],
)
def test_a_damaged_file_is_set_aside(context, repo, known, text):
    root = repo("app")
    path = known(root).path
    path.write_text(text)
    assert "damaged" in KnownProjects(context.home).problem.cause
    projects = known(root / "src")
    assert (projects.problem, projects.root_of(str(root / "src"))) == (None, str(root))
    assert path.with_suffix(".damaged").read_text() == text


def test_a_newer_file_is_left_alone(repo, known):
    root = repo("app")
    path = known(root).path
    path.write_text('{"format": 99}')
    assert known(root / "src").root_of(str(root / "src")) == str(root)
    assert path.read_text() == '{"format": 99}'


def test_a_home_that_cannot_be_written_is_logged(context, repo):
    root = repo("app", URL)
    (context.home.data / "projects.lock").mkdir(parents=True)
    projects = KnownProjects(context.home)
    projects.learn({"/w/old": URL, str(root): ""})
    assert projects.root_of("/w/old") == str(root)
    assert "Cannot save the known projects" in context.home.log_file.read_text()
