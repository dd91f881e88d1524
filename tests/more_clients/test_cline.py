"""The real Cline: edgar reads what it records, and it goes on with what edgar writes."""

import json
import re

import pytest

from tests.clients.lab import EDGAR, words_in
from tests.clients.test_resume import assert_in_order
from tests.more_clients.cline import set_up
from tests.resume.sources import AWKWARD, AWKWARD_WORDS, write_session


@pytest.fixture(autouse=True)
def cline(lab):
    set_up(lab)


def ask(lab, screen, prompt):
    """Returns the turn's last request, once Cline has saved the turn."""
    screen.say(prompt)
    screen.until(lambda: has_finished(lab, prompt))
    return lab.turn_with(prompt)


def has_finished(lab, prompt):
    for path in lab.home.glob(".cline/data/sessions/*/*.messages.json"):
        if re.search(rf"(?s){re.escape(json.dumps(prompt)[1:-1])}.*Mock reply", path.read_text()):
            return True
    return False


def typed(shown):
    return [b["text"] for m in shown["messages"] for b in m["blocks"] if b["kind"] == "typed"]


def test_a_recorded_session_is_read_and_reopened(lab):
    prompts = [
        "Hello",  # The box for the first prompt is too narrow for the others.
        'TOOL: editor {"path":"new.py","new_text":"def shipping_cost(weight): pass"}',
        'TOOL: editor {"path":"new.py","old_text":"not there","new_text":"x"}',
    ]
    screen = lab.screen("cline", "-i")
    screen.wait_for("any other key to close")
    screen.press_until("Escape", lambda: "any other key to close" not in screen.text)
    for prompt in prompts:
        ask(lab, screen, prompt)
    screen.close()
    (session,) = lab.edgar("list", "--json")
    assert typed(lab.edgar("show", session["id"], "--json")) == prompts
    changes = lab.edgar("changes", session["id"], "--json")
    assert [(c["path"], c["turn"], c["added"]) for c in changes] == [("new.py", 2, 1)]
    assert [credit["turn"] for credit in lab.edgar("blame", "new.py", "--json")] == [2]
    assert lab.edgar("stats", "--json")["tokens"]["output"] == 20 * len(lab.requests())
    screen = lab.screen(*EDGAR, "resume", session["id"])
    screen.wait_for("Mock reply")
    assert_in_order(words_in(ask(lab, screen, "Once more")["messages"]), [*prompts, "Once more"])
    assert [s["turns"] for s in lab.edgar("list", "--json")] == [4]


def test_another_agents_history_on_the_screen_and_for_the_model(lab):
    source = write_session(lab.home, AWKWARD)
    screen = lab.screen(*EDGAR, "resume", source, "--in", "cline")
    said = ["What is in this picture?", "Let me look.", "files_read_all", "Typed while it ran"]
    screen.wait_in_order(*said, "A red dot.", "Run the slow thing", "The last reply.")
    assert "carried_" not in screen.text
    messages = ask(lab, screen, "A new question")["messages"]
    assert_in_order(words_in(messages), [*AWKWARD_WORDS, "A new question"])
    assert sum(message["role"] == "tool" for message in messages) == 3
    (new,) = lab.edgar("list", "--agent", "cline", "--json")
    assert new["parent"] == source
    assert typed(lab.edgar("show", new["id"], "--json"))[-2:] == [
        "Never mind that",
        "A new question",
    ]
