"""How text that nobody typed stands in a session that edgar wrote, so that it keeps its kind.

The tags tell the model what it is reading, and they survive when an agent copies the session.
"""

from __future__ import annotations

from edgar.transcript.model import Block, Kind

#: Stands for the reply or the tool output that never came.
INTERRUPTED = "[Interrupted before it finished.]"
_KINDS: tuple[Kind, ...] = ("attachment", "command", "context", "summary")


def wrap(block: Block) -> str:
    if block.kind not in _KINDS:
        return block.text
    return f"<carried_{block.kind}>\n{block.text}\n</carried_{block.kind}>"


def unwrap(text: str) -> Block | None:
    if text.startswith("<carried_"):
        for kind in _KINDS:
            start, end = f"<carried_{kind}>\n", f"\n</carried_{kind}>"
            if text.startswith(start) and text.endswith(end):
                return Block(kind, text[len(start) : -len(end)])
    return None


def reply(text: str) -> Block:
    return Block("context" if text == INTERRUPTED else "reply", text)
