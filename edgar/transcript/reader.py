"""What an adapter fills in to read its agent's records."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple

from edgar.base.when import read_time
from edgar.transcript.jsonl import Records, read_record
from edgar.transcript.model import Json, Message, as_text, nonempty
from edgar.transcript.scan import (
    ASIDE,
    CALL,
    DEMOTED,
    FLAGS,
    LENGTH,
    OFFSET,
    PARENT,
    REPLY,
    SAID,
    SILENT,
    Scan,
    flags_of,
)
from edgar.transcript.source import Source, open_stream
from edgar.transcript.tools import edited_paths

#: Returns the content of a side file, given its path as recorded, or None.
Spill = Callable[[str], bytes | None]
#: What a record of an unexpected shape raises. It is counted as damage.
SHAPE_ERRORS = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError)


class Usage(NamedTuple):
    """The tokens of one response. `key` is the same in every copy of it."""

    key: str
    time: float
    model: str
    fresh: int
    cached: int
    output: int


def tokens(counts: Json, *names: str) -> int:
    return sum(n for name in names if type(n := counts.get(name)) is int and 0 < n < 2**40)


def no_spill(_: str) -> None:
    return None


class Reader:
    """Subclasses write `feed`, which notes what a record is, and `decode`, which reads it."""

    #: Whether records name their parents. Otherwise they are a list.
    tree: ClassVar[bool] = False
    #: In a tree: whether only a prompt can start another branch. Else any sibling does.
    only_prompts_branch: ClassVar[bool] = False
    #: How many of the last lines change as a session grows. No fork is pinned to them.
    changing_last_lines: ClassVar[int] = 0
    time_field: ClassVar[str] = "timestamp"

    def __init__(self, source: Source, scan: Scan, stream: IO[bytes]) -> None:
        self.source = source
        self.scan = scan
        self.entries = scan.entries
        self.state = scan.state
        self._stream = stream
        #: The text and time of what was said in this pass, which saves the index a second read.
        self.said: dict[int, tuple[str, float]] = {}
        self.offset = self.length = 0

    @classmethod
    def open(cls, source: Source) -> IO[bytes]:
        return open_stream(source.path)

    @classmethod
    def recognises(cls, record: Json) -> bool:
        """Whether a file with this record near its start is of this format."""
        raise NotImplementedError

    @classmethod
    def decode(cls, record: Json, spill: Spill, companion: Json | None = None) -> list[Message]:
        raise NotImplementedError

    @classmethod
    def messages(cls, record: Json, spill: Spill, companion: Json | None = None) -> list[Message]:
        return nonempty(cls.decode(record, spill, companion))

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        """Find a side file where the agent keeps them. Never open `recorded` as it stands."""
        return None

    def feed(self, record: Json) -> None:
        raise NotImplementedError

    def usage(self, record: Json) -> Usage | None:
        """Called on each record in turn, on a reader of its own."""
        return None

    def read(self, stop: int | None = None, stop_ordinal: int | None = None) -> None:
        """Go on from where the scan ended."""
        scan, feed, time_field = self.scan, self.feed, self.time_field
        records = Records(self._stream, scan.offset, stop)
        latest: Any = None
        for offset, length, record in records:
            self.offset, self.length = offset, length
            try:
                if stop_ordinal and self.offset and record.get("ordinal", 0) >= stop_ordinal:
                    break
                feed(record)
            except SHAPE_ERRORS:
                records.damaged.append(self.offset)
            if time_field in record:
                latest = record[time_field]
                if not scan.started:
                    scan.started = read_time(latest)
        scan.updated = read_time(latest) or scan.updated
        scan.offset, scan.torn = records.offset, records.torn
        scan.oversized |= records.oversized
        scan.damaged += records.damaged

    def usages(self) -> Iterator[Usage]:
        for _, _, record in Records(self._stream):
            try:
                if usage := self.usage(record):
                    yield usage
            except SHAPE_ERRORS:
                continue

    def add(self, flags: int, part: int = 0) -> int:
        """Add an entry for the record being fed. In a tree, `link` gives it its parent."""
        number = len(self.entries)
        self.entries.append([self.offset, self.length, part, flags, number - 1])
        return number

    def add_message(self, message: Message, part: int = 0) -> int:
        number = self.add(flags_of(message), part)
        self.note(number, message)
        return number

    def add_reply(self, text: object, time: object) -> bool:
        """A short cut for a record that is one reply. Returns whether it is one."""
        if type(text) is not str or not text or text.isspace():
            return False
        self.said[self.add(REPLY)] = text, read_time(time)
        return True

    def add_messages(self, record: Json) -> list[Message]:
        messages = self.messages(record, self._note_spill)
        for part, message in enumerate(messages):
            self.add_message(message, part)
        return messages

    def replace(self, number: int, message: Message, part: int = 0) -> None:
        """Let the record being fed stand for an earlier one."""
        self.entries[number][:PARENT] = self.offset, self.length, part, flags_of(message)
        self.note(number, message)

    def note(self, number: int, message: Message) -> None:
        flags = self.entries[number][FLAGS]
        if flags & SAID:
            self.said[number] = message.said, message.time
        if flags & CALL:
            for block in message.blocks:
                self.note_edits(number, block.name, block.arguments)
        if message.keeps is not None:
            self.scan.compactions[str(number)] = {"count": message.keeps}

    def note_edits(self, number: int, tool: str, arguments: object) -> None:
        if paths := edited_paths(tool, arguments):
            self.scan.edits.setdefault(str(number), []).extend(paths)

    def note_branch(self, branch: object) -> None:
        if branch and isinstance(branch, str) and branch not in self.scan.branches[-50:]:
            self.scan.branches.append(branch)

    def note_unknown(self, kind: object) -> None:
        name = as_text(kind)[:60] or "(no type)"
        if name in self.scan.unknown or len(self.scan.unknown) < 50:
            self.scan.unknown[name] = self.scan.unknown.get(name, 0) + 1

    def demote(self, number: int, keep: int = 0) -> None:
        entry = self.entries[number]
        if not entry[FLAGS] & SILENT:
            entry[FLAGS] = entry[FLAGS] & keep | DEMOTED | ASIDE

    def end_head(self) -> None:
        self.scan.head_end = self.offset + self.length

    def reread(self, offset: int, length: int) -> Json:
        return read_record(self._stream, offset, length)

    def is_repeat(self, record_id: str, record: Json) -> bool:
        """Whether the record that already has this id says the same."""
        entry = self.entries[self.scan.ids[record_id]]
        earlier = self.reread(entry[OFFSET], entry[LENGTH])
        first, second = (
            [(b.kind, b.text) for m in self.messages(r, no_spill) for b in m.blocks]
            for r in (earlier, record)
        )
        return first == second

    def link(self, first: int, record_id: str, parent_id: object) -> None:
        """Hang the entries from `first` on under their parent. None is the root.

        A parent that is not known stands for a gap: the record before takes its place.
        """
        scan, entries = self.scan, self.entries
        if len(entries) == first:
            self.add(SILENT)
        if parent_id is None:
            entries[first][PARENT] = -1
        elif type(parent_id) is str:
            if (parent := scan.ids.get(parent_id)) is not None:
                entries[first][PARENT] = parent
            elif parent_id != record_id:
                self.state.setdefault("orphans", {})[parent_id] = first
        scan.ids[record_id] = scan.leaf = len(entries) - 1
        if "orphans" in self.state:
            orphan = self.state["orphans"].pop(record_id, None)
            if orphan is not None and entries[first][PARENT] < orphan:
                # Written after its child. The child's branch is still the newest.
                entries[orphan][PARENT], scan.leaf = scan.leaf, first - 1

    def _note_spill(self, recorded: str) -> None:
        self.scan.spills.append(recorded)
