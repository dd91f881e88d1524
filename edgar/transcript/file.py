"""One scanned transcript, whose messages are loaded when they are asked for."""

from __future__ import annotations

import os
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from edgar.base import log
from edgar.base.files import file_inside
from edgar.transcript.flags import COMMAND, DEMOTED, PERSON_ONLY, PROMPT, SAID
from edgar.transcript.jsonl import read_record
from edgar.transcript.model import Block, Message
from edgar.transcript.reader import Reader, Said
from edgar.transcript.scan import Scan, Span
from edgar.transcript.source import Revision, Source, file_revision
from edgar.transcript.stream import is_plain_file, pieces

MAX_SPILL_BYTES = 24 * 2**20
_CHECKED_BYTES = 2**14


class TranscriptFile:
    def __init__(
        self,
        source: Source,
        reader: type[Reader[Any]],
        scan: Scan | None = None,
        *,
        kept_spills: Path | None = None,
        trusted: bool = True,
    ) -> None:
        """A file that is not `trusted` is a stranger's: no side file is opened for it."""
        self.source = source
        self.reader = reader
        self.scan = scan or Scan()
        #: What was said in the part that was last read, by entry number.
        self.said: dict[int, Said] = {}
        self._kept_spills = kept_spills
        self._trusted = trusted
        self._snapshot: IO[bytes] | None = None
        self._lock = threading.RLock()

    @contextmanager
    def stream(self) -> Iterator[IO[bytes]]:
        """A plain file is opened anew each time, because a chain of forks can have thousands."""
        with self._lock:
            stream = self._snapshot or self.source.open()
            if is_plain_file(stream):
                with stream:
                    yield stream
            else:
                self._snapshot = stream
                yield stream

    def __del__(self) -> None:
        if self._snapshot:
            self._snapshot.close()

    def read(self, stop: int | None = None, before: int | None = None) -> bool:
        """Bring the scan up to date. Returns whether the earlier scan still held."""
        revision = file_revision(self.source.path) if self.source.storage.appends else None
        with self.stream() as stream:
            held = _only_grew(self.scan.revision, revision)
            held = held and _checksum(stream, self.scan.offset) == self.scan.checksum
            if not held:
                self.scan = Scan()
            elif revision and revision.size == self.scan.offset and is_plain_file(stream):
                return True  # Nothing is new, so the reader's notes need no decoding.
            self.scan.revision = revision
            reader = self.reader(self.source, self.scan, stream)
            reader.read(stop, before)
            self.scan.checksum = _checksum(stream, self.scan.offset)
        self.said = reader.said
        return held

    def sha256(self, size: int) -> str:
        """The hash of the first `size` bytes."""
        import hashlib

        digest = hashlib.sha256()
        with self.stream() as stream:
            for piece in pieces(stream, size):
                digest.update(piece)
        return digest.hexdigest()

    def message(self, number: int) -> Message:
        """An entry's message, with what the records around it showed it to be."""
        message, flags = self.recorded_message(number), self.scan.entries[number].flags
        message.opens_turn = bool(flags & PROMPT)
        message.person_only = bool(flags & PERSON_ONLY)
        if flags & DEMOTED:
            message.blocks = [_as_context(block, bool(flags & SAID)) for block in message.blocks]
        elif flags & COMMAND and flags & SAID and not message.said:
            for block in message.blocks:
                block.in_conversation = block.kind == "command"
        return message

    def recorded_message(self, number: int) -> Message:
        """An entry's message, as its own records have it."""
        entry = self.scan.entries[number]
        return self.message_at(entry.span, entry.part, self.scan.companions.get(number, ()))

    def message_at(self, span: Span, part: int = 0, companions: Sequence[Span] = ()) -> Message:
        try:
            with self.stream() as stream:
                record, *others = [read_record(stream, *s) for s in (span, *companions)]
            message = self.reader.decode(record, self._spill, others)[part]
        except Exception as error:  # The file has changed since, or its reader has a fault.
            log.fault(f"Byte {span.offset} of {self.source.path} cannot be loaded", error)
            return Message("system", [Block("context", "[edgar could not load this message.]")])
        message.blocks = message.blocks or [Block("context", "[This message is empty.]")]
        return message

    def spill_file(self, recorded: str) -> Path | None:
        if not self._trusted:
            return None
        kept = self._kept_spills and file_inside(self._kept_spills, file_name(recorded))
        return self.reader.spill_file(self.source, recorded) or kept

    def _spill(self, recorded: str) -> bytes | None:
        path = self.spill_file(recorded)
        if path is None:
            return None
        try:
            with path.open("rb") as file:
                data = file.read(MAX_SPILL_BYTES)
                rest = os.fstat(file.fileno()).st_size - len(data)
        except OSError as error:
            log.fault("A side file cannot be read", error)
            return None
        return data + f"\n[{rest:,} more bytes are in {path}]".encode() if rest > 0 else data


def path_parts(recorded: str) -> list[str]:
    """Split a path that may have been recorded on another system."""
    return recorded.replace("\\", "/").split("/")


def file_name(recorded: str) -> str:
    return path_parts(recorded)[-1]


def _as_context(block: Block, in_conversation: bool) -> Block:
    if block.kind == "image":
        return block
    context = Block("context", block.text if block.text.strip() else "(no output)")
    context.in_conversation = in_conversation and block.said == context.text
    return context


def _only_grew(before: Revision | None, now: Revision | None) -> bool:
    """A file that changed without growing, or that is another file now, was rewritten."""
    if before is None or now is None:
        return False
    return now == before or (now.detail == before.detail and now.size > before.size)


def _checksum(stream: IO[bytes], end: int) -> int:
    """Cover both ends of what was read: an edit anywhere that changes a length moves the tail."""
    stream.seek(0)
    head = zlib.crc32(stream.read(min(end, _CHECKED_BYTES)))
    stream.seek(max(0, end - _CHECKED_BYTES))
    return zlib.crc32(stream.read(min(end, _CHECKED_BYTES)), head)
