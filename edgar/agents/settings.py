"""Putting a setting into an agent's file, and taking exactly that out again."""

from __future__ import annotations

import codecs
import stat
import tomllib
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, NamedTuple

from edgar.agents import jsonc
from edgar.agents.jsonc import Key
from edgar.base.errors import EdgarError
from edgar.base.files import write_file

_ABSENT: Any = object()
_YAML = (".yaml", ".yml")


class Setting(NamedTuple):
    path: Path
    #: The way to it in JSON, TOML or YAML. Without keys, `value` is the whole text of the file.
    keys: tuple[str, ...]
    value: Any
    #: If set, `value` is one item of a list, and takes the place of one that it `resembles`.
    among: str = ""

    def resembles(self, item: object) -> bool:
        """Whether each line of `among` stands in the item's text."""
        return all(mark in str(item) for mark in self.among.splitlines())


class Made(NamedTuple):
    """A setting that was put in, and what it takes to undo that."""

    setting: Setting
    #: What it replaced, if anything: a list of one value or none.
    replaced: list[Any]
    #: How many of its keys were there before.
    depth: int


class SettingsFile:
    """A file's text, changed in memory until it is saved. Comments and layout stay."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.original = path.read_bytes() if path.exists() else None
        self._mark = codecs.BOM_UTF8 if (self.original or b"").startswith(codecs.BOM_UTF8) else b""
        try:
            self.text = self.before = (self.original or b"").decode("utf-8-sig")
        except UnicodeDecodeError:
            raise EdgarError(f"{path} is not UTF-8.", "Save it so, then try again.") from None

    def get(self, keys: Sequence[Key], default: Any = None) -> Any:
        value = self._parse(self.text)
        for key in keys:
            try:
                value = value[key]
            except (LookupError, TypeError):
                return default
        return value

    def has(self, setting: Setting) -> bool:
        return self._keys_of(setting) is not None

    def apply(self, setting: Setting) -> Made:
        keys: tuple[Key, ...] = setting.keys
        value = setting.value
        if not keys:
            made = Made(setting, [self.text] if self.original is not None else [], 0)
            self.text = value
            return made
        depth = self._depth(setting)
        if setting.among:
            items = self.get(keys, [])
            rivals = [number for number, item in enumerate(items) if setting.resembles(item)]
            keys = (*keys, rivals[0] if rivals else len(items))
        old = self.get(keys, _ABSENT)
        while len(keys) > depth + 1:
            value = [value] if isinstance(keys[-1], int) else {keys[-1]: value}
            keys = keys[:-1]
        self._change(keys, value)
        return Made(setting, [] if old is _ABSENT else [old], depth)

    def revert(self, made: Made) -> bool:
        """False if the person has changed or removed it since: then it is theirs."""
        keys = self._keys_of(made.setting)
        if keys is None:
            return False
        if not keys:
            self.text = made.replaced[0] if made.replaced else ""
        elif made.replaced:
            self._change(keys, made.replaced[0])
        else:
            while len(keys) > made.depth + 1 and len(self.get(keys[:-1])) == 1:
                keys = keys[:-1]
            self._change(keys, _ABSENT)
        return True

    def means_the_same(self, text: str) -> bool:
        return bool(self._parse(text) == self._parse(self.text))

    def is_blank(self) -> bool:
        return "".join(self.text.split()) in ("", "{}")

    def save(self) -> None:
        """Through a link, if it is one, and with the mode that it had."""
        target = self.path.resolve()
        mode = stat.S_IMODE(target.stat().st_mode) if self.original is not None else None
        write_file(target, self._mark + self.text.encode())
        if mode is not None:
            target.chmod(mode)

    def _keys_of(self, setting: Setting) -> tuple[Key, ...] | None:
        if not setting.keys:
            return () if self.text == setting.value else None
        found = self.get(setting.keys, _ABSENT)
        if not setting.among:
            return setting.keys if found == setting.value else None
        if isinstance(found, list) and setting.value in found:
            return (*setting.keys, found.index(setting.value))
        return None

    def _depth(self, setting: Setting) -> int:
        keys = setting.keys
        kinds = [*[dict] * len(keys), list if setting.among else object]
        for depth, kind in enumerate(kinds):
            found = self.get(keys[:depth], _ABSENT)
            if found is _ABSENT:
                return depth - 1
            if not isinstance(found, kind):
                name = f"`{'.'.join(keys[:depth])}`" if depth else "its content"
                raise EdgarError(
                    f"{self.path}: {name} is not {'a list' if kind is list else 'a table'}, "
                    "so the file was left as it is.",
                    "Mend it, then try again.",
                )
        return len(keys)

    def _parse(self, text: str) -> Any:
        try:
            if self.path.suffix == ".toml":
                return tomllib.loads(text)
            if self.path.suffix in _YAML:
                from edgar.agents import yaml_text

                return yaml_text.parse(text)
            return jsonc.parse(text) if text.strip() else {}
        except (ValueError, RecursionError) as error:
            raise EdgarError(
                f"{self.path} cannot be read ({error}), and was left as it is.",
                "Mend it, then try again.",
            ) from None

    def _change(self, keys: tuple[Key, ...], value: Any) -> None:
        expected = self._parse(self.text)
        _assign(expected, keys, value)
        if self.path.suffix == ".toml":
            text = _changed_toml(self.text, keys, value)
        elif self.path.suffix in _YAML:
            from edgar.agents import yaml_text

            text = yaml_text.changed(self.text, keys, expected)
        elif value is _ABSENT:
            text = jsonc.remove(self.text, keys)
        else:
            text = jsonc.put(self.text if self.text.strip() else "{}\n", keys, value)
        if _without_empty_tables(self._parse(text)) != _without_empty_tables(expected):
            raise EdgarError(
                f"{self.path}: `{'.'.join(map(str, keys))}` cannot be changed alone, so the file "
                "was left as it is.",
                "Check that it is there only once.",
            )
        self.text = text


def _assign(root: Any, keys: tuple[Key, ...], value: Any) -> None:
    for key in keys[:-1]:
        root = root[key]
    if value is _ABSENT:
        del root[keys[-1]]
    elif isinstance(root, list) and keys[-1] == len(root):
        root.append(value)
    else:
        root[keys[-1]] = value


def _without_empty_tables(value: Any) -> str:
    """In TOML, a table that was only implied by its children goes with the last of them."""
    if not isinstance(value, dict):
        return repr(value)
    inner = ((key, _without_empty_tables(item)) for key, item in value.items())
    return "".join(sorted(f"{key!r}: ({item})" for key, item in inner if item))


def _changed_toml(text: str, keys: tuple[Key, ...], value: Any) -> str:
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        document = tomlkit.parse(text)
        _assign(document, keys, value)
    except (TOMLKitError, ValueError):
        return text
    return _with_comments_of(text, tomlkit.dumps(document))


def _with_comments_of(before: str, after: str) -> str:
    """tomlkit counts the comment above a table as part of the table before, and removes both."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    lines = []
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        lines += new[new_start:new_end]
        comments = (line for line in old[start:end] if line.lstrip().startswith("#"))
        lines += [line for line in comments if line.strip() not in after]
    return "".join(lines)
