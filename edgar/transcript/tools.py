"""What tool calls mean, across the agents' names for their tools and arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator

from edgar.transcript.model import Block, Json, as_text

_EDITORS = {"edit", "multiedit", "write", "notebookedit", "replace", "write_file", "edit_file"}
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")
_COMMAND_KEYS = ("command", "cmd")
_SUBJECT_KEYS = (
    *_PATH_KEYS,
    "pattern",
    "query",
    "url",
    "description",
    "message",
    "task",
    "prompt",
    "text",
)
_CHANGE_KEYS = (
    ("old_string", "new_string"),
    ("oldString", "newString"),
    ("oldText", "newText"),
    ("old", "new"),
)
_PATCH_START = "*** Begin Patch"


def edited_paths(tool: str, arguments: object) -> list[str]:
    if isinstance(arguments, dict) and tool.lower() in _EDITORS:
        return [arguments[key] for key in _PATH_KEYS if isinstance(arguments.get(key), str)][:1]
    if patch := _patch(arguments):
        return re.findall(r"(?m)^\*\*\* (?:\w+ File|Move to): (.+)$", patch)
    return []


def shell_command(call: Block) -> str | None:
    if isinstance(call.arguments, dict):
        for key in _COMMAND_KEYS:
            command = call.arguments.get(key)
            if isinstance(command, list):
                words = [as_text(word) for word in command]
                return (
                    words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else " ".join(words)
                )
            if isinstance(command, str):
                return command
    return None


def subject(call: Block) -> str:
    """What the call is about: its command, path or query."""
    if paths := edited_paths(call.name, call.arguments):
        return ", ".join(paths)
    if (command := shell_command(call)) is not None:
        return command
    if isinstance(call.arguments, dict):
        for key in _SUBJECT_KEYS:
            if isinstance(value := call.arguments.get(key), str):
                return value
    return as_text(call.arguments or None)


def details(call: Block) -> tuple[str, str]:
    """Return a call's arguments as they read best, and the language to highlight them in."""
    from edgar.transcript.codec import dumps

    arguments = call.arguments
    if patch := _patch(arguments):
        return patch, "diff"
    editing = isinstance(arguments, dict) and call.name.lower() in _EDITORS
    if editing and (changes := "\n".join(_diff(arguments))):
        return changes, "diff"
    if (command := shell_command(call)) is not None:
        return command, "bash"
    if isinstance(arguments, str):
        return arguments, ""
    return dumps(arguments, indent=True).decode(), "json"


def _patch(arguments: object) -> str | None:
    for value in arguments.values() if isinstance(arguments, dict) else (arguments,):
        text = value[-1] if isinstance(value, list) and value else value
        if isinstance(text, str) and _PATCH_START in text:
            return text
    return None


def _diff(arguments: Json) -> Iterator[str]:
    import difflib
    from itertools import islice

    edits = arguments.get("edits")
    for edit in edits if isinstance(edits, list) else [arguments]:
        if not isinstance(edit, dict):
            continue
        old_key, new_key = next((keys for keys in _CHANGE_KEYS if keys[1] in edit), ("", "content"))
        old, new = (as_text(edit.get(key)).splitlines() for key in (old_key, new_key))
        if len(old) * len(new) > 1_000_000:  # Matching lines is quadratic.
            yield from (*(f"-{line}" for line in old), *(f"+{line}" for line in new))
        else:
            # Line numbers would count from the excerpt's start, and so mislead.
            lines = islice(difflib.unified_diff(old, new, lineterm=""), 2, None)
            yield from ("@@" if line.startswith("@@") else line for line in lines)
