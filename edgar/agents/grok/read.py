"""Reading Grok Build's updates. A rewind starts a branch at an earlier prompt."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from edgar.agents.finding import read_settings, text_in
from edgar.agents.grok.decode import (
    INPUT,
    REPLY,
    THOUGHT,
    decode,
    escaped_command,
    meta_of,
    time_of,
    update_in,
)
from edgar.agents.grok.layout import SUMMARY, is_subagent, own_folder
from edgar.agents.grok.usage import usage_in
from edgar.base.files import file_inside
from edgar.transcript.file import path_parts
from edgar.transcript.flags import COMMAND, CUT_SHORT, HIT_LIMIT, PROMPT, SILENT, TYPED
from edgar.transcript.model import Block, Json, Message, as_object, as_text
from edgar.transcript.reader import Spill, required, required_count
from edgar.transcript.repeats import LogReader, TrailNotes
from edgar.transcript.scan import Span
from edgar.transcript.source import Source
from edgar.transcript.usage import Usage

_STOPS = {"cancelled": CUT_SHORT, "max_tokens": HIT_LIMIT, "max_turn_requests": HIT_LIMIT}
_NO_SUMMARY = "[The conversation was compacted here. Its summary is not at hand.]"


class GrokNotes(TrailNotes):
    #: The entry of each live prompt, by Grok's number for it. A rewind frees the numbers again.
    prompts: dict[int, int] = msgspec.field(default_factory=dict)
    #: What the last entry is a run of: the kind of its updates, with a prompt's number.
    run: str = ""
    #: The entry of the last shell escape, and the id of the call that runs it.
    escape: int | None = None
    escape_call: str = ""
    is_subagent: bool = False


class GrokReader(LogReader[GrokNotes]):
    notes_type = GrokNotes
    branching = "any"

    #: The updates in this pass that continue the last entry.
    _continuing: list[Span]

    @classmethod
    def recognises(cls, record: Json) -> bool:
        update = as_object(as_object(record.get("params")).get("update"))
        return "sessionUpdate" in update and "timestamp" in record

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        message = decode(record, spill, companions)
        if message.keeps is not None and not message.blocks:
            message = Message("system", [Block("context", _NO_SUMMARY)], message.time)
        return [message]

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        folder = own_folder(source)
        *_, session, kind, name = ["", "", *path_parts(recorded)]
        if folder is None or kind not in ("terminal", "compaction_checkpoints"):
            return None
        # A fork's commands left their output with its parent.
        return file_inside(folder, Path(kind, name)) or file_inside(
            folder.parent, Path(session, kind, name)
        )

    @classmethod
    def usage_of(cls, source: Source, records: Iterable[Json]) -> Iterator[Usage]:
        return usage_in(records, own_folder(source))

    def read(self, stop: int | None = None, before: int | None = None) -> None:
        self._continuing = []
        self._read_summary()
        super().read(stop, before)
        self._join()
        self.scan.leaf = len(self.entries) - 1

    def _read_summary(self) -> None:
        folder = own_folder(self.source)
        about = read_settings(folder / SUMMARY) if folder else {}
        self.notes.is_subagent = is_subagent(about) or bool(self.source.caller)
        self.scan.scripted = self.notes.is_subagent or about.get("session_kind") == "headless"
        self.scan.start_commit = self.scan.start_commit or text_in(about, "head_commit")
        self.note_branch(about.get("head_branch"))

    def feed(self, record: Json) -> None:
        if "params" not in record:
            self.note_unknown(record.get("type"))
            return
        update = update_in(record)
        kind = required(update, "sessionUpdate", str)
        if self.is_repeat(time_of(record)):
            return
        if kind in (INPUT, REPLY, THOUGHT):
            self._feed_chunk(record, update, kind)
        elif kind in ("tool_call", "tool_call_update"):
            self._end_run()
            self._feed_tool(record, update)
        elif kind == "turn_completed":
            self._end_run()
            self.add_messages(record)
            self.note_stop(_STOPS.get(as_text(update.get("stop_reason")), 0))
        elif kind == "rewind_marker":
            self._end_run()
            self._rewind_to(required_count(update, "target_prompt_index"))
        elif kind == "compaction_checkpoint":
            self._end_run()
            self._feed_compaction(record, as_text(update.get("checkpoint_file")))
        elif "content" in update:  # The many other kinds only report on the client's state.
            self.note_unknown(kind)

    def _feed_chunk(self, record: Json, update: Json, kind: str) -> None:
        notes, meta = self.notes, meta_of(update)
        required(update, "content", dict)
        index = meta.get("promptIndex")
        run = f"{kind} {index}"
        if run == notes.run:
            self._continuing.append(self.span)
            return
        self._end_run()
        number = self.add_message(self.decode(record, self.scan.spills.append)[0])
        self._mark_task(number)
        if kind != INPUT or type(index) is int:
            notes.run = run
        if kind == INPUT:
            self.scan.model = as_text(meta.get("modelId")) or self.scan.model
            notes.escape = number if escaped_command(update) else None
            if type(index) is int:
                notes.prompts[index] = number

    def _end_run(self) -> None:
        self._join()
        self.notes.run = ""

    def _join(self) -> None:
        """It waits for the end of the run, so that each update is read only twice."""
        if self._continuing:
            self.complete(len(self.entries) - 1, self._continuing)
            self._mark_task(len(self.entries) - 1)
            self._continuing = []

    def _mark_task(self, number: int) -> None:
        if self.notes.is_subagent and self.entries[number].flags & (PROMPT | TYPED | COMMAND):
            self.demote_to_task(number)

    def _feed_tool(self, record: Json, update: Json) -> None:
        notes, call_id = self.notes, as_text(update.get("toolCallId"))
        if update["sessionUpdate"] == "tool_call":
            if meta_of(update).get("bash_mode") and notes.escape is not None:
                notes.escape_call = call_id
            else:
                self.add_messages(record)
        elif update.get("status") not in ("completed", "failed"):
            return
        elif call_id == notes.escape_call and notes.escape is not None:
            self.complete(notes.escape, [self.span])
        else:
            self.add_messages(record)

    def _feed_compaction(self, record: Json, recorded: str) -> None:
        """Without its summary it is only a note, so that a continuation gets the whole history."""
        self.scan.spills.append(recorded)
        path = self.spill_file(self.source, recorded)
        self.add_message(self.decode(record, lambda _: path.read_bytes() if path else None)[0])

    def _rewind_to(self, index: int) -> None:
        prompts = self.notes.prompts
        dropped = [prompts.pop(number) for number in list(prompts) if number >= index]
        if dropped:
            self.entries[self.add(SILENT)].parent = self.entries[min(dropped)].parent
