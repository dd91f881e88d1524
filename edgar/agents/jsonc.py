"""Changing one value in JSON text, comments allowed, and leaving every other character alone."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

Key = str | int
_BLANK = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)


class _Node:
    def __init__(self, start: int) -> None:
        self.value: Any = None
        #: `lead` is where its key starts, in an object.
        self.lead = self.start = self.end = start
        #: Where the comma after it stands.
        self.comma: int | None = None
        self.children: dict[Key, _Node] = {}


def parse(text: str) -> Any:
    """Raises ValueError."""
    return _find(text, ()).value


def put(text: str, keys: Sequence[Key], value: object) -> str:
    """Replace a value, or add it at the end of its object or list, which must exist."""
    parent = _find(text, keys[:-1])
    if old := parent.children.get(keys[-1]):
        own_line = not _line_before(text, old.lead).strip()
        written = _written(text, value, _indent(text, old.lead) if own_line else None)
        return text[: old.start] + written + text[old.end :]
    name = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
    last = max(parent.children.values(), key=lambda child: child.start, default=None)
    end = len(text[: parent.end - 1].rstrip())
    if last and _line_before(text, last.lead).strip() and "//" not in text[last.end : end]:
        added = f" {name}{_written(text, value, None)}"
    else:
        outer = _indent(text, parent.start)
        indent = _indent(text, last.lead) if last else outer + _unit(text)
        added = f"{_newline(text)}{indent}{name}{_written(text, value, indent)}"
        added += "" if "\n" in text[end : parent.end] else _newline(text) + outer
    if last and last.comma is None:
        return f"{text[: last.end]},{text[last.end : end]}{added}{text[end:]}"
    if last:  # The person ends their lists with a comma.
        added = f"{added},"
    return text[:end] + added + text[end:]


def remove(text: str, keys: Sequence[Key]) -> str:
    parent = _find(text, keys[:-1])
    node = parent.children[keys[-1]]
    before = text[: node.lead].rstrip()
    after = text[node.end : node.comma] + (text[node.comma + 1 :] if node.comma else "")
    if "//" in _line_before(before, len(before)) and not re.match(r"[ \t]*\r?\n", after):
        before = text[: node.lead]  # What follows must not slide into a comment.
    commas = [c.comma for c in parent.children.values() if c.comma and c.comma < node.lead]
    if node.comma is None and commas:
        before = before[: max(commas)] + before[max(commas) + 1 :]
    if not before[parent.start + 1 :] and after.lstrip()[:1] in "]}":
        after = after.lstrip()
    return before + after


def _find(text: str, keys: Sequence[Key]) -> _Node:
    node = _read(text, _skip(text, 0))
    if (end := _skip(text, node.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    for key in keys:
        node = node.children[key]
    return node


def _read(text: str, start: int) -> _Node:
    node = _Node(start)
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        node.value, node.end = _DECODER.raw_decode(text, start)
        return node
    position = _skip(text, start + 1)
    while not text.startswith(closer, position):
        lead = position
        key: Key = len(node.children)
        if closer == "}":
            key, position = _DECODER.raw_decode(text, position)
            position = _skip(text, position)
            if not isinstance(key, str) or not text.startswith(":", position):
                raise json.JSONDecodeError("Expecting a name and ':'", text, lead)
            position = _skip(text, position + 1)
        child = node.children[key] = _read(text, position)
        child.lead, position = lead, _skip(text, child.end)
        if text.startswith(",", position):
            child.comma, position = position, _skip(text, position + 1)
        elif not text.startswith(closer, position):
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, position)
    values = {key: child.value for key, child in node.children.items()}
    node.value, node.end = values if closer == "}" else list(values.values()), position + 1
    return node


_DECODER = json.JSONDecoder()


def _skip(text: str, position: int) -> int:
    blank = _BLANK.match(text, position)
    return blank.end() if blank else position


def _written(text: str, value: object, indent: str | None) -> str:
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    lines = json.dumps(value, ensure_ascii=False, indent=_unit(text))
    return lines.replace("\n", _newline(text) + indent)


def _line_before(text: str, position: int) -> str:
    return text[text.rfind("\n", 0, position) + 1 : position]


def _indent(text: str, position: int) -> str:
    line = _line_before(text, position)
    return line[: len(line) - len(line.lstrip(" \t"))]


def _unit(text: str) -> str:
    found = re.search(r'\n([ \t]+)"', text)
    return found[1] if found else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
