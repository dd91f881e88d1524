import json

import pytest

from tests.clients.lab import words_in
from tests.more_clients import aider, proofs


@pytest.fixture(autouse=True)
def set_up(lab):
    aider.set_up(lab)


def block(path, old, new):
    return f"{path}\n```\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n```\n"


def test_a_session_is_read_reopened_and_continued(lab):
    lab.write("shop/cart.py", "TOTAL_PRICE = 100\n")
    reply = block("cart.py", "TOTAL_PRICE = 100", "TOTAL_PRICE = 200")
    reply += block("cart.py", "No such line", "Never written")
    aider.ask(lab, f"Raise the total. SAY: {json.dumps(reply)}", ["aider", "cart.py"])
    session = proofs.newest(lab, "aider")
    assert proofs.changed(lab, session) == [("cart.py", 1, 1)]
    assert proofs.blamed(lab, "cart.py:1") == [(session, 1)]
    assert "Raise the total." in words_in(aider.ask(lab, "More.", proofs.reopening(lab, session)))
    assert "Raise the total." in proofs.sent_by_pi(lab, session)


def test_a_command_that_it_runs_in_a_terminal_is_no_persons(lab):
    screen = lab.screen("aider", "-m", f"/run {proofs.adding_a_fact(lab)}")
    screen.wait_for("command output to the chat")
    assert proofs.statuses(lab) == ["pending"]
