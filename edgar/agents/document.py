"""Sessions that an agent stores as one JSON document, turned into lines like the others."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable
from typing import IO

from edgar.transcript.codec import dumps, loads
from edgar.transcript.jsonl import MAX_LINE_BYTES
from edgar.transcript.model import Json


def as_lines(records: Iterable[Json]) -> IO[bytes]:
    stream = io.BytesIO()
    stream.writelines(dumps(record) + b"\n" for record in records)
    stream.seek(0)
    return stream


def unfold(stream: IO[bytes], records_of: Callable[[Json], Iterable[Json]]) -> IO[bytes]:
    """If the stream is one object with `messages`, return its records. Else return it as it is."""
    first_line = stream.read(4096).partition(b"\n")[0].removeprefix(b"\xef\xbb\xbf").strip()
    stream.seek(0)
    if first_line.endswith(b"}") and b'"messages"' not in first_line:
        return stream
    try:
        document = loads(stream.read(MAX_LINE_BYTES))
        lines = as_lines(records_of(document)) if type(document["messages"]) is list else None
    except (AttributeError, LookupError, TypeError, ValueError):
        lines = None
    if lines is None:
        stream.seek(0)
        return stream
    stream.close()
    return lines
