"""Reading a session that is one JSON document, so that a cut file loses only its last message."""

from __future__ import annotations

import json
import re
from typing import IO

from edgar.base.errors import EdgarError
from edgar.transcript.codec import loads
from edgar.transcript.model import Json, as_object

MAX_DOCUMENT_BYTES = 200 * 2**20
_HEAD_BYTES = 4 * 2**20


def read_document(stream: IO[bytes], key: str = "messages") -> Json | None:
    """None unless it is one object with a list at `key`. An unreadable item is None too."""
    head = stream.read(_HEAD_BYTES)
    opening = re.search(rb'"%b"\s*:\s*\[' % key.encode(), head)
    fields = _object_in(head[: opening.end()] + b"]}") if opening else {}
    if not opening or not fields:
        return None
    messages, rest = _list_at(stream, opening.end())
    return {**fields, **_object_in(b'{"":0' + rest.encode("latin-1")), key: messages}


def read_list(stream: IO[bytes]) -> list[object]:
    """The items of a file that is one list. None stands for the part that cannot be read."""
    opening = re.match(rb"(?:\xef\xbb\xbf)?\s*\[", stream.read(1024))
    return _list_at(stream, opening.end())[0] if opening else [None]


def _list_at(stream: IO[bytes], start: int) -> tuple[list[object], str]:
    stream.seek(start)
    text = stream.read(MAX_DOCUMENT_BYTES + 1).decode("latin-1")  # One character for each byte.
    if len(text) > MAX_DOCUMENT_BYTES:
        raise EdgarError(
            f"The session is one JSON document, over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB.",
            "Resume it once in its agent, which may then store it line by line.",
        )
    return _messages_in(text)


def _messages_in(text: str) -> tuple[list[object], str]:
    """Return the items of a list whose `[` came just before, and the text after its `]`."""
    decoder, next_value = json.JSONDecoder(strict=False), re.compile(r"[^\s,]")
    messages: list[object] = []
    position = 0
    while found := next_value.search(text, position):
        if found[0] == "]":
            return messages, text[found.end() :]
        try:
            position = decoder.raw_decode(text, found.start())[1]
            messages.append(loads(text[found.start() : position].encode("latin-1")))
        except (ValueError, RecursionError):
            break
    return [*messages, None], ""


def _object_in(data: bytes) -> Json:
    try:
        return as_object(loads(data))
    except ValueError:
        return {}
