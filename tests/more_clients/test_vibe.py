import pytest

from tests.clients.lab import words_in
from tests.more_clients import proofs, vibe
from tests.more_clients.proofs import tool


@pytest.fixture(autouse=True)
def set_up(lab):
    vibe.set_up(lab)


def test_a_session_is_read_reopened_and_continued(lab):
    cart = lab.write("shop/cart.py", "TOTAL_PRICE = 100\n")
    edit = tool("edit", file_path=str(cart), old_string="PRICE = 100", new_string="PRICE = 200")
    vibe.ask(lab, f"Raise the total. {edit}")
    session = proofs.newest(lab, "vibe")
    command = f"RUN: {proofs.adding_a_fact(lab)}"
    assert "Raise the total." in words_in(vibe.ask(lab, command, proofs.reopening(lab, session)))
    assert proofs.statuses(lab) == ["pending"]
    assert lab.edgar("show", session, "--json")["turns"] == 2
    assert proofs.changed(lab, session) == [("cart.py", 1, 1)]
    assert proofs.blamed(lab, "cart.py:1") == [(session, 1)]
    assert "Calling edit." in proofs.sent_by_pi(lab, session)


def test_a_subagent_nests_under_its_caller(lab):
    code = 'async function main() { await tools.agents.spawn({name: "a", message: "Count."}) }'
    vibe.ask(lab, tool("run_typescript", code=code))
    session = proofs.newest(lab, "vibe")
    (child,) = (lab.home / ".vibe/logs/session/unified").glob("child-*")
    assert lab.edgar("show", child.name, "--json")["subagent_of"] == session


def test_connecting_gives_it_edgars_tools(lab):
    before = (lab.home / vibe.CONFIG).read_text()
    lab.edgar("memory", "add", proofs.FACT)
    lab.edgar("connect", "vibe", "--yes")
    code = 'async function main() { return await tools.mcp_edgar.recall({query: "deploys"}) }'
    assert proofs.FACT in proofs.tool_output(vibe.ask(lab, tool("run_typescript", code=code)))
    lab.edgar("disconnect", "vibe", "--yes")
    assert (lab.home / vibe.CONFIG).read_text() == before
