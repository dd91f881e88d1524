"""What the real Qwen Code records, as edgar reads it."""

import json

from tests.clients.lab import EDGAR, words_in
from tests.more_clients import chat_model, qwen
from tests.resume.sources import turns, write_session


def shown(lab, name, *kinds):
    messages = lab.edgar("show", name, "--json")["messages"]
    return [(m["turn"], b["text"]) for m in messages for b in m["blocks"] if b["kind"] in kinds]


def test_edits_a_compression_and_a_fork(lab, monkeypatch):
    qwen.set_up(lab)
    # It compresses only a history that is large.
    monkeypatch.setitem(chat_model.USAGE, "prompt_tokens", 50_000)
    monkeypatch.setitem(chat_model.USAGE, "total_tokens", 50_020)
    arguments = json.dumps({"file_path": str(lab.shop / "cart.py"), "content": "TOTAL = 1\n"})
    first = f"Make it. TOOL: write_file {arguments}"
    qwen.ask(lab, first)
    (session,) = (listed["id"] for listed in lab.edgar("list", "--json"))
    resume = lab.edgar("resume", session, "--print", "--json")["argv"]
    qwen.ask(lab, '/compress SAY: "<state_snapshot>So far</state_snapshot>"', resume)
    qwen.ask(lab, "After it", resume)
    assert shown(lab, session, "typed") == [(1, first), (2, "After it")]
    ((_, summary),) = shown(lab, session, "summary")
    changes = lab.edgar("changes", session, "--json")
    assert [(c["path"], c["turn"], c["added"]) for c in changes] == [("cart.py", 1, 1)]

    elsewhere = lab.edgar("resume", session, "--in", "opencode", "--print", "--json")
    sent = words_in(lab.ask("opencode", "Go on", elsewhere["argv"])["messages"])
    assert summary in sent and "After it" in sent and "Make it" not in sent

    qwen.ask(lab, "In a fork", [*resume, "--fork-session"])
    (fork,) = (s for s in lab.edgar("list", "--agent", "qwen", "--json") if s["id"] != session)
    assert (fork["parent"], fork["turns"]) == (session, 3)


def test_a_retry_is_sent_after_the_turns_before_it(lab):
    qwen.set_up(lab)
    source = write_session(lab.home, turns("First question", "To be retried"))
    screen = lab.screen(*EDGAR, "retry", source, "--in", "qwen", "--prompt", "A better question")
    sent = words_in(screen.until(lambda: lab.turn_with("A better question"))["messages"])
    assert "Reply to First question" in sent and "To be retried" not in sent
