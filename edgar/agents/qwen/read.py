"""Reading Qwen Code's chats: a tree of records, whose last one is the live leaf."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from edgar.agents.qwen.decode import decode, payload_of
from edgar.base.files import file_inside
from edgar.base.when import read_time
from edgar.transcript.file import path_parts
from edgar.transcript.flags import CALL, PROMPT, RESULT, SILENT, TYPED
from edgar.transcript.model import Json, Message, as_object, as_text
from edgar.transcript.reader import Spill
from edgar.transcript.scan import Span
from edgar.transcript.source import Source
from edgar.transcript.tree import UNKNOWN_PARENT, TreeNotes, TreeReader
from edgar.transcript.usage import Usage, tokens

_TYPES = ("user", "assistant", "tool_result", "system")


class QwenNotes(TreeNotes):
    #: The record of a slash command whose expansion is the next prompt.
    command: Span | None = None
    summary_checksum: int | None = None


class QwenReader(TreeReader[QwenNotes]):
    notes_type = QwenNotes
    branching = "any"

    @classmethod
    def recognises(cls, record: Json) -> bool:
        is_its_shape = "parts" in as_object(record.get("message")) or "systemPayload" in record
        return is_its_shape and record.get("type") in _TYPES and "uuid" in record

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        return decode(record, spill, companions)

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        parts = path_parts(recorded)
        is_result = parts[-2:-1] == ["tool-results"]
        if not is_result and not recorded.endswith(".output"):
            return None  # The same folders hold the log of all prompts.
        tail = parts[-3:] if is_result else parts[-2:]
        projects = [up for up in Path(source.path).parents[:4] if up.name == "projects"]
        return file_inside(projects[-1].parent / "tmp", "/".join(tail)) if projects else None

    def feed(self, record: Json) -> None:
        kind = record.get("type")
        if kind not in _TYPES:
            self.note_unknown(kind)
            if "uuid" not in record:
                return
        record_id = self.new_id(record.get("uuid"))
        if record_id is None:
            return
        first = len(self.entries)
        self._describe(record)
        if kind in _TYPES:
            self._add(record)
        self.link(first, record_id, record.get("parentUuid", UNKNOWN_PARENT))

    def _add(self, record: Json) -> None:
        notes, kind, subtype = self.notes, record.get("type"), record.get("subtype")
        commands = [notes.command] if notes.command and kind == "user" and not subtype else []
        if subtype == "slash_command" and payload_of(record).get("phase") == "invocation":
            notes.command = self.span if payload_of(record).get("sentToModel") else None
        elif kind != "system" or subtype == "rewind":
            notes.command = None
        for message in decode(record, self.scan.spills.append, [*map(self.reread, commands)]):
            if not message.blocks or self._repeats_summary(message):
                continue
            if message.keeps == 0:
                message.keeps = self._unanswered()
            number = self.add_message(message)
            if commands:
                self.scan.companions[number] = commands
            if self.scan.caller and self.entries[number].flags & (PROMPT | TYPED):
                self.demote_to_task(number)

    def _unanswered(self) -> int:
        """How many of the last messages the model is about to answer. A summary omits those."""
        shown = (entry.flags for entry in reversed(self.entries) if not entry.flags & SILENT)
        last = next(shown, 0)
        if not last & RESULT:
            return 1 if last & (PROMPT | CALL) else 0
        return 2 + sum(1 for _ in takewhile(lambda flags: flags & RESULT, shown))

    def _repeats_summary(self, message: Message) -> bool:
        """A compression that only drops old tool output starts with the last summary again."""
        if message.keeps is None:
            return False
        earlier = self.notes.summary_checksum
        self.notes.summary_checksum = zlib.crc32(message.blocks[0].text.encode(errors="replace"))
        return earlier == self.notes.summary_checksum

    def _describe(self, record: Json) -> None:
        scan = self.scan
        self.note_folder(record.get("cwd"))
        self.note_branch(record.get("gitBranch"))
        scan.model = as_text(record.get("model")) or scan.model
        if record.get("subtype") == "custom_title":
            scan.title = as_text(payload_of(record).get("customTitle"))
        if scan.id:
            return
        scan.id = as_text(record.get("sessionId"))
        scan.parent = as_text(as_object(record.get("forkedFrom")).get("sessionId"))
        if record.get("isSidechain"):  # Its records bear the caller's session id.
            scan.caller, scan.id = scan.id, as_text(record.get("agentId"))

    @classmethod
    def usage(cls, records: Iterable[Json]) -> Iterator[Usage]:
        for record in records:
            counts = as_object(record.get("usageMetadata"))
            if counts:
                sent = tokens(counts, "promptTokenCount")
                cached = tokens(counts, "cachedContentTokenCount")
                # Only some APIs count the thoughts among the candidates. The total has them once.
                output = tokens(counts, "totalTokenCount") - sent
                yield Usage(
                    as_text(record.get("uuid")),
                    read_time(record.get("timestamp")),
                    as_text(record.get("model")),
                    max(0, sent - cached),
                    cached,
                    max(output, tokens(counts, "candidatesTokenCount")),
                )
