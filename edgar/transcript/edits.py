"""The file changes in a tool call, across the agents' names for their tools and arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from edgar.transcript.model import Json, as_list, as_object, as_text

PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")
PATCH_START = "*** Begin Patch"

_EDITING_TOOLS = {
    "edit",
    "multiedit",
    "write",
    "notebookedit",
    "replace",
    "write_file",
    "edit_file",
}
_PATCHING_TOOLS = {"apply_patch", "patch"}
_OLD_AND_NEW_KEYS = (
    ("old_string", "new_string"),
    ("oldString", "newString"),
    ("oldText", "newText"),
    ("old", "new"),
    ("old_source", "new_source"),
)
_PATCH_HEADING = r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?(?:\*\*\* Move to: (.+)\n?)?"
# Matching lines takes quadratic time.
_MOST_LINE_PAIRS = 1_000_000

Action = Literal["write", "update", "delete"]
_PATCH_ACTIONS: dict[str, Action] = {"Add": "write", "Update": "update", "Delete": "delete"}


class Hunk(NamedTuple):
    """The text `old` became `new`. Both include any unchanged lines around the change."""

    old: str
    new: str

    def diff(self) -> list[str]:
        """The lines of a unified diff. They have no numbers, which a call does not record."""
        import difflib

        old, new = self.old.splitlines(), self.new.splitlines()
        if len(old) * len(new) > _MOST_LINE_PAIRS:
            return [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
        lines = list(difflib.unified_diff(old, new, lineterm=""))[2:]
        return ["@@" if line.startswith("@@") else line for line in lines]


class FileDiff(NamedTuple):
    path: str
    #: `write` gives the whole file, whatever was there before.
    action: Action
    hunks: list[Hunk]
    moved_from: str = ""


def edited_paths(tool: str, arguments: object) -> list[str]:
    if tool.lower() in _EDITING_TOOLS:
        path = _path_in(as_object(arguments))
        if path:
            return [path]
    patch = patch_in(tool, arguments)
    return [diff.path for diff in _patch_diffs(patch)] if patch else []


def file_diffs(tool: str, arguments: object) -> list[FileDiff]:
    """One for each of the `edited_paths`."""
    fields = as_object(arguments)
    path = _path_in(fields) if tool.lower() in _EDITING_TOOLS else ""
    if not path:
        return list(_patch_diffs(patch_in(tool, arguments)))
    hunks = []
    for edit in map(as_object, as_list(fields.get("edits")) or [fields]):
        for old, new in _OLD_AND_NEW_KEYS:
            if new in edit:
                hunks.append(Hunk(as_text(edit.get(old)), as_text(edit[new])))
    if hunks or "content" not in fields:
        return [FileDiff(path, "update", hunks)]
    return [FileDiff(path, "write", [Hunk("", as_text(fields["content"]))])]


def patch_in(tool: str, arguments: object) -> str:
    """The patch that a call applies, with a tool for that or with `apply_patch` in a shell."""
    for value in arguments.values() if isinstance(arguments, dict) else (arguments,):
        words = value if type(value) is list and value else [value]
        text = words[-1]
        if type(text) is not str or PATCH_START not in text:
            continue
        # A script or a document can mention a patch without applying it.
        before = text.partition(PATCH_START)[0]
        in_shell = words[0] == "apply_patch" or re.search(r"\bapply_?patch\b[^\n]*\s*$", before)
        if tool.rpartition("__")[2] in _PATCHING_TOOLS or in_shell:
            return text[len(before) :].partition("\n*** End Patch")[0] + "\n*** End Patch"
    return ""


def _path_in(arguments: Json) -> str:
    paths = (arguments.get(key) for key in PATH_KEYS)
    return next((path for path in paths if isinstance(path, str)), "")


def _patch_diffs(patch: str) -> Iterator[FileDiff]:
    parts = re.split(_PATCH_HEADING, patch)
    for start in range(1, len(parts), 4):
        verb, path, new_path, body = parts[start : start + 4]
        hunks = list(_patch_hunks(body))
        if new_path:
            yield FileDiff(path.strip(), "delete", [])
            yield FileDiff(new_path.strip(), "update", hunks, moved_from=path.strip())
        else:
            yield FileDiff(path.strip(), _PATCH_ACTIONS[verb], hunks)


def _patch_hunks(body: str) -> Iterator[Hunk]:
    for section in re.split(r"(?m)^@@.*\n?", body):
        lines = section.removesuffix("\n").split("\n") if section else []
        old = "".join(f"{line[1:]}\n" for line in lines if line[:1] in ("", " ", "-"))
        new = "".join(f"{line[1:]}\n" for line in lines if line[:1] in ("", " ", "+"))
        if old != new:
            yield Hunk(old, new)
