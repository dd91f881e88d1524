"""Blocks made fit to leave the machine, to reach a model, or to be searched."""

from __future__ import annotations

from collections import Counter
from copy import copy

from edgar.redact import redact, redact_value
from edgar.transcript.model import Block, Message, tool_call, tool_result

_WITHHELD = "[The user kept this from the model.]"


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
    clean.call_id = redact(block.call_id)
    clean.media_type = redact(block.media_type)
    clean.answer = redact(block.answer)
    return clean


def for_a_model(message: Message) -> Message:
    """The message, or a stand-in that keeps its position if the person kept it from the model."""
    if not message.person_only:
        return message
    stand_in = copy(message)
    stand_in.blocks = [
        tool_result(block.call_id, _WITHHELD)
        for block in message.blocks
        if block.kind == "tool_result"
    ] or [Block("context", _WITHHELD)]
    return stand_in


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
