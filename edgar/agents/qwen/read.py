"""Reading Qwen Code's chats: a tree of records, whose last one is the live leaf."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from edgar.agents.qwen.decode import decode
from edgar.base.files import file_inside
from edgar.base.when import read_time
from edgar.transcript.file import path_parts
from edgar.transcript.flags import PROMPT
from edgar.transcript.model import Json, Message, as_object, as_text
from edgar.transcript.reader import Spill
from edgar.transcript.source import Source
from edgar.transcript.tree import UNKNOWN_PARENT, TreeNotes, TreeReader
from edgar.transcript.usage import Usage, tokens

_TYPES = ("user", "assistant", "tool_result", "system")


class QwenReader(TreeReader[TreeNotes]):
    notes_type = TreeNotes
    branching = "any"

    @classmethod
    def recognises(cls, record: Json) -> bool:
        is_its_shape = "parts" in as_object(record.get("message")) or "systemPayload" in record
        return is_its_shape and record.get("type") in _TYPES and "uuid" in record

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        return decode(record, spill)

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        parts = path_parts(recorded)
        tail = parts[-3:] if parts[-2:-1] == ["tool-results"] else parts[-2:]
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
        added = self.add_messages(record) if kind in _TYPES else []
        self.link(first, record_id, record.get("parentUuid", UNKNOWN_PARENT))
        if added and self.scan.caller and self.entries[first].flags & PROMPT:
            self.demote_to_task(first)

    def _describe(self, record: Json) -> None:
        scan = self.scan
        self.note_folder(record.get("cwd"))
        self.note_branch(record.get("gitBranch"))
        scan.model = as_text(record.get("model")) or scan.model
        if record.get("subtype") == "custom_title":
            scan.title = as_text(as_object(record.get("systemPayload")).get("customTitle"))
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
