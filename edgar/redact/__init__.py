"""Removing secrets from text. The name of a secret stays, and its value becomes `[redacted]`."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise
from typing import Any

from edgar.redact.assignments import find_assignments
from edgar.redact.names import kind_of_value
from edgar.redact.phrases import find_phrases
from edgar.redact.spans import REDACTED, Span
from edgar.redact.tokens import find_tokens

__all__ = ["REDACTED", "redact", "redact_all", "redact_value"]

# Removing one secret can lay bare another that was glued to it. The bound keeps time linear.
_MOST_PASSES = 6
_LONGEST_COMMAND = 4_000
_PROSE = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ \n.,;?!()_`*/"


def redact(text: str, found: Counter[str] | None = None) -> str:
    """Return the text without its secrets, and count them by kind in `found`."""
    passes = _MOST_PASSES
    while passes and (spans := _find_secrets(text)):
        text = _replace(text, spans, found)
        passes -= 1
    return text


def redact_all(texts: list[str], found: Counter[str] | None = None) -> list[str]:
    """Redact each text by itself."""
    return [redact(text, found) for text in texts]


def redact_value(value: Any, found: Counter[str] | None = None) -> Any:
    """Return a redacted copy of a JSON value of any depth. A key names the value under it."""
    root = [value]
    stack: list[tuple[Any, Any, str]] = [(root, 0, "")]
    while stack:
        holder, place, name = stack.pop()
        item = holder[place]
        if isinstance(item, dict):
            holder[place] = members = _with_redacted_keys(item, found)
            stack.extend((members, key, _name_in(members, key, name)) for key in members)
        elif isinstance(item, list | tuple):
            holder[place] = items = _without_command_secrets(list(item), found)
            stack.extend(
                (items, index, _name_before(before) or name)
                for index, (before, _) in enumerate(pairwise([None, *items]))
            )
        elif isinstance(item, str):
            holder[place] = _redact_named(name, redact(item, found), found)
        elif type(item) is int and _redact_named(name, str(item), found) == REDACTED:
            holder[place] = REDACTED
    return root[0]


def _find_secrets(text: str) -> list[Span]:
    if len(text) < 6:
        return []
    # One byte for each character, so that a position means the same in all three.
    data = text.encode("ascii", "replace")
    spans = find_tokens(text, data)
    if not data.translate(None, _PROSE) and text.isascii() and "pass" not in text.lower():
        return spans  # Without a digit, a quote or a joint such as `=`, only a password has a name.
    lowered = data.lower().decode()
    return spans + find_phrases(text, lowered) + find_assignments(text, lowered)


def _replace(text: str, spans: list[Span], found: Counter[str] | None) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= done:
            pieces += text[done:start], REDACTED
            if found is not None:
                found[kind] += 1
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _redact_named(name: str, value: str, found: Counter[str] | None) -> str:
    header = name.lower().rpartition("-")[2]
    if header in ("cookie", "authorization"):
        return redact(f"{header}: {value}", found).removeprefix(f"{header}: ")
    if not (kind := kind_of_value(name, value)):
        return value
    if found is not None:
        found[kind] += 1
    return REDACTED


def _without_command_secrets(items: list[Any], found: Counter[str] | None) -> list[Any]:
    """In `["curl", "-u", "ann:…"]` only the whole command shows which argument is secret."""
    if len(items) < 2 or not all(isinstance(item, str) for item in items):
        return items
    if sum(map(len, items)) > _LONGEST_COMMAND or not any(item[:1] == "-" for item in items):
        return items
    line = " ".join(items)
    spans = find_phrases(line, line.encode("ascii", "replace").lower().decode())
    at = 0
    for index, item in enumerate(items if spans else ()):
        own = [(s - at, e - at, kind) for s, e, kind in spans if at <= s and e <= at + len(item)]
        if " " not in item:  # Longer text speaks for itself, and is redacted as such.
            items[index] = _replace(item, own, found)
        at += len(item) + 1
    return items


def _with_redacted_keys(members: dict[Any, Any], found: Counter[str] | None) -> dict[Any, Any]:
    copy = {}
    for number, (key, item) in enumerate(members.items()):
        clean = redact(key, found) if isinstance(key, str) and len(key) > 15 else key
        taken = clean != key and (clean in copy or clean in members)
        copy[f"{clean} {number}" if taken else clean] = item
    return copy


def _name_in(members: dict[Any, Any], key: object, above: str) -> str:
    """The key, or in `{"name": "API_KEY", "value": …}` the name beside it, else the one above."""
    if key in ("value", "Value"):
        key = next((members[k] for k in ("name", "Name", "key", "Key") if k in members), above)
    return key if isinstance(key, str) else ""


def _name_before(item: object) -> str:
    """The flag in `["--password", …]`."""
    return item if isinstance(item, str) and item.startswith("--") and "=" not in item else ""
