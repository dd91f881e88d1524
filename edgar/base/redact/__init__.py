"""Removing secrets from text. The name of a secret stays, and its value becomes `[redacted]`."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

REDACTED = "[redacted]"

_NAME = r"(?i:password|passwd|secret|api[_-]?key|token)"
_RULES = {
    "token": r"()\b(?:sk-|gh[pousr]_|xox[abprs]-|AKIA)[\w-]{16,}",
    "named value": rf"({_NAME}[\"']? ?[:=] ?[\"']?)(?=[\w-]{{0,64}}\d)[\w/+=-]{{8,}}",
}


def redact(text: str, found: Counter[str] | None = None) -> str:
    """Return the text without its secrets, and count them by kind in `found`."""
    for kind, pattern in _RULES.items():
        text, number = re.subn(pattern, rf"\1{REDACTED}", text)
        if number and found is not None:
            found[kind] += number
    return text


def redact_all(texts: list[str], found: Counter[str] | None = None) -> list[str]:
    """Redact each text by itself."""
    return [redact(text, found) for text in texts]


def redact_value(value: Any, found: Counter[str] | None = None) -> Any:
    """Return a redacted copy of a JSON value of any depth."""
    root = [value]
    stack: list[tuple[Any, Any]] = [(root, 0)]
    while stack:
        holder, key = stack.pop()
        item = holder[key]
        if isinstance(item, str):
            named = isinstance(key, str) and re.search(f"{_NAME}$", key) and item
            holder[key] = REDACTED if named else redact(item, found)
        elif isinstance(item, dict):
            holder[key] = copy = dict(item)
            stack.extend((copy, name) for name in copy)
        elif isinstance(item, list | tuple):
            holder[key] = items = list(item)
            stack.extend((items, index) for index in range(len(items)))
    return root[0]
