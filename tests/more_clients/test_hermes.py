import pytest

from tests.clients.lab import words_in
from tests.more_clients import hermes, proofs
from tests.more_clients.proofs import tool


@pytest.fixture(autouse=True)
def set_up(lab):
    hermes.set_up(lab)


def test_a_session_is_read_reopened_and_continued(lab):
    lab.write("shop/cart.py", "TOTAL_PRICE = 100\n")
    edit = tool("patch", path="cart.py", old_string="= 100", new_string="= 200", mode="replace")
    hermes.ask(lab, f"Raise the total. {edit}")
    session = proofs.newest(lab, "hermes")
    command = f"RUN: {proofs.adding_a_fact(lab)}"
    assert "Raise the total." in words_in(hermes.ask(lab, command, proofs.reopening(lab, session)))
    assert proofs.statuses(lab) == ["pending"]
    assert lab.edgar("show", session, "--json")["turns"] == 2
    assert proofs.changed(lab, session) == [("cart.py", 1, 1)]
    assert proofs.blamed(lab, "cart.py:1") == [(session, 1)]
    assert "Calling patch." in proofs.sent_by_pi(lab, session)


def test_connecting_gives_it_edgars_tools(lab):
    before = (lab.home / hermes.CONFIG).read_text()
    lab.edgar("memory", "add", proofs.FACT)
    lab.edgar("connect", "hermes", "--yes")
    request = hermes.ask(lab, 'MCP: recall {"query": "deploys"}')
    assert proofs.FACT in proofs.tool_output(request)
    lab.edgar("disconnect", "hermes", "--yes")
    assert (lab.home / hermes.CONFIG).read_text() == before
