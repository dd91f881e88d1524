"""Reading Cline's sessions and editor tasks, as the lines that the converters make of them."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from edgar.agents.cline.decode import decode_message
from edgar.base.when import read_time
from edgar.transcript.flags import CUT_SHORT, SUMMARY
from edgar.transcript.model import Json, Message, as_object, as_text, summary
from edgar.transcript.reader import DamagedRecord, Reader, Spill, required
from edgar.transcript.scan import KeepsCount, KeepsFromEntry
from edgar.transcript.usage import Usage, tokens


class ClineNotes(msgspec.Struct):
    #: The first entry of each message, by its id.
    ids: dict[str, int] = {}


class ClineReader(Reader[ClineNotes]):
    notes_type = ClineNotes
    changing_last_lines = 1
    header_type = "cline"

    @classmethod
    def recognises(cls, record: Json) -> bool:
        return record.get("type") == cls.header_type

    def feed(self, record: Json) -> None:
        kind, scan = record.get("type"), self.scan
        if kind == self.header_type:
            self.end_head()
            scan.id, scan.cwd = as_text(record.get("id")), as_text(record.get("cwd"))
            scan.caller, scan.parent = as_text(record.get("caller")), as_text(record.get("parent"))
        elif kind == "message":
            self._feed_message(record)
        elif kind == "summary":
            first_kept = self.notes.ids.get(as_text(record.get("first_kept")))
            if self.add_messages(record) and first_kept is not None:
                scan.compactions[len(self.entries) - 1] = KeepsFromEntry(first_kept)
        elif kind == "cancelled":
            self.note_stop(CUT_SHORT)
        elif kind == "unknown":
            self.note_unknown(record.get("name"))
        elif kind == "state":
            self._feed_state(record)
        else:
            raise DamagedRecord

    def _feed_message(self, record: Json) -> None:
        scan, first = self.scan, len(self.entries)
        messages = self.add_messages(record)
        if record.get("id"):
            self.notes.ids[as_text(record["id"])] = first
        scan.model = as_text(record.get("model")) or scan.model
        if messages and not first and self.entries[0].flags & SUMMARY:
            scan.compactions[0] = KeepsCount(0)
        if not messages or not messages[-1].opens_turn:
            return
        if scan.caller and not record.get("from_person"):
            self.demote_to_task(len(self.entries) - 1)
        elif not first and record.get("timestamp"):
            scan.origin = f"{record['timestamp']} {zlib.crc32(messages[0].said.encode())}"

    def _feed_state(self, state: Json) -> None:
        self.scan.title = as_text(state.get("title"))
        self.scan.scripted = state.get("scripted") is True
        self.note_branch(state.get("branch"))

    @classmethod
    def usage(cls, records: Iterable[Json]) -> Iterator[Usage]:
        for record in records:
            counts = as_object(record.get("metrics"))
            cached, time = tokens(counts, "cacheReadTokens"), read_time(record.get("timestamp"))
            if counts:
                yield Usage(
                    f"{record.get('id')} {time}",
                    time,
                    as_text(record.get("model")),
                    max(0, tokens(counts, "inputTokens") - cached),
                    cached,
                    tokens(counts, "outputTokens"),
                    written=tokens(counts, "cacheWriteTokens"),
                    provider=as_text(record.get("provider")),
                    is_sum=record.get("is_sum") is True,
                )

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        time = read_time(record.get("timestamp"))
        if record.get("type") == "summary":
            return [summary(as_text(record.get("text")), time)]
        return decode_message(required(record, "role", str), record, time)
