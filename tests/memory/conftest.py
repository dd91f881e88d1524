"""What the memory tests share."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from edgar.agents.actor import not_a_person
from edgar.base.context import Context
from edgar.usecases.memory import adding, finding


class Memory:
    """Short ways to fill and read one project's memory."""

    def __init__(self, context):
        self.context = context

    def add(self, text, **options):
        return adding.add(self.context, text, **options).fact

    def propose(self, text, session="s1", **options):
        with not_a_person("codex", "it came from an MCP call", session):
            return adding.propose(self.context, text, **options).fact

    def fill(self, number):
        """Active facts that have nothing to do with each other."""
        return [self.add(os.urandom(6).hex()) for _ in range(number)]

    def texts(self, status="active"):
        return [fact.text for fact in finding.list_facts(self.context, [status])]

    def get(self, fact):
        return next(f for f in finding.list_facts(self.context, ["all"]) if f.id == fact.id)

    def recall(self, query):
        return [fact.text for fact in finding.recall(self.context, query)]


@pytest.fixture
def memory(context):
    return Memory(context)


@pytest.fixture
def project(home):
    """Makes another project, and returns its memory."""

    def make(name, remote=None):
        for folder in ("objects", "refs"):
            (home / name / ".git" / folder).mkdir(parents=True, exist_ok=True)
        (home / name / ".git/HEAD").write_text("ref: refs/heads/main\n")
        if remote:
            (home / name / ".git/config").write_text(f'[remote "origin"]\n\turl = {remote}\n')
        return Memory(Context(cwd=home / name))

    return make


@pytest.fixture
def typed():
    """Makes evidence out of a prompt."""
    return lambda text: adding.Quote(
        SimpleNamespace(kind="typed", text=text), "abc123", 4, agent="pi"
    )


@pytest.fixture
def snapshot():
    """Every file under a folder, with its bytes and time."""
    return lambda folder: {
        path: (path.read_bytes(), path.stat().st_mtime_ns)
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture
def git(context):
    import shutil

    if not shutil.which("git"):
        pytest.skip("git is not installed")

    def run(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        done = subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)
        return done.stdout.decode().strip()

    run("init", "-q")
    return run


@pytest.fixture
def editor(home, monkeypatch):
    """Sets $EDITOR to a Python snippet that may change `text`, or write `path` itself."""

    def use(code):
        script = home / "my editor.py"
        script.write_text(
            "import pathlib, sys\n"
            "path = pathlib.Path(sys.argv[-1])\n"
            "text = path.read_text('utf-8')\n"
            f"{code}\n"
            "path.write_text(text, 'utf-8')\n",
            "utf-8",
        )
        monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{script}" --wait')

    return use


@pytest.fixture
def terminal(cli):
    """Starts `edgar memory ...` on a real pseudo-terminal."""
    if os.name == "nt":
        pytest.skip("needs a pseudo-terminal")
    import pexpect

    children = []

    def start(*arguments):
        child = pexpect.spawn(
            cli.argv[0],
            [*cli.argv[1:], "memory", *arguments],
            env={**os.environ, "PROMPT_TOOLKIT_NO_CPR": "1"},
            encoding="utf-8",
            dimensions=(24, 80),
            timeout=30,
        )
        child.delaybeforesend = None
        children.append(child)
        return child

    yield start
    for child in children:
        child.close(force=True)
