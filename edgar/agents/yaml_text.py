"""Changing one value in YAML text, and leaving the other lines and their comments alone.

PyYAML says where each value lies and writes the new one. Loading and dumping the whole
document would indent a person's file anew.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from edgar.agents.jsonc import Key


class _Entry(NamedTuple):
    """One key with its value, or one dash with its item."""

    start: int
    end: int
    value: yaml.Node


class _Places(yaml.SafeLoader):
    """Gives an alias its own place in the text, and not that of its anchor."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        alias = self.get_event()  # type: ignore[no-untyped-call]
        return yaml.ScalarNode("alias", alias.anchor, alias.start_mark, alias.end_mark)


def parse(text: str) -> Any:
    """A key without a value counts as absent, as in `servers:` alone. Raises ValueError."""
    try:
        document = yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None
    return {} if document is None else _without_nulls(document)


def changed(text: str, keys: Sequence[Key], document: Any) -> str:
    """The text with what `document` has at `keys`, or without that entry if `keys` is gone.

    Where the way leads through an alias, the text comes back as it was.
    """
    node = yaml.compose(text, _Places)
    if node is None or (isinstance(node, yaml.ScalarNode) and not node.value):
        return _added(text, len(text), 0, document)
    for depth, key in enumerate(keys):
        if not isinstance(node, yaml.CollectionNode):
            break
        if node.flow_style:
            written = _dumped(document, flow=True)
            return text[: node.start_mark.index] + written + text[node.end_mark.index :]
        entries = _entries(text, node)
        column = _column(text, next(iter(entries.values())).start)
        if key not in entries:
            return _added(text, _end(text, node), column, _alone(document, key))
        entry = entries[key]
        if depth + 1 < len(keys):
            node, document = entry.value, document[key]
        elif len(document) < len(entries) if isinstance(key, int) else key not in document:
            return _removed(text, entry, document if depth and not document else None)
        else:
            written = _indented(text, _dumped(_alone(document, key)), column)
            return text[: entry.start] + written + text[entry.end :]
    return text


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: _without_nulls(item) for key, item in value.items() if item is not None}


def _entries(text: str, node: yaml.CollectionNode) -> dict[Key, _Entry]:
    if isinstance(node, yaml.MappingNode):
        return {
            str(key.value): _Entry(key.start_mark.index, _end(text, value), value)
            for key, value in node.value
        }
    return {
        number: _Entry(text.rfind("-", 0, item.start_mark.index), _end(text, item), item)
        for number, item in enumerate(node.value)
    }


def _end(text: str, node: yaml.Node) -> int:
    """Where the last value in it ends. A block's own end lies after the comments that follow."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def _alone(document: Any, key: Key) -> Any:
    return [document[key]] if isinstance(key, int) else {key: document[key]}


def _added(text: str, after: int, column: int, entry: Any) -> str:
    """With the entry on lines of its own, below the line that holds `after`."""
    line_end = text.find("\n", after) + 1 or len(text)
    before = text[:line_end]
    if before and not before.endswith("\n"):
        before += _newline(text)
    written = " " * column + _indented(text, _dumped(entry), column) + _newline(text)
    return before + written + text[line_end:]


def _removed(text: str, entry: _Entry, emptied: Any) -> str:
    before, after = text[: entry.start], text[entry.end :]
    if emptied is not None:
        return f"{before}  {_dumped(emptied)}{after}"
    rest_of_line, _, below = after.partition("\n")
    if rest_of_line.strip() or before.rpartition("\n")[2].strip():
        return before + after.lstrip(" ")
    return before.rstrip(" ") + below


def _dumped(value: Any, flow: bool = False) -> str:
    return yaml.safe_dump(
        value, default_flow_style=flow, sort_keys=False, allow_unicode=True, width=sys.maxsize
    ).rstrip("\n")


def _indented(text: str, lines: str, column: int) -> str:
    return lines.replace("\n", _newline(text) + " " * column)


def _column(text: str, position: int) -> int:
    return position - text.rfind("\n", 0, position) - 1


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
