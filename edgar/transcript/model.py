"""A session is messages, a message is blocks, and each block has one kind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

from edgar.transcript.codec import TooDeep, dumps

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

    # The defaults are class attributes, because there are millions of blocks and few need any.
    #: Of a tool call and its result.
    call_id = ""
    #: Of a tool call, and of context that reports an edit which the client made without one.
    name = ""
    arguments: Any = None
    #: Of a tool result or a shell escape.
    failed = False
    exit_code: int | None = None
    #: Of a tool result: what the person wrote or chose in the tool's dialog.
    answer = ""
    #: Of a tool result: the hunks that an edit really made, each as the lines of a diff.
    patch: Sequence[Sequence[str]] = ()
    #: Of an image. `data` is base64, and empty where the picture itself is gone.
    media_type = ""
    data = ""
    #: Of a command or context: it is part of the conversation, like a prompt or a reply.
    #: Examples are a command that sets a task, an accepted plan and a subagent's reply.
    in_conversation = False

    def __init__(self, kind: Kind, text: str) -> None:
        self.kind = kind
        self.text = text

    @property
    def said(self) -> str:
        """The block's part in the conversation, which is what the index holds."""
        if self.kind in ("typed", "reply") or self.in_conversation:
            return self.text
        return self.answer

    def __repr__(self) -> str:
        return f"Block({self.kind!r}, {self.text[:60]!r})"


class EncryptedSummary(NamedTuple):
    """A compaction that only the model of `agent` can read. `items` are in that agent's format."""

    agent: str
    items: list[Json]


class Message:
    """`role` is user, assistant, tool or system. `time` is Unix time, or 0 if not recorded."""

    #: 0 before the first request.
    turn = 0
    #: Of a compaction's summary: how many of the messages before it the model is still sent.
    keeps: int | None = None
    encrypted: EncryptedSummary | None = None
    #: The person kept this message from the model, so edgar gives it to no model either.
    person_only = False

    def __init__(
        self, role: str, blocks: list[Block], time: float = 0.0, *, opens_turn: bool = False
    ) -> None:
        """Blank blocks are dropped. An empty tool result stays, because it answers its call."""
        self.role = role
        self.blocks = [
            block
            for block in blocks
            if block.kind == "tool_result" or (block.text and not block.text.isspace())
        ]
        self.time = time
        self.opens_turn = opens_turn

    @property
    def said(self) -> str:
        return "\n\n".join(filter(None, [block.said for block in self.blocks]))

    def __repr__(self) -> str:
        return f"Message({self.role!r}, {self.blocks!r})"


def as_text(value: object) -> str:
    """Return a field as text, whatever an agent put there."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    try:
        return dumps(value).decode()
    except TooDeep as error:
        return f"[{error.cause}]"


def as_object(value: object) -> Json:
    """Return a field that should be a JSON object. Anything else counts as an empty one."""
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def tool_call(call_id: object, name: object, arguments: object) -> Block:
    shown = as_text(name) or "tool"
    block = Block("tool_call", f"{shown} {as_text(arguments)}".rstrip())
    block.call_id = as_text(call_id)
    block.name = shown
    block.arguments = arguments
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
    block.media_type = kind
    block.data = data if isinstance(data, str) else ""
    return block


def image_from_url(url: object) -> Block:
    """Only a `data:` address carries the picture. Any other is never fetched."""
    head, _, data = as_text(url).partition(";base64,")
    if head.startswith("data:") and data:
        return image(head.removeprefix("data:"), data)
    return image("", "")


def request(kind: Kind, text: str) -> Block:
    """A request that is not a typed prompt, such as a plan that the person accepted."""
    block = Block(kind, text)
    block.in_conversation = True
    return block


def prompt(blocks: list[Block], time: float) -> Message:
    """A user's message. It opens a turn if it asks for something, in words or with a picture."""
    message = Message("user", blocks, time)
    message.opens_turn = any(block.kind == "image" or block.said for block in message.blocks)
    return message


def summary(text: str, time: float) -> Message:
    """A compaction's summary, which stands for all that came before it."""
    message = Message("user", [Block("summary", text)], time)
    message.keeps = 0
    return message
