"""What these four clients send to their models, and show, for a session that edgar wrote."""

import json

import pytest

from tests.clients.lab import EDGAR, words_in
from tests.clients.test_resume import assert_in_order, conversation
from tests.more_clients import kilo, qwen
from tests.resume.sources import (
    AWKWARD,
    AWKWARD_WORDS,
    PICTURE,
    assistant,
    picture,
    turns,
    user,
    write_session,
)
from tests.resume.test_resuming import AWKWARD_BLOCKS

pytestmark = pytest.mark.parametrize("target", ["qwen", "kilo", "gemini", "opencode"])


@pytest.fixture(autouse=True)
def clients(lab):
    """OpenCode sends pictures only to a model that is said to take them."""
    path = lab.home / ".config/opencode/opencode.json"
    settings = json.loads(path.read_text())
    modalities = {"input": ["text", "image"], "output": ["text"]}
    settings["provider"]["mock"]["models"]["mock-model"] = {"modalities": modalities}
    path.write_text(json.dumps(settings))
    qwen.set_up(lab)
    kilo.set_up(lab)


def ask(lab, agent, prompt, resume=None):
    client = {"qwen": qwen, "kilo": kilo}.get(agent)
    return client.ask(lab, prompt, resume) if client else lab.ask(agent, prompt, resume)


def blocks(lab, name):
    messages = lab.edgar("show", name, "--json")["messages"]
    return [(m["turn"], block["kind"], block["text"]) for m in messages for block in m["blocks"]]


def test_the_model_gets_an_awkward_history_and_edgar_reads_on(lab, target):
    source = write_session(lab.home, AWKWARD)
    resume = lab.edgar("resume", source, "--in", target, "--print", "--json")
    assert blocks(lab, resume["id"]) == AWKWARD_BLOCKS
    for prompt in ("A new question", "One more"):
        sent = words_in(conversation(ask(lab, target, prompt, resume["argv"])))
        assert_in_order(sent, [*AWKWARD_WORDS, "A new question"])
        assert not any(text in sent for text in ("before the compaction", "Secret", "old agent's"))
        # Kilo Code takes the earlier pictures out of a session that has a summary.
        assert sent.count(PICTURE) == (0 if target == "kilo" else 2)
    read = blocks(lab, resume["id"])
    assert read[: len(AWKWARD_BLOCKS)] == AWKWARD_BLOCKS
    typed = [(turn, text) for turn, kind, text in read if kind == "typed"]
    assert typed[-2:] == [(4, "A new question"), (5, "One more")]
    listed = {session["id"]: session["parent"] for session in lab.edgar("list", "--json")}
    assert listed == {source: None, resume["id"]: source}


def test_the_screen_shows_the_history(lab, target):
    screen = lab.screen(*EDGAR, "resume", write_session(lab.home, AWKWARD), "--in", target)
    said = ["What is in this picture?", "Let me look.", "Typed while it ran", "A red dot."]
    screen.wait_in_order(*said, "Run the slow thing", "Never mind", "The last reply.")


def test_beside_the_clients_own_session_in_an_odd_folder(lab, target):
    (folder := lab.blog / "a b.c_é😀").mkdir()
    lab.shop = folder
    prompts = ["/tmp/build.log is empty", "? Why"]
    records = [user([picture()]), assistant("A dot."), *turns(*prompts)]
    source = write_session(lab.home, records, cwd=folder)
    ask(lab, target, "Its own question")
    (own,) = lab.edgar("list", "--agent", target, "--json")
    resume = lab.edgar("resume", source, "--in", target, "--print", "--json")
    sent = words_in(conversation(ask(lab, target, "A new question", resume["argv"])))
    assert_in_order(sent, [text for one in prompts for text in (one, f"Reply to {one}")])
    assert PICTURE in sent
    typed = [text for _, kind, text in blocks(lab, resume["id"]) if kind == "typed"]
    assert typed == [*prompts, "A new question"]
    reopened = lab.edgar("resume", own["id"], "--print", "--json")
    assert (reopened["id"], reopened["is_new"]) == (own["id"], False)
    assert "Its own question" in words_in(conversation(ask(lab, target, "Go on", reopened["argv"])))
