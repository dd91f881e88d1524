"""What is shown alike for each client whose sessions edgar reads, but does not write."""

import json
import shlex

from tests.clients.lab import EDGAR, words_in

FACT = "The shop deploys on Tuesdays."


def adding_a_fact(lab):
    """A shell command. Clients can drop PYTHONPATH, so it is set again."""
    command = [*EDGAR, "memory", "add", "A model wrote this."]
    return shlex.join(["env", f"PYTHONPATH={lab.env['PYTHONPATH']}", *command])


def statuses(lab):
    return [fact["status"] for fact in lab.edgar("memory", "list", "--json")]


def newest(lab, agent):
    return lab.edgar("list", "--agent", agent, "--json")[0]["id"]


def changed(lab, session):
    return [(c["path"], c["added"], c["removed"]) for c in lab.edgar("changes", session, "--json")]


def blamed(lab, line):
    return [(hit["session"], hit["turn"]) for hit in lab.edgar("blame", line, "--json")]


def reopening(lab, session):
    resume = lab.edgar("resume", session, "--print", "--json")
    assert resume["id"] == session
    return resume["argv"]


def sent_by_pi(lab, session):
    """The words that Pi's model gets when the session goes on there."""
    argv = lab.edgar("resume", session, "--in", "pi", "--print", "--json")["argv"]
    return words_in(lab.ask("pi", "Go on.", argv)["messages"])


def tool(name, **arguments):
    return f"TOOL: {name} {json.dumps(arguments)}"


def tool_output(request):
    return words_in([message for message in request["messages"] if message["role"] == "tool"][-1])
