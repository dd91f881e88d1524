"""Replacing what names a person in a session that is shared: home folders and e-mail addresses."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from copy import copy
from typing import Any

from edgar.transcript.model import Block, tool_call

HOME = "home folder"
EMAIL = "e-mail address"
EMAIL_MARK = "[e-mail]"

_SEPARATOR = r"(?:\\{1,4}|/|%2[Ff]|%5[Cc])"
_WINDOWS_USERS = rf"(?:[A-Za-z]:|/mnt/[a-z]|/[a-z]){_SEPARATOR}[Uu]sers{_SEPARATOR}"
_NAME = r"\w(?:[\w.-]{0,62}\w)?"
_ANY_HOME = (
    # A path starts here, perhaps after an escaped line break. `src/home/page` is no home folder.
    r"(?:(?<![\w.~)}-])|(?<=\\[nt]))"
    rf"(?:{_WINDOWS_USERS}{_NAME}(?:(?: {_NAME}){{1,2}}(?=\\))?|(?:/var)?/(?:Users|home)/{_NAME})"
)
# Agents name folders after whole paths, with a dash for each sign.
_ANY_DASHED_HOME = r"(?<![\w-])(?:[A-Z]-|-)?-(?:Users|home)-\w+(?=-)"
_ADDRESS = re.compile(
    r"(?:(?<![\w.+\\-])|(?<=\\[nt])|(?<=^[+-]))(?!git@)\w[\w.+\[\]-]{0,63}"
    r"@(?!v?\d+[.x])(?:[\w-]{1,63}\.){1,8}[A-Za-z]{2,24}\b",
    re.MULTILINE,
)


class Anonymiser:
    """It counts what it replaces in `replaced`."""

    def __init__(self, own_home: str, folders: Iterable[str]) -> None:
        """A home that is known, or in which one of the folders lies, is found in any setting."""
        starts = (re.match(_ANY_HOME, folder) for folder in folders)
        known = {own_home, *(start[0] for start in starts if start)} - {"", "/"}
        exact = [_spellings(home) for home in sorted(known, key=len, reverse=True)]
        self._homes = re.compile("|".join([*exact, _ANY_HOME, _ANY_DASHED_HOME]))
        self.replaced: Counter[str] = Counter()

    def text(self, text: str) -> str:
        text, homes = self._homes.subn("~", text)
        text, addresses = _ADDRESS.subn(EMAIL_MARK, text) if "@" in text else (text, 0)
        self.replaced.update({HOME: homes, EMAIL: addresses})
        return text

    def block(self, block: Block) -> Block:
        if block.kind == "tool_call":
            return tool_call(block.call_id, block.name, self._value(block.arguments))
        clean = copy(block)
        clean.text, clean.answer = self.text(block.text), self.text(block.answer)
        return clean

    def _value(self, value: Any) -> Any:
        root = [value]
        stack: list[tuple[Any, Any]] = [(root, 0)]
        while stack:
            container, slot = stack.pop()
            item = container[slot]
            if isinstance(item, str):
                container[slot] = self.text(item)
            elif isinstance(item, dict):
                container[slot] = members = {self.text(key): item[key] for key in item}
                stack.extend((members, key) for key in members)
            elif isinstance(item, list):
                container[slot] = items = list(item)
                stack.extend((items, index) for index in range(len(items)))
        return root[0]


def _spellings(home: str) -> str:
    """A pattern for the folder, with any separator or with dashes."""
    names = re.split(r"[\\/]", home.rstrip("\\/"))
    if len(names) < 3:
        return rf"(?<![\w.]){re.escape(home)}(?![\w-])"  # `/root` is also a common word.
    dashed = re.sub(r"\W", "-", home)
    return rf"{_SEPARATOR.join(map(re.escape, names))}(?![\w-]|\.\w)|{dashed}(?!\w)"
