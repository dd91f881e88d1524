"""Whether a rollout still holds a brief. Codex would add another copy of it at every resume.

It lies outside Codex's package because a hook has no time to import that.
"""

from __future__ import annotations

import json
import os

from edgar.base.brief import BRIEF_HEADING

_TAIL_BYTES = 16 * 2**20
#: Facts that are added later have the same heading, but go on differently.
_OPENING_BYTES = len(BRIEF_HEADING) + 5


def is_last_brief(transcript: str, brief: str) -> bool:
    if not os.path.isfile(transcript) or not os.access(transcript, os.R_OK):
        return False
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
        tail = file.read()
    wanted = json.dumps(brief.rstrip(), ensure_ascii=False).encode()[:-1]
    last = tail[max(0, tail.rfind(wanted[:_OPENING_BYTES])) :]
    dropped = b'"type":"compacted"' in last or b'"type":"thread_rolled_back"' in last
    return last.startswith((wanted + b'"', wanted + b'\\n"')) and not dropped
