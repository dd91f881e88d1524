"""Whether a rollout still holds a brief. Codex would add another copy of it at every resume."""

from __future__ import annotations

import json
import os

_TAIL_BYTES = 16 * 2**20


def is_last_brief(transcript: str, brief: str) -> bool:
    if not os.path.isfile(transcript) or not os.access(transcript, os.R_OK):
        return False
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
        tail = file.read()
    wanted = json.dumps(brief.rstrip(), ensure_ascii=False).encode()[:-1]
    last = tail[max(0, tail.rfind(wanted[:40])) :]
    dropped = b'"type":"compacted"' in last or b'"type":"thread_rolled_back"' in last
    return last.startswith((wanted + b'"', wanted + b'\\n"')) and not dropped
