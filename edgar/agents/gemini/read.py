"""Reading Gemini CLI's chats: a change log, in which a repeated id replaces its message."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from edgar.agents.content import is_slash_command
from edgar.agents.gemini.decode import PARTS, decode, stored_messages, updates_in
from edgar.base.when import read_time
from edgar.transcript.flags import COMMAND, PROMPT, SILENT, TYPED, UNDO
from edgar.transcript.model import Json, Message, as_list, as_object, as_text
from edgar.transcript.reader import Reader, Spill, no_spill
from edgar.transcript.usage import Usage, tokens


class GeminiNotes(msgspec.Struct):
    #: The first entry of each stored message, by its id.
    ids: dict[str, int] = {}
    #: The entry that shows each call's result, by call id. A result can stand twice.
    answered: dict[str, int] = {}
    undone_prompts: set[int] = set()
    #: The entry of a slash command that the model may yet answer.
    command: int | None = None
    is_subagent: bool = False


def document_records(document: Json) -> list[object]:
    fields = ("sessionId", "projectHash", "startTime", "kind", "summary")
    return [{field: document.get(field) for field in fields}, *document["messages"]]


class GeminiReader(Reader[GeminiNotes]):
    notes_type = GeminiNotes

    @classmethod
    def recognises(cls, record: Json) -> bool:
        has_header = bool(record.get("projectHash") or record.get("startTime"))
        return has_header and bool(record.get("sessionId")) and "messages" not in record

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        return decode(record, companions)

    def feed(self, record: Json) -> None:
        if "$patch" in record:
            for update in updates_in(record):
                self._feed_update(as_text(update["id"]))
            self._remove(as_list(as_object(record["$patch"]).get("removeIds")))
        elif "$rewindTo" in record:
            self._rewind_to(self.notes.ids.get(as_text(record["$rewindTo"])))
        elif "sessionId" in record and "type" not in record:
            self._feed_header(record)
        elif "$set" in record or ("id" in record and "type" in record):
            self._feed_messages(record)
        else:
            self.note_unknown(record.get("type"))

    def _feed_header(self, header: Json) -> None:
        scan = self.scan
        scan.head_end = scan.head_end or self.offset + self.length
        scan.id, scan.title = as_text(header["sessionId"]), as_text(header.get("summary"))
        scan.started = read_time(header.get("startTime"))
        scan.scripted = self.notes.is_subagent = header.get("kind") == "subagent"

    def _feed_messages(self, record: Json) -> None:
        scan, notes, messages = self.scan, self.notes, decode(record, ())
        scan.title = as_text(as_object(record.get("$set")).get("summary")) or scan.title
        for position, stored in enumerate(stored_messages(record)):
            message_id = as_text(stored.get("id"))
            is_new = message_id not in notes.ids
            if is_new:
                notes.ids[message_id] = len(self.entries)
                for _ in range(PARTS):
                    self.add(SILENT)
            elif "$set" in record:  # The list is the model's view, which can be reworded.
                continue
            for number in range(PARTS):
                entry, part = notes.ids[message_id] + number, position * PARTS + number
                scan.companions.pop(entry, None)
                self.entries[entry].offset, self.entries[entry].length = self.span
                self._show(entry, messages[part], part)
            if is_new:
                self._follow_command(notes.ids[message_id], stored, messages[position * PARTS])
            scan.model = as_text(stored.get("model")) or scan.model

    def _feed_update(self, message_id: str) -> None:
        first = self.notes.ids.get(message_id)
        if first is None:
            return
        for number in range(first, first + PARTS):
            before = self.reload(number)
            earlier = self.scan.companions.get(number, [])
            patches = [self.reread(span) for span in (*earlier, self.span)]
            entry = self.entries[number]
            message = self.decode(self.reread(entry.span), no_spill, patches)[entry.part]
            # Each resume patches every message, mostly into another form of the same text.
            if _content(message) != _content(before):
                self.scan.companions[number] = [*earlier, self.span]
                self._show(number, message, entry.part)

    def _show(self, number: int, message: Message, part: int) -> None:
        entry, answered = self.entries[number], self.notes.answered
        was_request = entry.flags & COMMAND and entry.flags & PROMPT
        self.replace(number, message, part, entry.span)
        shown_at = [
            answered.setdefault(b.call_id, number)
            for b in message.blocks
            if b.kind == "tool_result" and b.call_id
        ]
        if shown_at and number not in shown_at:
            entry.flags = SILENT
        elif was_request:
            self.promote_command(number)
        elif self.notes.is_subagent and entry.flags & TYPED:
            self.demote_to_task(number)

    def _follow_command(self, number: int, stored: Json, message: Message) -> None:
        notes = self.notes
        if stored.get("type") == "gemini" and notes.command is not None:
            self.promote_command(notes.command)
        is_command = any(b.kind == "command" and is_slash_command(b.text) for b in message.blocks)
        notes.command = number if is_command else None

    def _remove(self, ids: list[object]) -> None:
        """Only a removed tail is a rewind.

        Gemini also drops prompts that hold hook context, and compacted history, from what the
        model sees. Those were really said, so they stay.
        """
        firsts = {self.notes.ids.get(as_text(message_id)) for message_id in ids}
        removed = {first + n for first in firsts if first is not None for n in range(PARTS)}
        start = None
        for number in range(len(self.entries) - 1, -1, -1):
            if number in removed:
                start = number
            elif not self.entries[number].flags & SILENT:
                break
        self._rewind_to(start)

    def _rewind_to(self, start: int | None) -> None:
        if start is None:
            return
        prompts = {n for n in range(start, len(self.entries)) if self.entries[n].flags & PROMPT}
        self.add(SILENT | UNDO, len(prompts - self.notes.undone_prompts))
        self.notes.undone_prompts |= prompts

    @classmethod
    def usage(cls, records: Iterable[Json]) -> Iterator[Usage]:
        for stored in (stored for record in records for stored in stored_messages(record)):
            counts = as_object(stored.get("tokens"))
            if counts:
                cached = tokens(counts, "cached")
                yield Usage(
                    as_text(stored.get("id")),
                    read_time(stored.get("timestamp")),
                    as_text(stored.get("model")),
                    max(0, tokens(counts, "input", "tool") - cached),
                    cached,
                    tokens(counts, "output", "thoughts"),
                )


def _content(message: Message) -> list[tuple[str, str]]:
    return [(block.kind, block.text) for block in message.blocks]
