"""A session is messages, a message is blocks, and each block has one kind."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, get_args

Json = dict[str, Any]
Kind = Literal[
    "typed",
    "reply",
    "thinking",
    "tool_call",
    "tool_result",
    "attachment",
    "image",
    "command",
    "context",
    "summary",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
ROLES = ("user", "assistant", "tool", "system")


class Block:
    """One piece of a message. `text` is always what a person would read of it."""

    # Defaults stand on the class: most blocks have none of these, and there are millions.
    #: Of a tool call and its result.
    call_id = ""
    #: Of a tool call.
    name = ""
    arguments: Any = None
    #: Of a tool result or a shell escape.
    failed = False
    exit_code: int | None = None
    #: Of an image. `data` is base64, and empty where the picture itself is gone.
    media_type = ""
    data = ""

    def __init__(self, kind: Kind, text: str) -> None:
        self.kind = kind
        self.text = text

    def __repr__(self) -> str:
        return f"Block({self.kind!r}, {self.text[:60]!r})"


class Message:
    """`role` is user, assistant, tool or system. `time` is Unix time, or 0 if not recorded."""

    #: 0 before the first prompt.
    turn = 0
    #: Of a compaction's summary: how many of the messages before it the model is still sent.
    keeps: int | None = None

    def __init__(
        self, role: str, blocks: list[Block], time: float = 0.0, *, opens_turn: bool = False
    ) -> None:
        self.role = role
        self.blocks = blocks
        self.time = time
        self.opens_turn = opens_turn

    @property
    def said(self) -> str:
        """What the person typed or the model replied: the part that is indexed."""
        return "\n\n".join([b.text for b in self.blocks if b.kind in ("typed", "reply")])

    def __repr__(self) -> str:
        return f"Message({self.role!r}, {self.blocks!r})"


def as_text(value: object) -> str:
    """Return a field as text, whatever an agent put there."""
    if isinstance(value, str):
        return value
    from edgar.transcript.codec import dumps

    return "" if value is None else dumps(value).decode()


def tool_call(call_id: object, name: object, arguments: object) -> Block:
    shown = as_text(name) or "tool"
    block = Block("tool_call", f"{shown} {as_text(arguments)}".rstrip())
    block.call_id, block.name, block.arguments = as_text(call_id), shown, arguments
    return block


def tool_result(
    call_id: object, text: str, failed: object = False, exit_code: object = None
) -> Block:
    block = Block("tool_result", text)
    block.call_id = as_text(call_id)
    block.exit_code = exit_code if type(exit_code) is int else None
    block.failed = bool(failed or block.exit_code)
    return block


def image(media_type: object, data: object) -> Block:
    kind = as_text(media_type) or "image/png"
    block = Block("image", f"[image: {kind}]")
    block.media_type, block.data = kind, data if isinstance(data, str) else ""
    return block


def image_from_url(url: object) -> Block:
    """Only a `data:` address carries the picture. Any other is never fetched."""
    head, _, data = as_text(url).partition(";base64,")
    return image(head[5:], data) if head.startswith("data:") and data else image("", "")


def prompt(blocks: list[Block], time: float) -> Message:
    """A user's message, which opens a turn if the person typed or pasted something."""
    opens = any(block.kind in ("typed", "image") and block.text.strip() for block in blocks)
    return Message("user", blocks, time, opens_turn=opens)


def nonempty(messages: Iterable[Message]) -> list[Message]:
    """Drop blank blocks, then messages with none left. An empty tool result still answers."""
    kept = []
    for message in messages:
        message.blocks = [
            block
            for block in message.blocks
            if block.kind == "tool_result" or (block.text and not block.text.isspace())
        ]
        if message.blocks:
            kept.append(message)
    return kept
