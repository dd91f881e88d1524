"""Reading OpenClaw's sessions: Pi's entries, with resets, rewinds and other senders added."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from edgar.agents.pi.read import PiReader
from edgar.base.when import read_time
from edgar.transcript.diff_text import unified_hunks
from edgar.transcript.flags import PROMPT, SAID
from edgar.transcript.model import Json, Message, as_object, as_text, summary
from edgar.transcript.reader import Spill
from edgar.transcript.source import Source

_RESET = "[The conversation was reset. The model no longer sees what came before.]"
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
        message = as_object(record.get("message"))
        if message.get("role") == "user" and not _is_the_owners(message):
            is_request = self.entries[first].flags & PROMPT
            self.demote(first, keep=PROMPT | SAID if is_request else 0)

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        if record.get("type") == "reset":
            return [summary(_RESET, read_time(record.get("timestamp")))]
        messages = super().decode(record, spill, companions)
        details = as_object(as_object(record.get("message")).get("details"))
        for result in (b for m in messages for b in m.blocks if b.kind == "tool_result"):
            if type(details.get("exitCode")) is int:
                result.exit_code = details["exitCode"]
                result.failed = result.failed or bool(result.exit_code)
            if not details.get("created"):
                result.patch = unified_hunks(as_text(details.get("patch")))
        return messages


def _is_the_owners(message: Json) -> bool:
    """Its local screen marks no one as the owner, but it names no sender either."""
    sender = as_object(message.get("__openclaw"))
    if as_object(message.get("provenance")).get("kind", "external_user") != "external_user":
        return False
    if as_text(message.get("content")).startswith(_OWN_PROMPTS):
        return False
    return sender.get("senderIsOwner") is True or not sender.get("senderId")
