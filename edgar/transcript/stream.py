"""Opening a file as a stream of UTF-8, also where it is compressed or was saved as UTF-16."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterable, Iterator
from typing import IO

from edgar.base.errors import EdgarError

MAX_UNPACKED_BYTES = 2 * 2**30
MAX_LINE_BYTES = 64 * 2**20
PIECE_BYTES = 2**20
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def open_stream(path: str) -> IO[bytes]:
    import json

    file = open(path, "rb", buffering=0)  # noqa: SIM115  The caller closes it.
    start = file.read(4)
    file.seek(0)
    if start == _ZSTD_MAGIC:
        with file:
            return _spool(_decompressed(file, path), path)
    encoding = json.detect_encoding(start)
    # A crash can leave a run of NUL bytes at the start, which is damage and no encoding.
    if encoding.startswith("utf-8") or not any(start):
        return file
    with io.TextIOWrapper(file, encoding, "replace", newline="") as text:
        return _spool(iter(lambda: text.read(PIECE_BYTES).encode(), b""), path)


def is_plain_file(stream: IO[bytes]) -> bool:
    """Whether the stream is the file itself, and not something made from it."""
    return isinstance(stream, io.FileIO)


def pieces(stream: IO[bytes], size: int = sys.maxsize) -> Iterator[bytes]:
    """Yield the first `size` bytes, or all of them, a little at a time."""
    stream.seek(0)
    while size > 0 and (piece := stream.read(min(size, PIECE_BYTES))):
        size -= len(piece)
        yield piece


def _decompressed(file: IO[bytes], path: str) -> Iterator[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    unpacked = zstd.ZstdFile(file)
    line_bytes, last = 0, b""
    try:
        while piece := unpacked.read1(PIECE_BYTES):
            line_bytes = 0 if b"\n" in piece else line_bytes + len(piece)
            if line_bytes > MAX_LINE_BYTES:
                raise EdgarError(
                    f"{path} unpacks to a line over the limit of {MAX_LINE_BYTES >> 20} MiB.",
                    "Unpack it with zstd to read the other lines.",
                )
            last = piece
            yield piece
    except (zstd.ZstdError, EOFError) as error:
        if not last:
            raise EdgarError(f"{path} cannot be unpacked ({error}).", "Get another copy.") from None
        yield b"\0\n"  # What came before is good. This line stands for the damage.
        return
    if not last.endswith(b"\n"):
        yield b"\n"  # An archive does not grow, so a last line that is cut short is damage.


def _spool(data: Iterable[bytes], path: str) -> IO[bytes]:
    import tempfile

    spool = tempfile.SpooledTemporaryFile(8 * PIECE_BYTES)  # noqa: SIM115  The caller closes it.
    try:
        for piece in data:
            spool.write(piece)
            if spool.tell() > MAX_UNPACKED_BYTES:
                raise EdgarError(
                    f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES >> 30} GiB.",
                    "Unpack it yourself to read it.",
                )
    except BaseException:
        spool.close()
        raise
    spool.seek(0)
    return spool
