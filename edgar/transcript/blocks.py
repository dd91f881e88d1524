"""Blocks made fit to leave the machine, or to be searched."""

from __future__ import annotations

from collections import Counter
from copy import copy

from edgar.redact import redact, redact_value
from edgar.transcript.model import Block, Message, tool_call


def redacted(message: Message, found: Counter[str] | None = None) -> Message:
    """A copy with every string redacted. Pictures are not inspected."""
    clean = copy(message)
    clean.blocks = [redacted_block(block, found) for block in message.blocks]
    return clean


def redacted_block(block: Block, found: Counter[str] | None = None) -> Block:
    if block.kind == "tool_call":
        name, arguments = redact(block.name, found), redact_value(block.arguments, found)
        return tool_call(redact(block.call_id, found), name, arguments)
    clean = copy(block)
    clean.text = redact(block.text, found)
    clean.call_id, clean.media_type = redact(block.call_id), redact(block.media_type)
    return clean


def readable_text(block: Block) -> str:
    """A block's text, with a call's arguments free of JSON's escapes."""
    if block.kind != "tool_call" or "\\" not in block.text:
        return block.text
    pieces, stack = [], [block.arguments, block.name]
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            stack += [part for pair in reversed(value.items()) for part in pair[::-1]]
        elif isinstance(value, list):
            stack += reversed(value)
        else:
            pieces.append(str(value))
    return " ".join(pieces)
