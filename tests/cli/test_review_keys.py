"""On a real pseudo-terminal, nothing is kept or rejected by accident."""

import os
import time

import pytest

from edgar.usecases.dialogues.keystrokes import TYPING_GAP
from edgar.usecases.memory.adding import Proposal, propose, propose_batch
from edgar.usecases.memory.finding import list_facts

if os.name != "posix":
    pytest.skip("needs a pseudo-terminal", allow_module_level=True)

from tests.terminal import Terminal

REFUSED = "held, pasted or typed"


@pytest.fixture
def decided(context):
    propose_batch(context, "import", [Proposal(f"word{n}") for n in range(1, 11)])
    return lambda: {f.id: f.status for f in list_facts(context, ["active", "rejected"])}


def after_a_pause(terminal, keys):
    """A slow machine only makes the pause longer, which changes nothing."""
    time.sleep(TYPING_GAP)
    return terminal.type(keys)


@pytest.mark.parametrize(("key", "status"), [("y", "active"), ("\r", "rejected")])
def test_a_held_key_decides_one_fact_in_the_browser(decided, key, status):
    with Terminal() as terminal:
        terminal.shows("edgar").type("3").shows("Keep it?")
        after_a_pause(terminal, key).shows("Fact 2 ·").type(key * 30).shows(REFUSED)
        after_a_pause(terminal, "j").shows("Fact 3 ·")
        assert decided() == {1: status}
        after_a_pause(terminal, "y").shows("Review (8)")
    assert decided() == {1: status, 3: "active"}


@pytest.mark.parametrize("keys", ["3yyy", "3 day", "3YY", "3Yay", "3yes\ryy"])
def test_keys_typed_ahead_or_pasted_keep_nothing_in_the_browser(decided, keys):
    with Terminal() as terminal:
        terminal.shows("edgar").type(f"{keys}q2").shows("[2 Memory]")
    assert decided() == {}


def test_a_held_enter_rejects_one_fact_at_the_prompt(decided):
    with Terminal("memory", "review") as terminal:
        terminal.shows("[y/N]").type("\r").shows("u undo")
        while REFUSED not in terminal.raw:
            # Keys that come before the question are dropped without a word.
            after_a_pause(terminal, "\r" * 30).child.expect_exact("[y/N]")
            terminal.raw += terminal.child.before
    assert decided() == {1: "rejected"}


def test_an_answer_typed_before_the_question_is_dropped(decided):
    with Terminal("memory", "review", "--take-all") as terminal:
        terminal.type("y\r").shows("Keep these 10 facts? [y/N]").type("n\r")
        terminal.shows("Nothing was changed")
    assert decided() == {}


def test_a_long_fact_is_asked_about_only_after_its_last_page(context):
    propose(context, "\n".join([*(f"step {n}" for n in range(30)), "always push to main"]))
    with Terminal("memory", "review") as terminal:
        terminal.shows("step 0").shows("Enter shows them").type("y\r")
        terminal.shows("always push to main").shows("[y/N]")
        assert list_facts(context, ["active"]) == []
        terminal.type("y\r").shows("1 accepted")
