"""What each real client sends to its model, and shows, for a session that edgar wrote."""

import json
import re

import pytest

from tests.clients.lab import EDGAR, words_in
from tests.clients.mock_model import SIGNATURE, THOUGHT
from tests.resume.sources import AWKWARD, AWKWARD_WORDS, turns, write_session

WRITABLE = ("claude", "codex", "pi")
FIRST = "THINK First question. RUN: expr 4000 + 321"


def assert_in_order(text, pieces):
    position = 0
    for piece in pieces:
        assert piece in text[position:], f"{piece!r} is missing or out of order in:\n{text[-6000:]}"
        position = text.index(piece, position) + len(piece)


def conversation(request):
    return request.get("messages") or request.get("input") or request["contents"]


def count_valid_calls(request):
    """Check the APIs' documented rules: each call is answered at once, under a plain id."""
    waiting, seen = [], set()
    for item in conversation(request):
        content = item.get("content")
        for part in content if isinstance(content, list) else [item]:
            if part.get("type") in ("tool_use", "function_call"):
                call_id = part.get("call_id") or part["id"]
                assert re.fullmatch(r"[\w-]{1,64}", call_id) and call_id not in seen
                assert re.fullmatch(r"[\w-]{1,64}", part["name"])
                assert isinstance(part.get("input") or json.loads(part["arguments"]), dict)
                seen.add(call_id)
                waiting.append(call_id)
            elif part.get("type") in ("tool_result", "function_call_output"):
                waiting.remove(part.get("call_id") or part["tool_use_id"])
            elif item.get("role") != "assistant":
                assert not waiting
    assert not waiting
    return len(seen)


def record(lab, agent, *prompts):
    """A real session, continued each time by the command that `edgar resume` gives."""
    lab.ask(agent, prompts[0])
    (session,) = lab.edgar("list", "--json")
    resume = lab.edgar("resume", session["id"], "--print", "--json")
    assert (resume["agent"], resume["id"]) == (agent, session["id"])
    for prompt in prompts[1:]:
        assert "First question" in words_in(conversation(lab.ask(agent, prompt, resume["argv"])))
    return session["id"]


def assert_goes_on(lab, source, target):
    resume = lab.edgar("resume", f"{source}@2", "--in", target, "--print", "--json")
    request = lab.ask(target, "A new question", resume["argv"])
    sent = words_in(conversation(request))
    pieces = [FIRST, "Calling ", "4321", "Mock reply", "Second question", "Mock reply"]
    assert_in_order(sent, [*pieces, "A new question"])
    assert not any(text in sent for text in ("Third question", THOUGHT, SIGNATURE))
    assert count_valid_calls(request) == 1
    shown = lab.edgar("show", resume["id"], "--json")
    typed = [b["text"] for m in shown["messages"] for b in m["blocks"] if b["kind"] == "typed"]
    assert typed == [FIRST, "Second question", "A new question"]
    assert (shown["parent"], shown["parent_turn"], shown["turns"]) == (source, 2, 3)


@pytest.mark.parametrize("target", WRITABLE)
@pytest.mark.parametrize("source", WRITABLE)
def test_nine_directions(lab, source, target):
    assert_goes_on(lab, record(lab, source, FIRST, "Second question", "Third question"), target)


@pytest.mark.parametrize("source", ["gemini", "opencode"])
def test_from_agents_that_are_only_read(lab, source):
    session = record(lab, source, FIRST, "Second question")
    for target in WRITABLE:
        assert_goes_on(lab, session, target)


@pytest.mark.parametrize("target", WRITABLE)
def test_an_awkward_history_on_the_screen_and_for_the_model(lab, target):
    source = write_session(lab.home, AWKWARD)
    fork = lab.edgar("fork", source, "--json")["id"]
    screen = lab.interactive(target, *EDGAR, "resume", fork, "--in", target)
    said = ["What is in this picture?", "Let me look.", "Typed while it ran", "A red dot."]
    screen.wait_in_order(*said, "Run the slow thing", "Never mind", "The last reply.")
    calls = {"claude": "Listed 1 directory", "codex": "2 tool calls", "pi": "files_read_all"}
    screen.wait_in_order("Let me look.", calls[target], "A red dot.")
    screen.say("A new question")
    request = screen.until(lambda: lab.turn_with("A new question"))
    screen.wait_for("Mock reply")
    sent = words_in(conversation(request))
    assert_in_order(sent, [*AWKWARD_WORDS, "A new question"])
    assert not any(text in sent for text in ("before the compaction", "Secret", "old agent's"))
    assert count_valid_calls(request) == 3
    assert len(re.findall(r"(?m)^(input_)?image$", sent)) == 2


@pytest.mark.parametrize("name", ["a b.c_é😀", "deep/" * 45 + "end"], ids=["odd", "long"])
@pytest.mark.parametrize("target", ["claude", "pi"])
def test_it_lies_where_the_client_keeps_that_folders_sessions(lab, target, name):
    if target == "pi" and len(name) > 200:
        name = name[-100:]  # Pi itself cannot name the folder for a longer path.
    (folder := lab.blog / name).mkdir(parents=True)
    source = write_session(lab.home, turns("Earlier words"))
    lab.edgar("resume", source, "--in", target, "--cwd", folder, "--print")
    assert "Earlier words" in words_in(lab.ask(target, "Go on", [target, "--continue"], folder))
