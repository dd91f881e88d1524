"""One form of records, and its reader, for stores that have to be put in order as a whole.

A converter gives the `Step`s of a session. They become a head, a line for each step, and a last
line with what can still change. Kept files are in this form, so its fields stay as they are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

import msgspec

from edgar.base.when import read_time
from edgar.transcript.flags import CUT_SHORT, SILENT
from edgar.transcript.jsonl import Records
from edgar.transcript.model import KINDS, Block, Json, Message, as_object, as_text, tool_call
from edgar.transcript.reader import DamagedRecord, Reader, Spill, required
from edgar.transcript.stream import open_stream
from edgar.transcript.usage import Usage, tokens

_BLOCK_FIELDS = (
    *("call_id", "failed", "exit_code", "answer", "patch"),
    *("media_type", "data", "in_conversation"),
)
_RECORDS_TRIED = 200


class Head(NamedTuple):
    """What a store says about a session as a whole."""

    id: str
    cwd: str = ""
    caller: str = ""
    title: str = ""
    model: str = ""
    started: float = 0.0
    updated: float = 0.0
    #: A model wrote its prompts, even if its caller is not known.
    is_subagent: bool = False


class Tokens(NamedTuple):
    #: See `Usage`.
    key: str
    input: int
    cached: int
    output: int


class Step(NamedTuple):
    message: Message
    #: Where it stands in the store's own order. A `Rewind` refers to this.
    position: int = 0
    model: str = ""
    tokens: Tokens | None = None
    #: The turn was stopped after it.
    cut_short: bool = False


class Rewind(NamedTuple):
    """The steps from this position on were taken back."""

    position: int


#: None stands for something that cannot be read.
Event = Step | Rewind | None


def session_records(agent: str, head: Head, events: Iterable[Event]) -> Iterator[Json]:
    time = head.started
    about = {"id": head.id, "cwd": head.cwd, "caller": head.caller, "subagent": head.is_subagent}
    yield {"type": agent, **about, "timestamp": time}
    live: dict[int, int] = {}  # The position of each live step, by its number.
    count = 0
    for event in events:
        if event is None:
            yield {"type": "damaged"}
            continue
        if isinstance(event, Rewind):
            live = {number: at for number, at in live.items() if at < event.position}
            yield {"type": "rewind", "to": max(live, default=-1)}
        else:
            live[count] = event.position
            # Blame needs a time for each edit, and the last one known is the closest.
            time = event.message.time or time
            yield _step_record(event, time)
        count += 1
    updated = max(time, head.updated)
    yield {"type": "state", "title": head.title, "model": head.model, "timestamp": updated}


def _step_record(step: Step, time: float) -> Json:
    message = step.message
    optional = {
        "opens_turn": message.opens_turn,
        "model": step.model,
        "tokens": step.tokens and step.tokens._asdict(),
        "cut_short": step.cut_short,
    }
    return {
        "type": "step",
        "timestamp": time,
        "role": message.role,
        "blocks": [_block_record(block) for block in message.blocks],
        **({} if message.keeps is None else {"keeps": message.keeps}),
        **{name: value for name, value in optional.items() if value},
    }


def _block_record(block: Block) -> Json:
    if block.kind == "tool_call":
        return {"kind": block.kind, "id": block.call_id, "name": block.name, "of": block.arguments}
    fields = {name: value for name, value in vars(block).items() if name in _BLOCK_FIELDS}
    return {"kind": block.kind, "text": block.text, **fields}


def read_lines(path: Path, is_own: Callable[[Json], bool]) -> list[Json | None]:
    """The records of a file, with None for each damaged line. None at all if it is another's."""
    found: list[Json | None] = []
    with open_stream(str(path)) as stream:
        records, is_known = Records(stream), False
        for _, _, record in records:
            is_known = is_known or is_own(record)
            if not is_known and len(found) >= _RECORDS_TRIED:
                break
            found.append(record)
    return [*found, *[None] * len(records.damaged)] if is_known else []


def unreadable() -> Iterator[Json]:
    """The records of a file that is not in the format at all."""
    yield {"type": "damaged"}


class StepNotes(msgspec.Struct):
    is_subagent: bool = False


class StepReader(Reader[StepNotes]):
    #: The name that the converter gives to `session_records`.
    agent: ClassVar[str]
    notes_type = StepNotes
    branching = "any"
    changing_last_lines = 1

    @classmethod
    def recognises(cls, record: Json) -> bool:
        return record.get("type") == cls.agent and "caller" in record

    def feed(self, record: Json) -> None:
        kind, scan = record.get("type"), self.scan
        if kind == self.agent:
            self.end_head()
            scan.id, scan.cwd = as_text(record.get("id")), as_text(record.get("cwd"))
            scan.caller = as_text(record.get("caller"))
            signs = scan.caller, self.source.caller, record.get("subagent")
            self.notes.is_subagent = any(signs)
        elif kind == "step":
            self._feed_step(record)
        elif kind == "rewind":
            parent = max(-1, min(required(record, "to", int), len(self.entries) - 1))
            self.entries[self.add(SILENT)].parent = parent
        elif kind == "state":
            scan.title = as_text(record.get("title"))
            scan.model = scan.model or as_text(record.get("model"))
        else:
            raise DamagedRecord
        scan.leaf = len(self.entries) - 1

    def _feed_step(self, record: Json) -> None:
        message = _message(record)
        number = self.add_message(message)
        self.scan.model = as_text(record.get("model")) or self.scan.model
        if message.opens_turn and self.notes.is_subagent:
            self.demote_to_task(number)
        if record.get("cut_short"):
            self.note_stop(CUT_SHORT)

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        return [_message(record)]

    @classmethod
    def usage(cls, records: Iterable[Json]) -> Iterator[Usage]:
        for record in records:
            if counts := as_object(record.get("tokens")):
                time, model = read_time(record.get("timestamp")), as_text(record.get("model"))
                sent, cached, output = (tokens(counts, n) for n in ("input", "cached", "output"))
                yield Usage(as_text(counts.get("key")), time, model, sent, cached, output)


def _message(record: Json) -> Message:
    blocks = [_block(as_object(block)) for block in required(record, "blocks", list)]
    message = Message(required(record, "role", str), blocks, read_time(record.get("timestamp")))
    message.opens_turn = record.get("opens_turn") is True
    message.keeps = required(record, "keeps", int) if "keeps" in record else None
    return message


def _block(fields: Json) -> Block:
    if fields.get("kind") not in KINDS:
        raise DamagedRecord
    if fields["kind"] == "tool_call":
        return tool_call(fields.get("id"), fields.get("name"), fields.get("of"))
    block = Block(fields["kind"], required(fields, "text", str))
    vars(block).update((name, fields[name]) for name in _BLOCK_FIELDS if name in fields)
    return block
