"""Facts that reach each real client after its start: for a prompt, and for a file."""

import pytest

from tests.clients.lab import words_in
from tests.clients.test_memory import HOOKED, connect, tool

BRIEFED = "Releases go out on Tuesdays"
CUT = "Invoices are numbered per warehouse"
FOR_API = "Handlers never open the database themselves"
FOR_DOCS = "Headings are written in sentence case"
QUESTION = "How are invoices numbered?"
PATCH = "*** Begin Patch\n*** Add File: docs/new.md\n+Hello\n*** End Patch\n"


@pytest.fixture(autouse=True)
def small_memory(lab):
    lab.write(".config/edgar/config.toml", "brief_budget = 40\n")
    lab.write("shop/api/orders.py", "print(1)\n")
    lab.edgar("memory", "add", CUT)
    lab.edgar("memory", "add", BRIEFED)
    lab.edgar("memory", "add", FOR_API, "--path", "api/**")
    lab.edgar("memory", "add", FOR_DOCS, "--path", "*.md")


def counts(request):
    return [words_in(request).count(fact) for fact in (BRIEFED, CUT, FOR_API, FOR_DOCS)]


def reading(lab, agent):
    """The prompt spells the path with an escape, so that only the call names the file."""
    return {
        "claude": tool("Read", file_path=str(lab.shop / "api/orders.py")),
        "codex": tool("exec_command", cmd="sed -n 1,5p api/orders.py", yield_time_ms=30_000),
        "pi": tool("read", path="api/orders.py"),
    }[agent].replace("orders.py", "orders\\u002epy")


def writing(lab, agent):
    return {
        "claude": tool("Write", file_path=str(lab.shop / "docs/new.md"), content="Hello"),
        "codex": tool("exec_command", cmd=f"apply_patch <<'END'\n{PATCH}END\n"),
        "pi": tool("write", path="docs/new.md", content="Hello"),
    }[agent].replace("new.md", "new\\u002emd")


@pytest.mark.parametrize("agent", HOOKED)
def test_each_fact_comes_when_it_matters_and_once(lab, agent):
    connect(lab, agent)
    assert counts(lab.ask(agent, "Hello")) == [1, 0, 0, 0]
    (session,) = lab.edgar("list", "--json")
    again = lab.edgar("resume", session["id"], "--json")["argv"]
    assert counts(lab.ask(agent, QUESTION, again)) == [1, 1, 0, 0]

    hidden = reading(lab, agent)
    start = len(lab.requests())
    last = lab.ask(agent, hidden, again)
    first = next(r for r in lab.requests()[start:] if r.get("tools"))
    assert (counts(first), counts(last)) == ([1, 1, 0, 0], [1, 1, 1, 0])
    assert "print(1)" in words_in(last)

    repeated = f"Numbered invoices, and Tuesdays' releases.\n{hidden}"
    assert counts(lab.ask(agent, repeated, again)) == [1, 1, 1, 0]
    typed = [b for m in lab.edgar("show", session["id"], "--json")["messages"] for b in m["blocks"]]
    assert not any(CUT in block["text"] for block in typed if block["kind"] == "typed")


@pytest.mark.parametrize("agent", HOOKED)
def test_a_new_file_brings_its_facts(lab, agent):
    connect(lab, agent)
    options = [agent, "--permission-mode", "acceptEdits"] if agent == "claude" else None
    assert counts(lab.ask(agent, writing(lab, agent), options)) == [1, 0, 0, 1]
    assert (lab.shop / "docs/new.md").read_text().strip() == "Hello"


@pytest.mark.parametrize("agent", HOOKED)
def test_after_a_compaction_a_fact_comes_again(lab, agent):
    lab.edgar("connect", agent, "--yes")
    screen = lab.interactive(agent)
    screen.say(QUESTION)
    assert counts(screen.until(lambda: lab.turn_with(QUESTION)))[1] == 1
    screen.wait_for("Mock reply")
    # Pi keeps the latest turns as they are.
    screen.say("A second turn, which is long enough to be all that a compaction has to keep of it")
    screen.wait_for(r"(?s)keep of it.*Mock reply")
    screen.say("/compact")
    screen.wait_for("(?i)compacted")
    later = "Are invoices numbered by year?"
    screen.say(later)
    sent = words_in(screen.until(lambda: lab.turn_with(later)))
    assert BRIEFED in sent and sent.count(CUT) == 1
