import pytest

from tests.clients.lab import words_in
from tests.more_clients import openclaw, proofs
from tests.more_clients.proofs import tool


@pytest.fixture(autouse=True)
def set_up(lab):
    openclaw.set_up(lab)


def test_a_session_is_read_reopened_and_continued(lab):
    lab.write("shop/cart.py", "TOTAL_PRICE = 100\n")
    edit = tool("edit", path="cart.py", edits=[{"oldText": "= 100", "newText": "= 200"}])
    openclaw.ask(lab, f"Raise the total. {edit}")
    session, command = proofs.newest(lab, "openclaw"), f"RUN: {proofs.adding_a_fact(lab)}"
    screen = lab.screen(*proofs.reopening(lab, session), "--message", command)
    assert "Raise the total." in words_in(screen.until(lambda: lab.turn_with(command)))
    assert screen.until(lambda: proofs.statuses(lab)) == ["pending"]
    assert lab.edgar("show", session, "--json")["turns"] == 2
    assert proofs.changed(lab, session) == [("cart.py", 1, 1)]
    assert proofs.blamed(lab, "cart.py:1") == [(session, 1)]
    assert "Calling edit." in proofs.sent_by_pi(lab, session)


def test_connecting_gives_it_edgars_tools(lab):
    before = (lab.home / openclaw.CONFIG).read_text()
    lab.edgar("memory", "add", proofs.FACT)
    lab.edgar("connect", "openclaw", "--yes")
    request = openclaw.ask(lab, tool("tool_call", id="edgar__recall", args={"query": "deploys"}))
    assert proofs.FACT in proofs.tool_output(request)
    lab.edgar("disconnect", "openclaw", "--yes")
    assert (lab.home / openclaw.CONFIG).read_text() == before
