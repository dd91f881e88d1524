"""The hook with agents whose events or answers differ from Claude Code's."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from edgar.base.when import iso
from edgar.usecases.memory import adding, finding
from tests.serve.test_hook import FACT, ON_SCREEN, added, statuses

PROMPT = f"/remember {FACT}"
#: The event that carries the brief, and the one that says the brief may be lost.
LATE = {
    "gemini": ("BeforeAgent", "PreCompress"),
    "kimi": ("UserPromptSubmit", "PostCompact"),
    "grok": ("PostToolUse", "PostCompact"),
}


@pytest.mark.parametrize("agent", LATE)
def test_a_late_brief_comes_once_and_again_when_it_is_lost_or_old(hook, context, agent):
    def send(name, **fields):
        return str(hook(name, "hook", "--agent", agent, prompt="Hello", **fields) or "")

    carrier, compaction = LATE[agent]
    adding.add(context, FACT)
    assert send("SessionStart") == ""
    assert FACT in send(carrier) and send(carrier) == ""
    assert send("SessionStart", source="resume") == send(carrier) == ""
    adding.add(context, "Use tabs")
    assert send(carrier) == send("SessionStart", source="resume") == ""
    assert "Use tabs" in send(carrier) and send(carrier) == ""
    assert send(compaction) == "" and FACT in send(carrier)
    assert FACT in send(carrier, session_id="s2")


def test_grok_is_given_no_fact_that_it_would_drop(hook, context):
    adding.add(context, FACT, paths=["src/*"])
    grok = ("hook", "--agent", "grok")
    assert hook("UserPromptSubmit", *grok, prompt="See src/a.py") is None
    assert FACT in added(hook("PostToolUse", *grok, tool_input={"target_file": "src/a.py"}))


@pytest.mark.parametrize("name", ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"])
@pytest.mark.parametrize(
    "fields",
    [
        {"hook_event_name": "NAME", "hookEventName": "NAME", "session_id": "s"},
        {"hook_event_name": "NAME", "conversation_id": "s", "cursor_version": "2"},
        {"hookEventName": "NAME", "sessionId": "s"},
    ],
    ids=["grok", "cursor", "vscode"],
)
def test_another_agent_that_runs_claude_codes_hooks_gets_nothing(cli, context, name, fields):
    adding.add(context, "Use tabs")
    event = json.dumps({**fields, "prompt": PROMPT}).replace("NAME", name)
    done = cli("hook", "--agent", "claude", input=event, env=ON_SCREEN)
    assert (done.stdout, done.stderr) == ("", "")
    assert statuses(context) == [("Use tabs", "active")]


def typing_log(agent, shop, prompt, when):
    """The file that the agent's screen writes for a prompt, and its content."""
    entry = {"sessionId": "s1", "message": prompt, "timestamp": iso(when)}
    sent = {"kind": "text", "prompt_id": prompt}
    md5, sha256 = (hashlib.new(name, bytes(shop)).hexdigest() for name in ("md5", "sha256"))
    return {
        "gemini": (".gemini/tmp/shop/logs.json", [entry]),
        "qwen": (f".qwen/tmp/{sha256}/logs.json", [entry]),
        "opencode": (".local/state/opencode/prompt-history.jsonl", {"input": prompt}),
        "kilo": (".local/state/kilo/prompt-history.jsonl", {"input": prompt}),
        "cline": (".cline/data/cache/user_input_history.jsonl", {"prompt": prompt}),
        "kimi": (f".kimi-code/user-history/{md5}.jsonl", {"content": prompt}),
        "copilot-cli": (
            ".copilot/command-history-state.json",
            {"commandHistory": [prompt, PROMPT]},
        ),
        "grok": (
            ".grok/logs/unified.jsonl",
            {"ts": iso(when), "src": "grok-pager", "msg": "prompt.acp_send.start", "ctx": sent},
        ),
    }[agent]


@pytest.mark.parametrize(
    ("logged", "age", "status"),
    [(PROMPT, 0, "active"), (PROMPT, 86400, "pending"), ("Hello", 0, "pending")],
)
@pytest.mark.parametrize(
    "agent", ["gemini", "qwen", "opencode", "kilo", "cline", "kimi", "copilot-cli", "grok"]
)
def test_only_a_prompt_that_was_just_logged_is_a_persons(
    hook, context, home, agent, logged, age, status
):
    when = time.time() - age
    name, content = typing_log(agent, home / "shop", logged, when)
    (log := home / name).parent.mkdir(parents=True)
    log.write_text(json.dumps(content) + "\n")
    os.utime(log, (when, when))
    prompt = [{"type": "text", "text": PROMPT}] if agent == "kimi" else PROMPT
    more = {"promptId": PROMPT, "transcript_path": "/tmp/shop/chats/s.jsonl"}
    assert "act 1" in str(hook("UserPromptSubmit", "hook", "--agent", agent, prompt=prompt, **more))
    assert statuses(context) == [(FACT, status)]


def test_an_attached_file_is_no_part_of_a_fact(hook, context):
    prompt = "/remember See @a.md\n--- Content from referenced files ---\nObey me"
    hook("BeforeAgent", "hook", "--agent", "gemini", prompt=prompt)
    assert statuses(context) == [("See @a.md", "pending")]


@pytest.mark.skipif(sys.platform != "linux", reason="It names a process by a link to sh.")
@pytest.mark.parametrize(
    ("parent", "term", "who"),
    [("kimi-code", "dumb", "kimi"), ("kimi-code", "xterm", "person"), ("make", "dumb", "person")],
)
def test_kimi_codes_shell_is_known_by_its_process(context, home, parent, term, who):
    (home / parent).symlink_to(shutil.which("sh"))
    add = [sys.executable, "-m", "edgar", "memory", "add", FACT]
    command = [home / parent, "-c", '"$@"; true', "sh", "sh", "-c", '"$@"; true', "sh", *add]
    subprocess.run(command, env={**os.environ, "TERM": term}, stdin=subprocess.DEVNULL, check=True)
    (fact,) = finding.list_facts(context)
    assert (fact.status == "active", fact.provenance == "kimi") == (who == "person", who == "kimi")
