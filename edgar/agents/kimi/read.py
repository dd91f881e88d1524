"""Reading Kimi Code's log. Its `context.` records are the conversation, and the rest repeats it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from edgar.agents.kimi.decode import decode, origin_of
from edgar.base.files import file_inside
from edgar.base.when import read_time
from edgar.transcript.flags import CUT_SHORT, HIT_LIMIT, RESET, SILENT, TYPED, UNDO
from edgar.transcript.model import Json, Message, as_object, as_text
from edgar.transcript.reader import Spill, required, required_count
from edgar.transcript.repeats import LogReader, TrailNotes
from edgar.transcript.source import Source
from edgar.transcript.usage import Usage, tokens

_MESSAGE_EVENTS = ("content.part", "tool.call", "tool.result")


class KimiNotes(TrailNotes):
    #: The entry of a shell escape that has no output yet.
    escape: int | None = None


class KimiReader(LogReader[KimiNotes]):
    notes_type = KimiNotes
    time_field = "time"

    @classmethod
    def recognises(cls, record: Json) -> bool:
        return record.get("type") == "context.append_message" and "message" in record

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        return [decode(record, spill, companions)]

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        """See `side_file_name`."""
        folder, _, name = recorded.partition(".")
        if folder not in ("tasks", "tool-results", "blobs"):
            return None
        inside = Path(name, "output.log") if folder == "tasks" else name
        return file_inside(Path(source.path).parent / folder, inside)

    def feed(self, record: Json) -> None:
        kind = as_text(record.get("type"))
        if kind.startswith("context.") and self.is_repeat(read_time(record.get("time"))):
            return
        if kind == "context.append_loop_event":
            self._feed_loop_event(record, required(record, "event", dict))
        elif kind == "context.append_message":
            self._feed_message(record)
        elif kind == "context.apply_compaction":
            self.add_messages(record)
        elif kind == "context.undo":
            self.add(SILENT | UNDO, required_count(record, "count"))
        elif kind == "context.clear":
            self.add(SILENT | RESET)
        elif kind == "turn.ended":
            if not self.add_messages(record) and record.get("reason") in ("cancelled", "failed"):
                self.note_stop(CUT_SHORT)
        elif kind == "llm.request":
            self.scan.model = as_text(record.get("model")) or self.scan.model
        elif kind == "profile.bind":
            self.note_folder(as_object(record.get("environmentDisclosure")).get("cwd"))
        elif kind == "config.update":
            self.note_folder(record.get("cwd"))
        elif kind == "metadata":
            self.scan.head_end = self.scan.head_end or self.offset + self.length
            self.scan.scripted = bool(self.source.caller)
        elif not kind or (kind.startswith("context.") and kind != "context.undone"):
            self.note_unknown(kind)

    def _feed_loop_event(self, record: Json, event: Json) -> None:
        kind = event.get("type")
        if kind in _MESSAGE_EVENTS:
            self.add_messages(record)
        elif kind == "step.end" and event.get("finishReason") == "max_tokens":
            self.note_stop(HIT_LIMIT)
        elif kind not in ("step.begin", "step.end"):
            self.note_unknown(kind)

    def _feed_message(self, record: Json) -> None:
        notes, origin = self.notes, origin_of(record)
        is_escape = origin.get("kind") == "shell_command"
        if is_escape and origin.get("phase") == "output" and notes.escape is not None:
            self.complete(notes.escape, [self.span])
            notes.escape = None
        elif self.add_messages(record):
            number = len(self.entries) - 1
            if is_escape and origin.get("phase") == "input":
                notes.escape = number
            elif self.source.caller and self.entries[number].flags & TYPED:
                self.demote_to_task(number)

    @classmethod
    def usage(cls, records: Iterable[Json]) -> Iterator[Usage]:
        """A fork copies these records, and the time at which the log began."""
        began, model = None, ""
        for record in records:
            kind, time = record.get("type"), record.get("time")
            if kind == "metadata":
                began = record.get("created_at")
            elif kind == "llm.request":
                model = as_text(record.get("model"))
            elif kind == "usage.record":
                counts = as_object(record.get("usage"))
                yield Usage(
                    as_text(["kimi", began, record.get("agentId"), time, counts]),
                    read_time(time),
                    model or as_text(record.get("model")),  # The latter is the person's alias.
                    tokens(counts, "inputOther", "inputCacheCreation"),
                    tokens(counts, "inputCacheRead"),
                    tokens(counts, "output"),
                    written=tokens(counts, "inputCacheCreation"),
                )
