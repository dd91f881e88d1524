"""What happens when an agent's session starts. The agent waits for it, so it imports little."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from edgar.base.context import Context
from edgar.usecases.memory.brief import brief

#: In bytes. Claude Code takes 10,000 characters and Codex 10,000 bytes; Pi has no limit.
BRIEF_LIMITS = {"claude": 9_800, "codex": 9_800}
# Notes of running sessions share this many files, so that none needs cleaning up.
_SLOTS = 256
_TAIL_BYTES = 16 * 2**20


def begin_session(
    context: Context, agent: str, session: str, client: object = None, transcript: str = ""
) -> str:
    """Return the brief. `client` is the agent's process id, `transcript` that of a resumed one."""
    with suppress(OSError, ValueError):
        _note_session(context, agent, int(str(client)), session)
    text = brief(context, max_bytes=BRIEF_LIMITS.get(agent)).text
    return "" if agent == "codex" and text and _still_has(transcript, text) else text


def running_session(context: Context, agent: str, client: int) -> str | None:
    """The session that this process last started. Only Codex tells an MCP server reliably."""
    with suppress(OSError, ValueError):
        owner, _, session = _slot(context, client).read_text("utf-8").partition("\n")
        if owner == f"{agent} {client}":
            return session or None
    return None


def _slot(context: Context, client: int) -> Path:
    return context.home.cache / "running" / str(client % _SLOTS)


def _note_session(context: Context, agent: str, client: int, session: str) -> None:
    from edgar.base.files import make_folder

    make_folder((path := _slot(context, client)).parent)
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(f"{agent} {client}\n{session[:200]}".encode())


def _still_has(transcript: str, text: str) -> bool:
    """Codex would add another copy of the same brief at every resume."""
    import json

    if not os.path.isfile(transcript):
        return False
    with suppress(OSError), open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
        tail = file.read()
        wanted = json.dumps(text.rstrip(), ensure_ascii=False).encode()[:-1]
        last = tail[max(0, tail.rfind(wanted[:40])) :]
        dropped = b'"type":"compacted"' in last or b'"type":"thread_rolled_back"' in last
        return last.startswith((wanted + b'"', wanted + b'\\n"')) and not dropped
    return False
