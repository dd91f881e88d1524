"""How text that nobody typed stands in a session that edgar wrote, so that it keeps its kind.

The tags tell the model what it is reading, and they survive when an agent copies the session.
"""

from __future__ import annotations

from edgar.transcript.model import Block, Kind

#: Stands for the reply or the tool output that never came.
INTERRUPTED = "[Interrupted before it finished.]"
WORKTREE_NOTE_START = "This conversation was forked into a new git worktree, "
#: By a block's kind, and whether it is a request.
_TAGS: dict[tuple[Kind, bool], str] = {
    ("attachment", False): "carried_attachment",
    ("command", False): "carried_command",
    ("context", False): "carried_context",
    ("summary", False): "carried_summary",
    ("command", True): "carried_command_request",
    ("context", True): "carried_request",
}


def wrap(block: Block) -> str:
    tag = _TAGS.get((block.kind, block.in_conversation))
    return f"<{tag}>\n{block.text}\n</{tag}>" if tag else block.text


def unwrap(text: str) -> Block | None:
    if not text.startswith("<carried_"):
        return None
    for (kind, is_request), tag in _TAGS.items():
        start, end = f"<{tag}>\n", f"\n</{tag}>"
        if text.startswith(start) and text.endswith(end):
            block = Block(kind, text[len(start) : -len(end)])
            block.in_conversation = is_request
            return block
    return None


def reply(text: str) -> Block:
    return Block("context" if text == INTERRUPTED else "reply", text)
