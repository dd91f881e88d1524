"""One scanned file, whose messages are loaded when they are asked for."""

from __future__ import annotations

import os
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from edgar.base.files import file_inside
from edgar.transcript.jsonl import read_record
from edgar.transcript.model import Block, Message
from edgar.transcript.reader import SHAPE_ERRORS, Reader
from edgar.transcript.scan import DEMOTED, FLAGS, PROMPT, Scan
from edgar.transcript.source import Source, file_stamp, is_plain_file

MAX_SPILL_BYTES = 24 * 2**20
_CHECKED_BYTES = 2**14


class TranscriptFile:
    def __init__(
        self,
        source: Source,
        reader: type[Reader],
        scan: Scan | None = None,
        *,
        kept_spills: Path | None = None,
        trusted: bool = True,
    ) -> None:
        """A file that is not `trusted` is a stranger's: no side file is opened for it."""
        self.source = source
        self.reader = reader
        self.scan = scan or Scan()
        #: Text and time by entry number, of what was said in the part that was last read.
        self.said: dict[int, tuple[str, float]] = {}
        self._kept_spills = kept_spills
        self._trusted = trusted
        self._unpacked: IO[bytes] | None = None
        self._lock = threading.RLock()

    @contextmanager
    def stream(self) -> Iterator[IO[bytes]]:
        """Plain files are opened anew each time, since a chain can have thousands."""
        with self._lock:
            stream = self._unpacked or self.reader.open(self.source)
            if is_plain_file(stream):
                with stream:
                    yield stream
            else:
                self._unpacked = stream
                yield stream

    def __del__(self) -> None:
        if self._unpacked:
            self._unpacked.close()

    def read(self, stop: int | None = None, stop_ordinal: int | None = None) -> bool:
        """Bring the scan up to date. Returns whether the earlier scan still held."""
        before, stamp = self.scan.stamp, list(file_stamp(self.source.path) or (0, 0, 0))
        # A file that changed without growing, or is another file now, was not appended to.
        grown = stamp == before or (stamp[2:] == before[2:] and stamp[1] > before[1])
        with self.stream() as stream:
            held = grown and _checksum(stream, self.scan.offset) == self.scan.checksum
            if not held:
                self.scan = Scan()
            self.scan.stamp = stamp
            reader = self.reader(self.source, self.scan, stream)
            reader.read(stop, stop_ordinal)
            self.scan.checksum = _checksum(stream, self.scan.offset)
        self.said = reader.said
        return held

    def digest(self, size: int) -> str:
        """The SHA-256 of the first `size` bytes."""
        import hashlib

        digest = hashlib.sha256()
        with self.stream() as stream:
            stream.seek(0)
            while size > 0 and (piece := stream.read(min(size, 2**20))):
                digest.update(piece)
                size -= len(piece)
        return digest.hexdigest()

    def message(self, number: int) -> Message:
        offset, length, part, flags, _ = self.scan.entries[number]
        companion = self.scan.companions.get(str(number))
        try:
            with self.stream() as stream:
                record = read_record(stream, offset, length)
                second = read_record(stream, *companion) if companion else None
            message = self.reader.messages(record, self._spill, second)[part]
        except (OSError, *SHAPE_ERRORS):
            return Message("system", [Block("context", "[This record can no longer be read.]")])
        if flags & DEMOTED:
            for block in message.blocks:
                block.kind = "image" if block.kind == "image" else "context"
        message.opens_turn = bool(flags & PROMPT)
        return message

    def flags(self, number: int) -> int:
        return self.scan.entries[number][FLAGS]

    def spill_file(self, recorded: str) -> Path | None:
        if not self._trusted:
            return None
        kept = self._kept_spills and file_inside(self._kept_spills, spill_name(recorded))
        return self.reader.spill_file(self.source, recorded) or kept

    def _spill(self, recorded: str) -> bytes | None:
        path = self.spill_file(recorded)
        if path is None:
            return None
        try:
            with path.open("rb") as file:
                data = file.read(MAX_SPILL_BYTES)
                rest = os.fstat(file.fileno()).st_size - len(data)
        except OSError:
            return None
        return data + f"\n[{rest:,} more bytes are in {path}]".encode() if rest > 0 else data


def path_parts(recorded: str) -> list[str]:
    """Split a path that may have been recorded on another system."""
    return recorded.replace("\\", "/").split("/")


def spill_name(recorded: str) -> str:
    return path_parts(recorded)[-1]


def _checksum(stream: IO[bytes], end: int) -> int:
    """Cover both ends of what was read: an edit anywhere that changes a length moves the tail."""
    stream.seek(0)
    head = zlib.crc32(stream.read(min(end, _CHECKED_BYTES)))
    stream.seek(max(0, end - _CHECKED_BYTES))
    return zlib.crc32(stream.read(min(end, _CHECKED_BYTES)), head)
