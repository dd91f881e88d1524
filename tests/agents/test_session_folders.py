"""What holds for each agent that gives a session a folder with a log in it."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from edgar.agents import folder_writing
from edgar.agents.registry import AGENTS
from edgar.base.errors import EdgarError
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.blaming import blame_file
from edgar.usecases.sessions.browsing import list_sessions, open_session
from edgar.usecases.sessions.marking import keep_sessions
from edgar.usecases.sessions.resuming import prepare_resume
from edgar.usecases.sessions.stats import gather_stats
from tests.agents.checks import blocks, trash_paths
from tests.resume.sources import AWKWARD, write_session
from tests.resume.test_resuming import AWKWARD_BLOCKS
from tests.transcripts import SAMPLES, conversation, install_samples, snippets

#: How many requests each sample made, without those for titles.
REQUESTS = {"copilot-cli": 14, "grok": 11, "kimi": 17}
pytestmark = pytest.mark.parametrize("agent", REQUESTS)


@pytest.fixture
def sample(context, agent):
    install_samples(agent)
    expected = json.loads((SAMPLES / agent / "expected.json").read_text("utf-8"))
    return open_session(context, expected["sessions"][0]["id"])[0]


def folder_of(session):
    return next(folder for folder in Path(session.path).parents if folder.name == session.id)


def test_each_request_counts_once(context, agent, sample):
    used = {"input": 100, "cached": 40, "output": 20}
    assert gather_stats(context).total == Counter({k: n * REQUESTS[agent] for k, n in used.items()})
    assert len(snippets(context, '"List the files"')) == 1


def test_it_reads_the_same_when_followed_as_it_grows(context, agent, sample):
    path, whole = Path(sample.path), conversation(context, sample.id)
    data = path.read_bytes()
    path.unlink()
    for start in range(0, len(data), 1500):
        with path.open("ab") as file:
            file.write(data[start : start + 1500])
        list_sessions(context)
    assert conversation(context, sample.id) == whole
    assert open_session(context, sample.id)[0].damaged == 0


def test_junk_and_repeated_lines_cost_nothing(context, agent, sample):
    path, whole = Path(sample.path), conversation(context, sample.id)
    lines = [line * 2 for line in path.read_bytes().splitlines(keepends=True)]
    lines.insert(len(lines) // 2, b'{"type": "cut\n')
    path.write_bytes(b"".join(lines).replace(b"\n", b"\r\n"))
    assert conversation(context, sample.id) == whole
    assert open_session(context, sample.id)[0].damaged == 1


def test_it_is_kept_with_its_subagents(context, home, agent, sample):
    def everything():
        sessions = list_sessions(context, everything=True)
        return {s.id: (s.title, s.cwd, s.caller, conversation(context, s.id)) for s in sessions}

    before = everything()
    keep_sessions(context)
    shutil.rmtree(AGENTS[agent].home())
    assert everything() == before


def test_its_raw_transcript_is_adopted(context, home, agent, sample):
    adopted = adopt_file(context, str(shutil.copy(sample.path, home / "sent.jsonl")))
    assert conversation(context, adopted.id) == conversation(context, sample.id)


def test_only_its_own_folders_go_to_the_trash(context, agent, sample):
    subagents = [s for s in list_sessions(context, everything=True) if s.caller == sample.key]
    own = [sample, *subagents] if agent == "grok" else [sample]
    assert set(trash_paths(context, sample.id)) == set(map(folder_of, own))


def test_blame_names_the_turn_of_the_edit(context, home, agent):
    install_samples(agent)
    for path in AGENTS[agent].home().rglob("*.json*"):
        text = path.read_text("utf-8").replace("/home/dev/shop", Path.cwd().as_posix())
        path.write_text(text.replace("TOTAL = 2", "TOTAL = price * amount"), "utf-8")
    Path("cart.py").write_text("TOTAL = price * amount\n")
    credit = blame_file(context, "cart.py:1").credits[0]
    assert (credit.session.agent, credit.turn) == (agent, 3)


def test_every_block_keeps_its_kind_in_a_written_session(context, home, agent):
    once = prepare_resume(context, write_session(home, AWKWARD), agent, None, launching=False)
    twice = prepare_resume(context, f"{once.id}@3", "claude", None, launching=False)
    assert blocks(context, once.id) == blocks(context, twice.id) == AWKWARD_BLOCKS
    assert AGENTS[agent].writer().remove(once.id, once.path)
    assert not list(AGENTS[agent].home().rglob(f"*{once.id}*"))


def test_a_failed_write_leaves_nothing(context, home, agent, monkeypatch):
    def write_only_the_log(path, data):
        if path.suffix != ".jsonl":
            raise OSError(28, "No space left on device")
        write_file(path, data)

    write_file = folder_writing.write_file
    monkeypatch.setattr(folder_writing, "write_file", write_only_the_log)
    with pytest.raises((EdgarError, OSError), match="No space"):
        prepare_resume(context, write_session(home, AWKWARD), agent, None, launching=False)
    assert not [path for path in AGENTS[agent].home().rglob("*") if path.is_file()]
