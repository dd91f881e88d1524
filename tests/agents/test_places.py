"""Other homes, more roots, and agents that are not there."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from edgar.base.context import Context
from edgar.demo import demo_context
from edgar.usecases.doctor import examine
from edgar.usecases.sessions.browsing import list_sessions
from tests.sessions.test_samples import CLIENTS, expected
from tests.transcripts import Transcript, install_samples


def configure(home, text):
    (home / "edgar").mkdir(exist_ok=True)
    (home / "edgar" / "config.toml").write_text(text)


def ids():
    return sorted(session.id for session in list_sessions(Context(), everything=True))


@pytest.mark.parametrize("sample", CLIENTS)
def test_another_home_is_read_whole(home, monkeypatch, sample):
    with monkeypatch.context() as patch:
        patch.setenv("HOME", str(home / "other"))
        install_samples(sample)
    assert ids() == []
    # These move the person's own folders, not another home's.
    for variable in ("CLAUDE_CONFIG_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(home / "moved"))
    configure(home, 'homes = ["~/other", "other/"]\nprojects = ["~/other/shop"]')
    assert ids() == sorted(session["id"] for session in expected(sample)["sessions"])


@pytest.mark.parametrize("root", ['["~/work"]', '"~/work/projects"', '["$HOME/work", "~/.claude"]'])
def test_a_second_profile_is_read(home, cli, root):
    other = Transcript().turns("one")
    shutil.move(home / ".claude", home / "work")
    own = Transcript().turns("two")
    configure(home, f"[roots]\nclaude = {root}")
    assert ids() == sorted([own.id, other.id])
    assert cli.json("resume", own.id)["id"] == own.id
    # The agent would not find it there, so it gets a continuation.
    assert Path(cli.json("resume", other.id)["path"]).is_relative_to(home / ".claude")


def test_doctor_names_a_wrong_place(home):
    configure(home, 'homes = ["/not/mounted"]\n[roots]\nclod = ["~"]')
    faults = " ".join(finding.message for finding in examine(Context()) if not finding.ok)
    assert "/not/mounted is in the config" in faults and "`clod` under [roots]" in faults
    configure(home, "roots = [1]")
    assert "`roots` must be a table" in Context().config.problems[0]


def test_the_demo_shows_no_real_session():
    with demo_context() as context:
        alone = len(list_sessions(context))
    install_samples(*CLIENTS)
    with demo_context() as context:
        assert len(list_sessions(context)) == alone


def test_a_search_loads_no_adapter_of_an_agent_that_is_not_there():
    Transcript().turns("one")
    command = [sys.executable, "-v", "-m", "edgar", "search", "one", "--json"]
    subprocess.run(command, capture_output=True, check=True)
    loaded = subprocess.run(command, capture_output=True, text=True).stderr
    assert "import 'edgar.agents.claude'" in loaded
    assert not any(
        f"import '{name}'" in loaded for name in ("edgar.agents.pi", "importlib.metadata")
    )
