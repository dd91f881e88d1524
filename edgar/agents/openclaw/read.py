"""Reading OpenClaw's sessions: Pi's entries, with resets, rewinds and other senders added."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from edgar.agents.content import is_slash_command, text_and_images
from edgar.agents.pi.read import PiReader
from edgar.base.when import read_time
from edgar.transcript.diff_text import unified_hunks
from edgar.transcript.flags import COMMAND, PROMPT, SAID, SILENT
from edgar.transcript.model import (
    Block,
    Json,
    Message,
    as_object,
    as_text,
    request,
    summary,
    tool_call,
    tool_result,
)
from edgar.transcript.reader import Spill
from edgar.transcript.source import Source

_RESET = "[The conversation was reset. The model no longer sees what came before.]"
_TASK = r"(?s)(\[Subagent Context\].*?)\n\n\[Subagent Task\]\s+(.*?)(?:\n\nBegin\. [^\n]*)?"
_OWN_PROMPTS = ("[OpenClaw heartbeat poll]", "Read HEARTBEAT.md", "[cron:", "A new session was")


class OpenClawReader(PiReader):
    types = (*PiReader.types, "reset", "leaf")

    @classmethod
    def recognises(cls, record: Json) -> bool:
        return "__openclaw" in as_object(record.get("message"))

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        return None

    def feed(self, record: Json) -> None:
        kind, first, leaf = record.get("type"), len(self.entries), self.scan.leaf
        # A rewind is an entry that names the new end of the branch.
        super().feed({**record, "parentId": record.get("targetId")} if kind == "leaf" else record)
        if len(self.entries) == first:
            return
        if kind != "leaf" and record.get("appendMode") == "side":
            self.scan.leaf = leaf
        if kind == "reset":
            self._note_compaction(record, first)

    def _note_message(self, record: Json, number: int) -> None:
        message, entry = record["message"], self.entries[number]
        if _is_from_the_gateway(message):
            return
        super()._note_message(record, number)
        if message.get("role") == "user" and not _is_the_owners(message):
            self.demote(number, keep=PROMPT | SAID if entry.flags & PROMPT else 0)
        elif message.get("role") == "assistant":
            before = entry.parent
            while before > 0 and self.entries[before].flags & SILENT:
                before = min(before - 1, self.entries[before].parent)
            if before >= 0 and self.entries[before].flags & COMMAND:
                self.promote_command(before)

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        if record.get("type") == "reset":
            return [summary(_RESET, read_time(record.get("timestamp")))]
        stored = as_object(record.get("message"))
        return [_adjusted(each, stored) for each in super().decode(record, spill, companions)]


def _adjusted(message: Message, stored: Json) -> Message:
    if stored.get("role") == "user" and is_slash_command(message.said):
        return Message("user", [Block("command", message.said)], message.time)
    if stored.get("role") == "user" and (task := re.fullmatch(_TASK, message.said)):
        blocks = [request("context", task[2]), Block("context", task[1])]
        return Message("user", blocks, message.time, opens_turn=True)
    if _is_from_the_gateway(stored):
        return Message("system", [Block("context", message.said)], message.time)
    details = as_object(stored.get("details"))
    for number, block in enumerate(message.blocks):
        if block.kind == "tool_result":
            result = tool_result(block.call_id, block.text, block.failed, details.get("exitCode"))
            if not details.get("created"):
                result.patch = unified_hunks(as_text(details.get("patch")))
            message.blocks[number] = result
        elif block.name == "tool_call" and "id" in as_object(block.arguments):
            # The model calls the tools that it had to search for through this one.
            inner = block.arguments
            message.blocks[number] = tool_call(block.call_id, inner["id"], inner.get("args"))
    return message


def _is_from_the_gateway(message: Json) -> bool:
    """Its answer to a command stands where the model's would."""
    return message.get("model") == "gateway-injected"


def _is_the_owners(message: Json) -> bool:
    """Its local screen marks no one as the owner, but it names no sender either."""
    sender = as_object(message.get("__openclaw"))
    if as_object(message.get("provenance")).get("kind", "external_user") != "external_user":
        return False
    if text_and_images(message.get("content"))[0].startswith(_OWN_PROMPTS):
        return False
    return sender.get("senderIsOwner") is True or not sender.get("senderId")
