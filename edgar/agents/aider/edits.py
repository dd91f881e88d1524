"""The edits that Aider made. It has no tools: a reply holds them, and a notice confirms each."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import PurePosixPath

from edgar.transcript.diff_text import SEARCH_AND_REPLACE, replacements_in, unified_hunks
from edgar.transcript.edits import PATCH_START, Hunk, file_diffs, hunk_of
from edgar.transcript.model import Json

_FENCE = r"`{3,}|</?(?:source|code|pre|codeblock|sourcecode)>"
APPLIED = "Applied edit to "
_PARTLY_APPLIED = r"(?m)^# The other \d+ SEARCH/REPLACE blocks? were applied"


def edits_made(reply: str, notice: str) -> list[Json]:
    """The edits that this notice confirms, each as the arguments of an editing tool."""
    if notice.startswith(APPLIED):
        return [_edit_of(notice.removeprefix(APPLIED), reply)]
    if not re.search(_PARTLY_APPLIED, notice):
        return []
    failed = replacements_in(notice)
    asked = _replacements(reply).items()
    done = {path: [hunk for hunk in hunks if hunk not in failed] for path, hunks in asked}
    return [_arguments(path, hunks) for path, hunks in done.items() if path and hunks]


def _edit_of(path: str, reply: str) -> Json:
    by_name = _replacements(reply) or _patches(reply) or _unified_diffs(reply)
    if by_name:
        # Aider finds the file also where the model gave only its last name, or none.
        alike = [name for name in by_name if _last_name(name) == _last_name(path)]
        names = [path] if path in by_name else alike or list(by_name)[: len(by_name) == 1]
        return _arguments(path, [hunk for name in names for hunk in by_name[name]])
    name = re.escape(_last_name(path))
    whole = re.search(rf"(?ms)^[^\n]*{name}[*`: ]*\n(`{{3,}})[^\n]*\n(.*?)^\1$", reply)
    return {"path": path, "content": whole[2]} if whole else _arguments(path, [])


def _arguments(path: str, hunks: list[Hunk]) -> Json:
    return {"path": path, "edits": [{"old": hunk.old, "new": hunk.new} for hunk in hunks]}


def _last_name(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/")).name


def _replacements(reply: str) -> dict[str, list[Hunk]]:
    """The file's name stands above the block, outside the fence or in it, or is the last one's."""
    by_name, name, position = defaultdict(list), "", 0
    for block in re.finditer(SEARCH_AND_REPLACE, reply):
        above = reply[position : block.start()].split("\n")[-3:]
        words = [line.strip("#*`: ") for line in above if not re.match(_FENCE, line)]
        name = next((word for word in reversed(words) if re.fullmatch(r"\S*[\w]", word)), name)
        by_name[name].append(Hunk(block[1], block[2] or ""))
        position = block.end()
    return by_name


def _patches(reply: str) -> dict[str, list[Hunk]]:
    diffs = file_diffs("apply_patch", reply) if PATCH_START in reply else []
    return {diff.path: diff.hunks for diff in diffs}


def _unified_diffs(reply: str) -> dict[str, list[Hunk]]:
    by_name: dict[str, list[Hunk]] = defaultdict(list)
    for fenced in re.findall(r"(?ms)^```diff\n(.*?)^```", reply):
        _, *parts = re.split(r"(?m)^--- .*\n\+\+\+ (?:b/)?(.*)\n", fenced)
        for name, body in zip(parts[::2], parts[1::2], strict=True):
            by_name[name.strip()] += [hunk_of(lines) for lines in unified_hunks(body)]
    return by_name
