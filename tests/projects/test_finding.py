"""A folder's project and its remote, in real repositories."""

import os
import shutil
import subprocess
import sys
import unicodedata

import pytest

from edgar.base.context import Context
from edgar.base.git import git_problem
from edgar.base.paths import plain_path
from edgar.base.project import find_project, plain_remote
from edgar.memory.git import head_commit

URL = "git@example.com:team/app.git"
REMOTE = "example.com/team/app"


def remote_of(folder):
    return Context(cwd=folder).project.remote


def set_url(root, value):
    with (root / ".git/config").open("a") as file:
        file.write(f'[remote "origin"]\n\turl = {value}\n')


@pytest.mark.parametrize(
    "files",
    [
        {".git/": ""},
        {".git/hooks/": "", ".git/config": ""},
        {".git/HEAD": "", ".git/objects": ""},
        {".git": ""},
        {".git": "gitdir: nowhere"},
        {".git": "gitdir: a\0b"},
    ],
)
def test_a_bogus_git_is_no_root(home, repo, files):
    root = repo("app")
    for folder in (home / "ws", root / "src"):
        (folder / "a").mkdir(parents=True)
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            if name.endswith("/"):
                (folder / name).mkdir()
            else:
                (folder / name).write_text(text)
    assert find_project(home / "ws/a").root == home / "ws/a"
    assert find_project(root / "src/a").root == root


def test_a_worktree_belongs_to_its_main_checkout(home, repo, git):
    root = repo("app", URL)
    git("app", "worktree", "add", "../fix")
    project = find_project(home / "fix/src")
    assert (project.root, project.checkout, project.remote) == (root, home / "fix", REMOTE)
    shutil.rmtree(root / ".git/worktrees")
    assert find_project(home / "fix/src").root == root


def test_a_submodules_worktree_belongs_to_the_submodule(home, repo, git):
    repo("lib")
    root = repo("app")
    git("app", "submodule", "add", "--name", "other", home / "lib", "vendor/lib")
    git("app/vendor/lib", "worktree", "add", home / "fix")
    assert find_project(root / "vendor/lib/src").root == root / "vendor/lib"
    assert find_project(home / "fix").root == root / "vendor/lib"


def test_worktrees_of_a_bare_repository_are_one_project(home, repo, git):
    repo("app")
    git(".", "clone", "--bare", "app", "bare.git")
    git(".", "clone", "--bare", "app", "hub/.bare")
    (home / "hub/.git").write_text("gitdir: ./.bare\n")
    for name in ("one", "two"):
        git("bare.git", "worktree", "add", home / name)
        git("hub", "worktree", "add", name)
        assert find_project(home / name).root == home / "bare.git"
        assert find_project(home / "hub" / name).root == home / "hub"


def test_a_separate_git_folder_joins_its_checkouts(home, repo, git, known, remember, facts):
    root = repo("app", None, "--separate-git-dir", home / "store")
    git("app", "worktree", "add", "../fix")
    remember(root, "Deploy on Fridays")
    remember(home / "fix", "The cache is Redis")
    assert facts(root) == facts(home / "fix") == ["Deploy on Fridays", "The cache is Redis"]
    assert known(home / "fix", root).root_of(str(home / "fix")) == str(root)


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize("value", [URL, f"{URL} # mine", f'"{URL}" ; mine'])
def test_the_remote_is_read_with_and_without_git(repo, monkeypatch, has_git, value):
    root = repo("app")
    set_url(root, value)
    if not has_git:
        monkeypatch.setenv("PATH", "")
    assert remote_of(root) == REMOTE


def test_the_cached_remote_follows_every_file_that_git_reads(home, repo, git, monkeypatch):
    root = repo("app", "work:team/app")
    assert remote_of(root) == "work/team/app"
    git(".", "config", "--global", "include.path", "more.inc")
    assert remote_of(root) == "work/team/app"
    (home / "more.inc").write_text('[url "https://example.com/"]\ninsteadOf = work:\n')
    with monkeypatch.context() as without_git:
        without_git.setenv("PATH", "")
        assert remote_of(root) == "work/team/app"
    assert remote_of(root) == REMOTE
    git("app", "remote", "set-url", "origin", "https://me:hunter2@example.com/other")
    assert remote_of(root) == "example.com/other"
    assert not any(b"hunter2" in file.read_bytes() for file in home.glob("edgar/cache/git/*"))


def test_a_known_remote_needs_no_subprocess(repo):
    root = repo("app", URL)
    script = (
        "import sys; from edgar.base.context import Context; "
        "print(Context().project.remote, 'subprocess' in sys.modules)"
    )
    runs = [
        subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True).split()
        for _ in range(2)
    ]
    assert runs == [[REMOTE, "True"], [REMOTE, "False"]]


def test_a_git_hooks_variables_do_not_lead_to_another_repository(repo, git, monkeypatch):
    root, other = repo("app"), repo("other")
    git("other", "commit", "--allow-empty", "-m", "Second")
    commit = head_commit(root)
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    assert head_commit(root) == commit != head_commit(other)


def test_a_refusal_for_another_owner_is_logged_and_explained(context, repo, monkeypatch):
    root = repo("app", URL)
    assert git_problem(root) is None
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in git_problem(root).remedy
    assert head_commit(root) is None
    assert "safe.directory" in context.home.log_file.read_text()
    assert remote_of(root) == REMOTE


@pytest.mark.parametrize(
    "url",
    [URL, "https://me:pw@Example.com/team/app/", "git+ssh://git@example.com:22/team/app.git"],
)
def test_addresses_of_one_repository_are_equal(url):
    assert plain_remote(url) == REMOTE


@pytest.mark.skipif(os.name == "nt", reason="makes a symbolic link")
@pytest.mark.parametrize("on_disk", ["NFC", "NFD"])
def test_spellings_of_one_folder_are_one_project(home, repo, known, on_disk):
    root = repo(unicodedata.normalize(on_disk, "café"))
    (home / "link").symlink_to(root)
    folders = [unicodedata.normalize(form, str(root / "src")) for form in ("NFD", "NFC")]
    folders += [str(home / "link/src"), f"{root}/src/../"]
    assert {known(folder).root_of(folder) for folder in folders} == {str(root)}


def test_windows_long_path_prefixes_are_dropped():
    assert plain_path("\\\\?\\c:\\dev\\shop") == plain_path("C:/dev/shop") == "C:\\dev\\shop"
    assert plain_path("\\\\?\\UNC\\nas\\dev\\shop") == "\\\\nas\\dev\\shop"
