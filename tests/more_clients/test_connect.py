"""The eight further clients that get a brief, each connected by `edgar connect`."""

import json
import shlex
from importlib import import_module
from typing import NamedTuple

import pytest

from tests.checkpoints.shop import Shop, files_in
from tests.clients.lab import EDGAR, words_in
from tests.clients.test_checkpoints import end_of_turn

KEPT = "Releases go out on Tuesdays"
PROPOSED = "Invoices are numbered per warehouse"
FOR_PROMPT = "Zeppelin manifests need a countersignature"
FOR_FILE = "Handlers stay thin"


class Client(NamedTuple):
    #: The command for print mode, to which the prompt is added.
    ask: str
    #: The same, for the session before.
    again: str
    screen: str
    ready: str
    opener: str = "/remember"


CLIENTS = {
    "gemini": Client("gemini --yolo -p", "gemini --yolo -r latest -p", "gemini", "1 MCP server"),
    "opencode": Client("opencode run", "opencode run -c", "opencode", "1 MCP"),
    "kilo": Client("kilo run --auto", "kilo run --auto -c", "kilo", "Ask anything"),
    "qwen": Client("qwen --yolo -p", "qwen --yolo -c -p", "qwen", "Type your mess", "remember:"),
    "cline": Client("cline --act --auto-approve true", "", "cline -i", "any other key to close"),
    "kimi": Client("kimi -p", "kimi -c -p", "kimi", "Trust this folder"),
    "copilot-cli": Client(
        "copilot --allow-all -p",
        "copilot --allow-all --continue -p",
        "copilot",
        "/ commands",
        "remember:",
    ),
    "grok": Client(
        "grok --always-approve -p", "grok --always-approve -c -p", "grok", "❯", "remember:"
    ),
}


def connect(lab, agent, *options):
    if agent not in ("gemini", "opencode"):
        import_module(f"tests.more_clients.{agent.replace('-', '_')}").set_up(lab)
    lab.edgar("connect", agent, "--yes", *options)
    return CLIENTS[agent]


def ask(lab, command, prompt):
    """What the model had at each request of one turn in print mode."""
    start = len(lab.requests())
    if " run" in command:
        lab.run(*command.split(), input=prompt)
    else:
        lab.run(*command.split(), prompt)
    return [words_in(request) for request in lab.requests()[start:] if request.get("tools")]


def shell(agent, command):
    if agent == "cline":
        return f"Go. TOOL: run_commands {json.dumps({'commands': [command]})}"
    return f"RUN: {command}"


def tool(agent, name, **arguments):
    if agent == "grok":
        name, arguments = "use_tool", {"tool_name": f"edgar__{name}", "tool_input": arguments}
    return f"Go. MCP: {name} {json.dumps(arguments)}"


def facts(lab):
    listed = lab.edgar("memory", "list", "--status", "all", "--json")
    return {fact["text"]: (fact["status"], fact["provenance"]) for fact in listed}


@pytest.mark.parametrize("agent", CLIENTS)
def test_memory_arrives_once_and_a_model_only_proposes(lab, agent):
    client = connect(lab, agent)
    lab.write("shop/cart.py", "")
    lab.edgar("memory", "add", KEPT)
    lab.edgar("memory", "add", FOR_FILE, "--path", "*.py")
    lab.edgar("memory", "add", FOR_PROMPT, "--path", "docs/*")
    add = shlex.join([*EDGAR, "memory", "add", PROPOSED])
    # Only a prompt's start is searched for files, so this one's fact can come only with the call.
    prompt = f"See docs/a.md {'.' * 4000} {shell(agent, f'cat cart.py; {add}')}"
    first, *_, last = ask(lab, client.ask, prompt)
    assert facts(lab)[PROPOSED] == ("pending", agent)
    assert FOR_FILE not in first and last.count(KEPT) == 1
    # Grok Build takes text only after a call, and Kimi Code only with a prompt.
    assert first.count(KEPT) == first.count(FOR_PROMPT) == (agent != "grok")
    assert last.count(FOR_FILE) == (agent != "kimi")

    proposal = tool(agent, "remember", text="Use tabs")
    last = ask(lab, client.again or client.ask, proposal)[-1]
    assert last.count(KEPT) == 1
    if agent == "grok":  # It does not wait for a server, so the call may have to be made again.
        screen = lab.screen("grok", "--always-approve")
        screen.wait_for(client.ready)
        screen.until(lambda: "Use tabs" in facts(lab) or screen.say(proposal))
        screen.close()
    assert facts(lab)["Use tabs"] == ("pending", agent)

    lab.edgar("disconnect", agent, "--yes")
    last = ask(lab, client.ask, shell(agent, "true"))[-1]
    assert KEPT not in last and "search_sessions" not in last


@pytest.mark.parametrize("agent", CLIENTS)
def test_remember_is_a_persons_only_on_the_interactive_screen(lab, agent):
    client = connect(lab, agent)
    screen = lab.screen(*client.screen.split())
    screen.wait_for(client.ready)
    if agent == "cline":  # It opens with a notice.
        screen.press_until("Escape", lambda: client.ready not in screen.text)
    elif agent == "kilo":  # It takes keys before it has loaded its commands.
        screen.press_until("/", lambda: "/exit" in screen.text or "/agents" in screen.text)
        screen.press("C-u")
        screen.press("-l", "/remem")
        screen.wait_for("Remember a fact in edgar")
        screen.press("C-u")
    elif agent == "kimi":
        screen.press_until("Enter", lambda: "context: " in screen.text)
    screen.say(f"{client.opener} {KEPT}")
    screen.wait_for(r"Remembered as fact 1|is pending")
    assert facts(lab)[KEPT][0] == "active"
    assert lab.turn_with(KEPT) is None
    screen.close()

    # Some clients end with an error when their prompt is blocked.
    prompt = shlex.quote(f"{client.opener} {PROPOSED}")
    given = f"<<<{prompt}" if " run" in client.ask else prompt
    lab.run("bash", "-c", f"{client.ask} {given} || true")
    assert facts(lab)[PROPOSED] == ("pending", agent)


@pytest.mark.parametrize("agent", ["gemini", "qwen", "kimi", "copilot-cli"])
def test_a_turn_ends_with_a_checkpoint(lab, agent):
    Shop(lab.shop)
    client = connect(lab, agent, "--checkpoints")
    ask(lab, client.ask, shell(agent, "echo two >app.py"))
    files = end_of_turn(lab, 1)
    (session,) = lab.edgar("list", "--json")
    fork = lab.edgar("fork", session["id"], "--worktree", lab.home / "again", "--json")
    assert {file["path"]: file["state"] for file in fork["files"]} == {"app.py": "exact"}
    assert files_in(lab.home / "again") == files and files["app.py"] == b"two\n"


def test_grok_gets_nothing_twice_from_claude_codes_hooks(lab):
    client = connect(lab, "grok")
    lab.edgar("connect", "claude", "--yes")
    lab.write("shop/cart.py", "")
    lab.edgar("memory", "add", KEPT)
    lab.edgar("memory", "add", FOR_FILE, "--path", "*.py")
    last = ask(lab, client.ask, "RUN: cat cart.py")[-1]
    assert last.count(KEPT) == last.count(FOR_FILE) == 1
    assert lab.edgar("memory", "show", "1", "--json")["uses"] == 1


@pytest.mark.parametrize("agent", CLIENTS)
def test_a_large_brief_is_cut_only_by_edgar(lab, agent):
    client = connect(lab, agent)
    identity = " ".join(f"Zeile {number} über größe." for number in range(900))
    lab.edgar("memory", "add", identity, "--kind", "identity")
    brief = lab.edgar("memory", "brief", "--agent", agent).strip()
    assert identity[:8000] in brief
    assert ask(lab, client.ask, shell(agent, "true"))[-1].count(brief) == 1


def compact(lab, agent):
    if agent == "grok":  # It refuses a summary as short as the mock's usual reply.
        ask(lab, CLIENTS[agent].again, f"/compact SAY: {json.dumps('Numbers were listed. ' * 40)}")
        return
    (session,) = lab.edgar("list", "--json")
    screen = lab.screen(*lab.edgar("resume", session["id"], "--json")["argv"])
    if agent == "kimi":
        screen.wait_for("Trust this folder")
        screen.press_until("Enter", lambda: "Mock reply" in screen.text)
    screen.wait_for("Mock reply")
    screen.say("/compact")
    screen.wait_for(r"(?i)compact(ed|ion complete)|compaction · .* · \d")
    screen.close()


@pytest.mark.parametrize("agent", ["kimi", "grok", "copilot-cli", "opencode"])
def test_the_brief_outlasts_a_compaction(lab, agent):
    client = connect(lab, agent)
    lab.edgar("memory", "add", KEPT)
    assert "\n1999\n" in ask(lab, client.ask, shell(agent, "seq 2000"))[-1]
    compact(lab, agent)
    last = ask(lab, client.again, shell(agent, "true"))[-1]
    assert "\n1999\n" not in last and last.count(KEPT) == 1


def test_gemini_gets_the_brief_again_after_compress(lab):
    client = connect(lab, "gemini")
    lab.edgar("memory", "add", KEPT)
    screen = lab.screen("gemini")
    screen.wait_for(client.ready)
    for prompt in ("First words", "Second words", "/compress", "Last words"):
        screen.say(prompt)
        screen.wait_for("(?i)compress(ed|ion)" if prompt[0] == "/" else f"(?s){prompt}.*Mock reply")
    newest = lab.turn_with("Last words")["contents"]
    turns = [words_in(content) for content in newest]
    assert KEPT in turns[-1] and not any(KEPT in turn for turn in turns if "Second words" in turn)
