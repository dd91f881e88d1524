"""Reading Goose's old files, and the lines that `records` makes of its database."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from edgar.agents.goose.decode import decode_message
from edgar.base.when import read_time
from edgar.transcript.flags import COMMAND, REPLY, SILENT
from edgar.transcript.model import Json, Message, as_list, as_object, as_text
from edgar.transcript.reader import Reader, Spill
from edgar.transcript.usage import Usage, tokens


class GooseNotes(msgspec.Struct):
    is_subagent: bool = False


class GooseReader(Reader[GooseNotes]):
    notes_type = GooseNotes
    changing_last_lines = 1
    time_field = "created"

    @classmethod
    def recognises(cls, record: Json) -> bool:
        return record.get("type") == "goose" or _is_old_header(record)

    def feed(self, record: Json) -> None:
        scan = self.scan
        if record.get("type") == "state":
            title = as_text(record.get("name") or record.get("description"))
            scan.title = "" if title in ("CLI Session", "New Chat", "New session") else title
            scan.model = _model_of(record)
        elif self.recognises(record):
            self._feed_header(record)
        else:
            self._feed_message(record)

    def _feed_header(self, header: Json) -> None:
        scan, kind = self.scan, header.get("session_type")
        self.end_head()
        scan.id, scan.cwd = as_text(header.get("id")), as_text(header.get("working_dir"))
        scan.title = as_text(header.get("description"))
        self.notes.is_subagent = kind == "sub_agent"
        if self.notes.is_subagent:
            scan.caller = as_text(header.get("parent"))
        else:
            scan.parent = as_text(header.get("parent"))
        # Older versions did not note whose subagent a session was.
        scan.helper = kind == "hidden" or (self.notes.is_subagent and not scan.caller)
        scan.scripted = kind in ("scheduled", "hidden") or bool(header.get("schedule_id"))

    def _feed_message(self, record: Json) -> None:
        first = len(self.entries)
        messages = self.add_messages(record)
        if not messages:
            return
        if messages[-1].opens_turn and self.notes.is_subagent:
            self.demote_to_task(len(self.entries) - 1)
        elif messages[0].opens_turn and not first:  # A copy keeps the times.
            self.scan.origin = f"{record.get('created')} {zlib.crc32(messages[0].said.encode())}"
        elif (
            first and self.entries[first - 1].flags & COMMAND and self.entries[first].flags & REPLY
        ):
            self.entries[first].flags = SILENT  # Goose itself says that the command is done.

    @classmethod
    def usage(cls, records: Iterable[Json]) -> Iterator[Usage]:
        """A session that is older than the ledger has only totals."""
        family, time, totals = "", 0.0, {}
        for record in records:
            family = family or as_text(record.get("created"))
            time = read_time(record.get("created")) or time
            if record.get("type") == "state" or _is_old_header(record):
                totals = record
        model, provider = _model_of(totals), as_text(totals.get("provider_name"))
        ledger = [as_object(row) for row in as_list(totals.get("ledger"))]
        for row in ledger:
            key = f"{row.get('session_id')} {row.get('id')} {row.get('created_timestamp')}"
            usage = _usage(key, read_time(row.get("created_timestamp")), row)
            yield usage._replace(
                model=as_text(row.get("model")) or model,
                provider=provider,
                is_sum=row.get("cost_source") == "carried_forward",
            )
        if not ledger:
            counts = {
                name.removeprefix("accumulated_"): n
                for name, n in totals.items()
                if name.startswith("accumulated_")
            }
            usage = _usage(f"{family} {time} {sorted(map(str, counts.values()))}", time, counts)
            if usage.input or usage.output:
                yield usage._replace(model=model, provider=provider, is_sum=True)

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        return decode_message(record)


def _is_old_header(record: Json) -> bool:
    has_fields = "description" in record and ("working_dir" in record or "message_count" in record)
    return has_fields and not record.keys() & {"type", "role", "conversation"}


def _model_of(state: Json) -> str:
    return as_text(as_object(state.get("model_config")).get("model_name"))


def _usage(key: str, time: float, counts: Json) -> Usage:
    """Goose counts the cache as part of the input."""
    cached = tokens(counts, "cache_read_tokens")
    fresh = max(0, tokens(counts, "input_tokens") - cached)
    output, written = tokens(counts, "output_tokens"), tokens(counts, "cache_write_tokens")
    return Usage(key, time, "", fresh, cached, output, written=written)
