"""Where a transcript lies, and opening it as a stream of UTF-8 JSONL."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from edgar.base.errors import EdgarError
from edgar.base.text import wide_encoding

MAX_UNPACKED_BYTES = 2 * 2**30
_PIECE_BYTES = 2**20


class Source(NamedTuple):
    agent: str
    #: Names the file among its agent's. It is the session's id, unless that has several files.
    key: str
    #: The session's id.
    id: str
    path: str
    #: Changes when the content does. Starts with the time of that change, in nanoseconds.
    stamp: tuple[int, ...] = (0,)
    #: What the agent records outside the file.
    title: str = ""
    cwd: str = ""

    @property
    def modified(self) -> float:
        return self.stamp[0] / 1e9


def file_stamp(path: str) -> tuple[int, ...] | None:
    """None for anything but a regular file with content."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    if not status.st_size or not stat.S_ISREG(status.st_mode):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def open_stream(path: str) -> IO[bytes]:
    """Open a file, first unpacking it if it is compressed, UTF-16 or UTF-32."""
    file = open(path, "rb", buffering=0)  # noqa: SIM115  The caller closes it.
    start = file.read(4)
    file.seek(0)
    if start == b"\x28\xb5\x2f\xfd":
        with file:
            return _spool(_decompressed(file, path), path)
    if encoding := wide_encoding(start):
        with io.TextIOWrapper(file, encoding, "replace", newline="") as text:
            return _spool((p.encode() for p in iter(lambda: text.read(_PIECE_BYTES), "")), path)
    return file


def is_plain_file(stream: IO[bytes]) -> bool:
    """Whether the stream is the file itself, and not something made from it."""
    return isinstance(stream, io.FileIO)


def _decompressed(file: IO[bytes], path: str) -> Iterator[bytes]:
    import zstandard

    from edgar.transcript.jsonl import MAX_LINE_BYTES

    reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
    line_bytes, last = 0, b""
    try:
        while piece := reader.read1(_PIECE_BYTES):
            line_bytes = 0 if b"\n" in piece else line_bytes + len(piece)
            if line_bytes > MAX_LINE_BYTES:
                raise EdgarError(
                    f"{path} unpacks to a line over the limit of {MAX_LINE_BYTES >> 20} MiB. "
                    "Unpack it with zstd to read the other lines."
                )
            yield (last := piece)
    except zstandard.ZstdError as error:
        if not last:
            raise EdgarError(f"{path} cannot be unpacked ({error}). Get another copy.") from None
        yield b"\0\n"  # What came before is good. This line stands for the damage.
    else:
        yield b"" if last.endswith(b"\n") else b"\n"  # Nothing will complete a line cut short.


def _spool(pieces: Iterable[bytes], path: str) -> IO[bytes]:
    import tempfile

    spool = tempfile.SpooledTemporaryFile(8 * _PIECE_BYTES)  # noqa: SIM115  The caller closes it.
    try:
        for piece in pieces:
            spool.write(piece)
            if spool.tell() > MAX_UNPACKED_BYTES:
                raise EdgarError(
                    f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES >> 30} GiB. "
                    "Unpack it yourself to read it."
                )
    except BaseException:
        spool.close()
        raise
    spool.seek(0)
    return spool
