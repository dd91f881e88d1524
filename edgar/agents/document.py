"""Sessions that an agent stores as one JSON document, turned into lines like the others."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import IO

from edgar.base.errors import EdgarError
from edgar.transcript.codec import dumps, loads
from edgar.transcript.model import Json

MAX_DOCUMENT_BYTES = 200 * 2**20
_HEAD_BYTES = 4 * 2**20


def as_lines(records: Iterable[object]) -> IO[bytes]:
    stream = io.BytesIO()
    stream.writelines(dumps(record) + b"\n" for record in records)
    stream.seek(0)
    return stream


def unfold(stream: IO[bytes], records_of: Callable[[Json], Iterable[object]]) -> IO[bytes]:
    """If the stream is one object with `messages`, return its records. Else return it as it is."""
    first_line = stream.read(4096).partition(b"\n")[0].strip()
    stream.seek(0)
    if first_line.endswith(b"}") and b'"messages"' not in first_line:
        return stream
    lines = None
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        if opening := re.search(rb'"messages"\s*:\s*\[', head := stream.read(_HEAD_BYTES)):
            document = loads(head[: opening.end()] + b"]}")
            stream.seek(opening.end())
            lines = as_lines(records_of(document | _rest(stream)))
    if lines is None:
        stream.seek(0)
        return stream
    stream.close()
    return lines


def _rest(stream: IO[bytes]) -> Json:
    """Read the messages one by one, so that a file that is cut short loses only its last.

    None stands for what could not be read, and is counted as damage.
    """
    import json

    text = stream.read(MAX_DOCUMENT_BYTES + 1).decode("latin-1")  # Byte for byte.
    if len(text) > MAX_DOCUMENT_BYTES:
        raise EdgarError(
            f"The session is one JSON document, over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB. "
            "Resume it once in its agent, which may then store it line by line."
        )
    decoder, value = json.JSONDecoder(strict=False), re.compile(r"[^\s,]")
    messages: list[object] = []
    position = 0
    while (found := value.search(text, position)) is None or found[0] != "]":
        position = found.start() if found else len(text)
        try:
            start, position = position, decoder.raw_decode(text, position)[1]
            messages.append(loads(text[start:position].encode("latin-1")))
        except (ValueError, RecursionError):
            return {"messages": [*messages, None]}
    with suppress(ValueError):
        return {**loads(b'{"":0' + text[found.end() :].encode("latin-1")), "messages": messages}
    return {"messages": messages}
