"""A part of a history: some of its turns, with or without the tools."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from copy import copy

from edgar.transcript.model import Block, Message


def part_of(messages: Iterable[Message], *, from_start: bool, tools: bool) -> Iterator[Message]:
    """Yield a run of messages as a history that stands by itself."""
    calls: set[str] = set()
    yielded: list[int] = []
    for position, message in enumerate(messages):
        if message.keeps is not None and not from_start:
            continue  # A summary retells the turns that were left out.
        part = copy(message)
        if not tools:
            part.blocks = _without_tools(message)
            part.role = "user" if message.role == "tool" else message.role
        elif not from_start:
            calls.update(block.call_id for block in message.blocks if block.kind == "tool_call")
            part.blocks = [
                b for b in message.blocks if b.kind != "tool_result" or b.call_id in calls
            ]
        if message.keeps:
            part.keeps = len(yielded) - bisect_left(yielded, position - message.keeps)
        if part.blocks:
            yielded.append(position)
            yield part


def _without_tools(message: Message) -> list[Block]:
    blocks = []
    for block in message.blocks:
        if block.answer:
            blocks.append(Block("typed", block.answer))
        elif block.said or not (message.role == "tool" or block.kind.startswith("tool_")):
            blocks.append(block)
    return blocks
