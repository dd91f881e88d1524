"""Reading Pi's sessions: a tree of entries, whose last one is the live leaf."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import ClassVar

from edgar.agents.carried import reply, unwrap
from edgar.agents.content import (
    exit_code_in,
    parts_of,
    peel,
    picture,
    shell_escape,
    temporary_file,
    text_and_images,
    whole_output,
)
from edgar.base.when import read_time
from edgar.transcript.file import file_name
from edgar.transcript.flags import CUT_SHORT, HIT_LIMIT, PERSON_ONLY, PROMPT, RESULT
from edgar.transcript.model import (
    Block,
    Json,
    Kind,
    Message,
    as_object,
    as_text,
    summary,
    tool_call,
    tool_result,
)
from edgar.transcript.reader import Spill, required
from edgar.transcript.scan import KeepsFromEntry
from edgar.transcript.source import Source
from edgar.transcript.tree import UNKNOWN_PARENT, TreeNotes, TreeReader
from edgar.transcript.usage import Usage, tokens

_INJECTED: dict[str, Kind] = {"file": "attachment", "skill": "context"}
_STOPS = {"aborted": CUT_SHORT, "length": HIT_LIMIT}


class PiReader(TreeReader[TreeNotes]):
    notes_type = TreeNotes
    branching = "any"
    types: ClassVar[tuple[str, ...]] = (
        *("message", "model_change", "thinking_level_change", "session_info", "custom_message"),
        *("branch_summary", "compaction", "custom", "label", "usage", "context_edit"),
    )

    @classmethod
    def recognises(cls, record: Json) -> bool:
        if record.get("type") == "session":
            return "timestamp" in record or "version" in record
        return record.get("type") == "message" and "message" in record

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        name = file_name(recorded)
        return temporary_file(name) if re.fullmatch(r"pi-[\w-]+\.(log|txt)", name) else None

    def feed(self, record: Json) -> None:
        kind = record.get("type")
        if kind == "session":
            self._feed_header(record)
            return
        if kind not in self.types:
            self.note_unknown(kind)
            if "parentId" not in record:
                return
        record_id = self.new_id(record.get("id"))
        if record_id is None:
            return
        first = len(self.entries)
        added = self.add_messages(record)
        self.link(first, record_id, record.get("parentId", UNKNOWN_PARENT))
        if kind == "session_info":
            self.scan.title = as_text(record.get("name"))
        elif kind == "context_edit":
            self._withhold(as_text(record.get("targetId")))
        elif kind == "compaction" and added:
            self._note_compaction(record, first)
        elif kind == "message" and added:
            self._note_message(record, first)

    def _feed_header(self, header: Json) -> None:
        scan = self.scan
        if not scan.id:
            self.end_head()
            scan.id, scan.cwd = as_text(header.get("id")), as_text(header.get("cwd"))
            parent = as_text(header.get("parentSession") or header.get("branchedFrom"))
            stem = file_name(parent).removesuffix(".jsonl")
            scan.parent = stem.partition("_")[2] or stem

    def _note_message(self, record: Json, number: int) -> None:
        entry = self.entries[number]
        self.scan.model = as_text(record["message"].get("model")) or self.scan.model
        entry.flags |= _STOPS.get(as_text(record["message"].get("stopReason")), 0)
        if not entry.flags & PROMPT:
            return
        after_result = entry.parent >= 0 and self.entries[entry.parent].flags & RESULT
        if after_result or record.get("edgarMidTurn"):
            entry.flags &= ~PROMPT  # It was typed while a tool ran.
        if self.source.caller:
            self.demote_to_task(number)

    def _withhold(self, record_id: str) -> None:
        """Pi sends it again on a branch without the edit. edgar errs on the side of privacy."""
        if record_id in self.notes.ids:
            self.entries[self.notes.ids[record_id]].flags |= PERSON_ONLY

    def _note_compaction(self, record: Json, number: int) -> None:
        kept = self.notes.ids.get(as_text(record.get("firstKeptEntryId")))
        line = record.get("firstKeptEntryIndex")
        if kept is None and type(line) is int:
            kept = line - 1  # Version 1 counts lines, the header among them.
        if kept is not None:
            self.scan.compactions[number] = KeepsFromEntry(min(max(kept, 0), number))

    @classmethod
    def usage(cls, records: Iterable[Json]) -> Iterator[Usage]:
        model, provider = "", ""
        for record in records:
            message = as_object(record.get("message", record))
            counts = as_object(message.get("usage"))
            if counts:
                model = as_text(message.get("model")) or model
                provider = as_text(message.get("provider")) or provider
                key = message.get("responseId") or [record.get("id"), record.get("timestamp")]
                yield Usage(
                    as_text(key),
                    read_time(record.get("timestamp")),
                    model,
                    tokens(counts, "input", "cacheWrite"),
                    tokens(counts, "cacheRead"),
                    tokens(counts, "output"),
                    written=tokens(counts, "cacheWrite"),
                    written_1h=tokens(counts, "cacheWrite1h"),
                    provider=provider,
                )

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        kind, time = record.get("type"), read_time(record.get("timestamp"))
        if kind == "message":
            return [_message(required(record, "message", dict), spill, time)]
        if kind == "custom_message":
            return [Message("user", _injected(record), time)]
        if kind == "context_edit":
            return [Message("user", _injected(as_object(record.get("replacement"))), time)]
        if kind == "compaction":
            return [summary(as_text(record.get("summary")), time)]
        if kind == "branch_summary":
            return [Message("user", [Block("summary", as_text(record.get("summary")))], time)]
        return []


def _message(message: Json, spill: Spill, time: float) -> Message:
    role, content = message.get("role"), message.get("content")
    if role == "user":
        blocks = [block for part in parts_of(content) for block in _prompt_blocks(part)]
        return Message(role, blocks, time, opens_turn=True)  # A skill or a file alone is a prompt.
    if role == "assistant":
        blocks = [_assistant_block(part) for part in parts_of(content)]
        return Message(
            role, [*blocks, Block("context", as_text(message.get("errorMessage")))], time
        )
    if role == "toolResult":
        return Message("tool", _result_blocks(message, spill), time)
    if role == "bashExecution":
        output = whole_output(as_text(message.get("output")), message.get("fullOutputPath"), spill)
        escape = shell_escape(message.get("command"), output, message.get("exitCode"))
        result = Message("user", [escape], time)
        result.person_only = bool(message.get("excludeFromContext"))  # It was typed after `!!`.
        return result
    if role in ("branchSummary", "compactionSummary"):
        return Message("user", [Block("summary", as_text(message.get("summary")))], time)
    return Message("system" if role == "system" else "user", _injected(message), time)


def _prompt_blocks(part: Json) -> list[Block]:
    text = as_text(part.get("text"))
    found = picture(part) or unwrap(text)
    return [found] if found else peel(text, _INJECTED)


def _result_blocks(message: Json, spill: Spill) -> list[Block]:
    text, images = text_and_images(message.get("content"))
    failed = message.get("isError")
    exit_code = exit_code_in(text) if failed else None
    text = whole_output(text, as_object(message.get("details")).get("fullOutputPath"), spill)
    return [tool_result(message.get("toolCallId"), text, failed, exit_code), *images]


def _injected(message: Json) -> list[Block]:
    text, images = text_and_images(message.get("content"))
    return [unwrap(text) or Block("context", text), *images]


def _assistant_block(part: Json) -> Block:
    if part.get("type") == "toolCall":
        return tool_call(part.get("id"), part.get("name"), part.get("arguments"))
    if part.get("type") == "thinking":
        return Block("thinking", as_text(part.get("thinking")))
    return picture(part) or reply(as_text(part.get("text")))
