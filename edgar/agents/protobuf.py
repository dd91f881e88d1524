"""Taking fields out of Protocol Buffers for which no schema is published."""

from __future__ import annotations

from collections.abc import Iterator

_VARINT, _DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}


def values(data: object, *path: int) -> list[bytes | int]:
    """All that lies at that path of field numbers. Raises ValueError if it is malformed."""
    found: list[bytes | int] = [data] if isinstance(data, bytes) else []
    for wanted in path:
        messages = [message for message in found if isinstance(message, bytes)]
        found = [value for each in messages for number, value in _fields(each) if number == wanted]
    return found


def text(data: object, *path: int) -> str:
    texts = (value for value in values(data, *path) if isinstance(value, bytes))
    return next(texts, b"").decode("utf-8", "replace")


def _fields(data: bytes) -> Iterator[tuple[int, bytes | int]]:
    position = 0
    while position < len(data):
        tag, position = _varint(data, position)
        number, wire_type = divmod(tag, 8)
        if wire_type == _VARINT:
            value, position = _varint(data, position)
            yield number, value
            continue
        if wire_type == _DELIMITED:
            size, position = _varint(data, position)
        elif wire_type in _FIXED_BYTES:
            size = _FIXED_BYTES[wire_type]
        else:
            raise ValueError("unknown wire type")
        if position + size > len(data):
            raise ValueError("a field is cut short")
        yield number, data[position : position + size]
        position += size


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """Return the number, and the position after it."""
    value = 0
    for count, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, start + count + 1
    raise ValueError("a number is cut short")
