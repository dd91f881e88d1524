"""Making messages smaller, with every request and final reply kept."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from edgar.agents.handover import shortened, shortened_call
from edgar.transcript.model import Block, Message, tool_result

SHORT_CHARACTERS = 500


class Placed(NamedTuple):
    #: In the source's history, which is how `read_session` names a message.
    position: int
    message: Message

    def with_blocks(self, blocks: list[Block]) -> Placed:
        message = copy(self.message)
        message.blocks = blocks
        return Placed(self.position, message)


def with_short_output(placed: Placed) -> Placed:
    """Long tool calls, results and injected text keep their two ends. A tool's pictures go."""
    where, blocks = f" of message {placed.position}", []
    is_output = any(block.kind == "tool_result" for block in placed.message.blocks)
    for block in placed.message.blocks:
        if block.kind == "image" and is_output:
            continue
        if block.said or block.kind == "summary":
            blocks.append(block)
        elif block.kind == "tool_call":
            blocks.append(shortened_call(block, SHORT_CHARACTERS, where))
        else:
            blocks.append(_with_text(block, shortened(block.text, SHORT_CHARACTERS, where)))
    return placed.with_blocks(blocks)


def with_all_text_within(placed: Placed, characters: int) -> Placed:
    """The last resort, for a request, reply or summary that alone is too large."""
    where = f" of message {placed.position}"
    blocks = [
        shortened_call(block, characters, where)
        if block.kind == "tool_call"
        else _with_text(block, shortened(block.text, characters, where))
        for block in placed.message.blocks
    ]
    return placed.with_blocks(blocks)


def without_work(messages: Sequence[Placed], end: int) -> list[Placed]:
    """Before `end`, only what the person said, summaries and final replies stay."""
    final, dropped_calls, result = _final_replies(messages), set[str](), []
    for index, placed in enumerate(messages):
        blocks, is_output = [], False
        for block in placed.message.blocks:
            if block.kind == "tool_call":
                if index < end:
                    dropped_calls.add(block.call_id)
                else:
                    dropped_calls.discard(block.call_id)
            if block.kind == "tool_result" and (index < end or block.call_id in dropped_calls):
                is_output = True
                if block.answer:
                    blocks.append(Block("context", block.text))
            elif block.kind == "image":
                if not is_output:
                    blocks.append(block)
            elif index >= end or _is_lasting(block, index in final):
                blocks.append(block)
        if blocks:
            result.append(placed.with_blocks(blocks))
    return result


def _is_lasting(block: Block, is_final: bool) -> bool:
    return is_final if block.kind == "reply" else bool(block.said) or block.kind == "summary"


def _final_replies(messages: Sequence[Placed]) -> set[int]:
    """The indexes of the model's last words before each thing that the person said."""
    final: set[int] = set()
    has_reply = is_done = False
    for index in reversed(range(len(messages))):
        message = messages[index].message
        kinds = {block.kind for block in message.blocks}
        if message.opens_turn or "typed" in kinds:
            has_reply = is_done = False
        elif has_reply and kinds & {"tool_call", "tool_result"}:
            is_done = True
        elif "reply" in kinds and not is_done:
            final.add(index)
            has_reply = True
    return final


def _with_text(block: Block, text: str) -> Block:
    if text == block.text:
        return block
    if block.kind == "tool_result":
        return tool_result(block.call_id, text, block.failed, block.exit_code)
    changed = copy(block)
    changed.text = text
    return changed
