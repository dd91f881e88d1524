"""Hand the five largest sessions of a HOME to the real clients, against the mock model.

EDGAR_CLIENTS=FOLDER unshare --map-root-user --net python -m tests.bench.handover HOME

`.ci/clients --install` fills the folder. HOME is only read: its sessions are copied first.
"""

import fcntl
import os
import shutil
import socket
import struct
import sys
import tempfile
from pathlib import Path

from edgar.base.context import Context
from edgar.transcript.history import sent_to_model
from edgar.usecases.sessions.browsing import list_sessions, open_session
from edgar.usecases.sessions.resuming import Plan
from tests.clients.api_rules import tokens_in
from tests.clients.lab import Lab, words_in

SESSION_FOLDERS = (".claude/projects", ".codex/sessions", ".pi/agent/sessions")
PROMPT = "A new question after the handover"


def bring_up_only_loopback():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit(f"Run this in a network namespace of its own.\n\n{__doc__}")
    set_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def largest(context, folder):
    """By what a whole handover holds, so a compacted session counts from its summary."""

    def tokens(session):
        plan = Plan(context, session.key, "pi", str(folder), launching=False)
        return plan.sizes()[0].tokens

    return sorted(list_sessions(context), key=tokens, reverse=True)[:5]


def requests_and_final_replies(context, key):
    history = open_session(context, key).history
    requests, replies = [], {}
    for message in (ref.load() for ref in sent_to_model(history.refs)):
        for block in message.blocks:
            if block.kind == "typed":
                requests.append(block.text.strip())
            elif block.kind == "reply":
                replies[message.turn] = block.text.strip()
    return [*requests, *replies.values()]


def hand_on(lab, key, agent, *options):
    """What edgar wrote, the request that had the prompt, and any refusal."""
    resume = lab.edgar("resume", key, "--in", agent, "--cwd", lab.shop, *options, "--json")
    lab.log.write_text("")
    lab.mock.refusals.clear()
    failure = ""
    try:
        lab.ask(agent, PROMPT, resume["argv"])
    except AssertionError:
        failure = "the client failed"
    Path(resume["path"]).unlink()
    requests = lab.requests()
    request = lab.turn_with(PROMPT) or requests[-1]
    return resume, request, lab.mock.refusals[0] if lab.mock.refusals else failure


def main(source):
    bring_up_only_loopback()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        for name in SESSION_FOLDERS:
            if (source / name).is_dir():
                shutil.copytree(source / name, home / name)
        lab = Lab(home)
        os.environ.clear()
        os.environ.update(lab.env)
        context, failures = Context(), 0
        print("session turns agent fit estimate counted said_that_arrived refusal")
        for session in largest(context, lab.shop):
            said = requests_and_final_replies(context, session.key)
            for agent in ("claude", "codex", "pi"):
                for options in (["--fit", "whole"], [], ["--fit", "last:1"]):
                    resume, request, refusal = hand_on(lab, session.key, agent, *options)
                    sent = words_in(request)
                    arrived = f"{sum(text in sent for text in said)}/{len(said)}"
                    fit = resume["fit"] + ("" if options else "(default)")
                    row = (session.key[:15], session.turns, agent, fit, resume["tokens"])
                    print(*row, tokens_in(request), arrived, refusal or "-", flush=True)
                    failures += bool(refusal) and not options
        lab.close()
    if failures:
        sys.exit(f"{failures} handovers with the default fit failed.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
