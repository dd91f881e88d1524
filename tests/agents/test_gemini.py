"""Writing sessions for Gemini CLI, and for Qwen Code, which is built on it."""

import json

import pytest

from tests.resume.sources import AWKWARD, assistant, attachment, turns, write_session
from tests.resume.test_resuming import AWKWARD_BLOCKS, blocks, resume
from tests.transcripts import Transcript, history, texts

both = pytest.mark.parametrize("agent", ["gemini", "qwen"])


@both
def test_every_block_keeps_its_kind(context, home, agent):
    new = resume(context, write_session(home, AWKWARD), agent)
    assert blocks(context, new.id) == AWKWARD_BLOCKS
    assert history(context, new.id)[0].keeps == 0


@both
def test_prompts_stay_what_and_where_they_were(context, home, agent):
    steer = attachment(type="queued_command", prompt="And this")
    source = write_session(home, [*turns("/tmp/x is empty"), steer, assistant("Ok"), *turns("?")])
    assert blocks(context, resume(context, source, agent).id) == blocks(context, source)


@pytest.mark.parametrize(
    ("listed", "markers", "folder"),
    [
        ({}, {}, "shop"),
        ({"HERE": "named"}, {}, "named"),
        ({}, {"marked": "HERE"}, "marked"),
        ({"/other": "shop"}, {"shop-1": "/third"}, "shop-2"),
        ({"HERE": "shop"}, {"shop": "/other"}, "shop-1"),
        ({"HERE": "../out"}, {}, "shop"),
    ],
)
def test_it_lies_in_its_own_projects_folder(context, home, listed, markers, folder):
    here, gemini = {"HERE": str(home / "shop")}, home / ".gemini"
    gemini.mkdir()
    projects = json.dumps({"projects": {here.get(key, key): listed[key] for key in listed}})
    (gemini / "projects.json").write_text(projects)
    for name, owner in markers.items():
        (gemini / "tmp" / name).mkdir(parents=True)
        (gemini / "tmp" / name / ".project_root").write_text(here.get(owner, owner))
    new = resume(context, write_session(home, turns("one")), "gemini")
    assert new.path.parent == gemini / "tmp" / folder / "chats"
    assert (gemini / "tmp" / folder / ".project_root").read_text() == here["HERE"]
    assert (gemini / "projects.json").read_text() == projects


def test_a_picture_stays_with_its_own_result(context):
    """On resuming, Gemini CLI gives each call the results of all the calls in its response."""
    first, second = ({"functionResponse": {"id": id, "response": {"output": id}}} for id in "ab")
    results = [first, second, {"inlineData": {"mimeType": "image/png", "data": "AAAA"}}]
    calls = [{"id": id, "name": "read_file", "result": results} for id in "ab"]
    chat = Transcript("gemini").prompt("Go").add(id="m", type="gemini", toolCalls=calls)
    assert texts(context, chat.id, "tool_result", "image") == ["a", "b", "[image: image/png]"]


@pytest.mark.parametrize("agent", ["gemini", "opencode", "kilo"])
def test_a_client_that_would_lose_the_prompt_or_the_history_retries_nothing(home, cli, agent):
    source = write_session(home, turns("one", "two"))
    refusal = cli("retry", source, "--in", agent, "--prompt", "Again", "--print", code=1)
    assert "cannot retry a turn" in refusal.stderr
    assert [session["id"] for session in cli.json("list")] == [source]
