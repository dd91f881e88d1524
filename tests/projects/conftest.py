import os
import shutil
import subprocess

import pytest

from edgar.base.context import Context
from edgar.base.known_projects import KnownProjects


@pytest.fixture
def git(home):
    """Runs the real git in a folder of the scratch HOME."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    settings = ("user.name=Test", "user.email=test@example.com", "protocol.file.allow=always")
    options = [word for setting in settings for word in ("-c", setting)]

    def run(folder, *arguments):
        argv = ["git", *options, *map(str, arguments)]
        subprocess.run(argv, cwd=home / folder, check=True, capture_output=True)

    return run


@pytest.fixture
def repo(home, git):
    """Makes a repository with one commit and a folder `src`."""

    def make(name, remote=None, *options):
        root = home / name
        (root / "src").mkdir(parents=True)
        (root / "src/a.py").write_text("a = 1\n")
        git(name, "init", "-q", *options)
        git(name, "add", ".")
        git(name, "commit", "-qm", "First")
        if remote:
            git(name, "remote", "add", "origin", remote)
        return root

    return make


@pytest.fixture
def known(context):
    """Learns these folders, and returns what the next run of edgar knows."""

    def learn(*folders):
        recorded = dict(f if isinstance(f, tuple) else (f, "") for f in folders)
        KnownProjects(context.home).learn({os.fspath(f): url for f, url in recorded.items()})
        return KnownProjects(context.home)

    return learn


@pytest.fixture
def remember():
    from edgar.usecases.memory import adding

    return lambda folder, text: adding.add(Context(cwd=folder), text)


@pytest.fixture
def facts():
    from edgar.usecases.memory import finding

    return lambda folder: sorted(
        f.text for f in finding.list_facts(Context(cwd=folder), ["active"])
    )
