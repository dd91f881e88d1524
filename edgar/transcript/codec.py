"""JSON in and out: orjson for speed, and a slower way for what it refuses."""

from __future__ import annotations

import re
from typing import Any

import orjson

#: Anything nested deeper is kept whole, but as JSON text in a string.
MAX_DEPTH = 200

_TOKENS = r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]'
# Pairs and escaped backslashes are matched too, so that neither is mistaken for a lone half.
_SURROGATE_ESCAPES = r"(\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..)|\\u[dD][89a-fA-F].."


def loads(data: bytes | memoryview) -> Any:
    """Parse one JSON value. Raises ValueError."""
    try:
        return orjson.loads(data)
    except (ValueError, MemoryError):
        return lenient_loads(bytes(data))


def lenient_loads(data: bytes) -> Any:
    """Accept a BOM, bad UTF-8, lone surrogates, raw control characters, NaN and any depth."""
    import json

    try:
        text = data.decode("utf-8-sig", "replace")
        text = re.sub(_SURROGATE_ESCAPES, lambda found: found[1] or "\ufffd", text)
        try:
            return json.loads(text, strict=False, parse_constant=_no_value)
        except RecursionError:
            return json.loads(flatten_deep(text), strict=False, parse_constant=_no_value)
    except (MemoryError, RecursionError):
        raise ValueError("too large to parse") from None


def dumps(value: object, *, indent: bool = False) -> bytes:
    """Write any JSON value, in a form that ordinary parsers can read back."""
    try:
        return orjson.dumps(value, option=orjson.OPT_INDENT_2 if indent else 0)
    except TypeError:
        return flatten_deep(_write_with_a_stack(value)).encode()


def flatten_deep(text: str) -> str:
    """Turn each value below MAX_DEPTH into a string that holds its JSON."""
    pieces, depth, start = [], 0, 0
    for token in re.finditer(_TOKENS, text, re.DOTALL):
        mark = text[token.start()]
        if mark in "[{":
            depth += 1
            if depth == MAX_DEPTH + 1:
                pieces.append(text[start : token.start()])
                start = token.start()
        elif mark in "]}":
            depth -= 1
            if depth == MAX_DEPTH:
                pieces.append(orjson.dumps(text[start : token.end()]).decode())
                start = token.end()
    if depth > MAX_DEPTH:
        raise ValueError("brackets that never close")
    return "".join([*pieces, text[start:]])


def _no_value(_: str) -> None:
    return None


def _write_with_a_stack(value: object) -> str:
    import json

    from edgar.base.text import well_formed

    pieces: list[str] = []
    # Bytes are punctuation: no JSON value has that type.
    stack = [value]
    while stack:
        item = stack.pop()
        if isinstance(item, dict):
            inner = [part for k, v in item.items() for part in (b",", str(k), b":", v)]
            stack += [b"}", *inner[:0:-1], b"{"]
        elif isinstance(item, list | tuple):
            inner = [part for element in item for part in (b",", element)]
            stack += [b"]", *inner[:0:-1], b"["]
        elif isinstance(item, bytes):
            pieces.append(item.decode())
        else:
            pieces.append(json.dumps(item, ensure_ascii=False))
    return well_formed("".join(pieces))
