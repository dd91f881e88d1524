"""What the real Kilo Code records, as edgar reads it."""

import json

from tests.clients.lab import words_in
from tests.more_clients import kilo


def test_edits_spilled_output_and_a_fork(lab):
    kilo.set_up(lab)
    (cart := lab.shop / "cart.py").write_text("TOTAL = 1\n")
    edit = json.dumps({"filePath": str(cart), "oldString": "TOTAL = 1", "newString": "TOTAL = 2"})
    kilo.ask(lab, f"Raise it. TOOL: edit {edit}")
    (session,) = (listed["id"] for listed in lab.edgar("list", "--json"))
    resume = lab.edgar("resume", session, "--print", "--json")["argv"]
    kilo.ask(lab, "RUN: seq 1 20000", [*resume, "--fork"])
    (fork,) = (listed for listed in lab.edgar("list", "--json") if listed["id"] != session)
    assert (fork["agent"], fork["parent"], fork["turns"]) == ("kilo", session, 2)
    messages = lab.edgar("show", fork["id"], "--json")["messages"]
    assert messages[-2]["blocks"][0]["text"].split() == [str(n) for n in range(1, 20001)]
    changes = lab.edgar("changes", fork["id"], "--json")
    assert [(c["path"], c["added"], c["removed"]) for c in changes] == [("cart.py", 1, 1)]

    elsewhere = lab.edgar("resume", session, "--in", "gemini", "--print", "--json")
    assert "Raise it." in words_in(lab.ask("gemini", "Go on", elsewhere["argv"])["contents"])
