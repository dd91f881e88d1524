"""Making an edit again, as the agent's tool made it."""

from __future__ import annotations

import re
from collections.abc import Callable

from edgar.transcript.edits import FileDiff, Hunk


class DoesNotApply(Exception):
    """The file does not hold what the edit replaced."""


def applied(text: str | None, diff: FileDiff, *, deletes_line_end: bool) -> str | None:
    """None stands for a missing file. See `Reader.deletes_line_end`."""
    if diff.action == "delete":
        return None
    if diff.action == "write":
        return "".join(hunk.new for hunk in diff.hunks)
    if not diff.hunks and (text is None or not diff.moved_from):
        raise DoesNotApply
    if any(hunk.written for hunk in diff.hunks):
        if text is None:
            raise DoesNotApply
        return like(text, _patched(with_lf(text), diff.hunks))
    for hunk in diff.hunks:
        text = _replaced(text or "", hunk, deletes_line_end)
    return text


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def is_same(text: str | None, other: str | None) -> bool:
    """But for what `like` puts back."""
    if text is None or other is None:
        return text == other
    return with_lf(text).removeprefix("\ufeff") == with_lf(other).removeprefix("\ufeff")


def like(original: str | None, text: str) -> str:
    """Tools show a file without its CRs and byte order mark, and put those back as they write."""
    if not original:
        return text
    if "\r" not in text and original.count("\r\n") * 2 > original.count("\n"):
        text = text.replace("\n", "\r\n")
    return "\ufeff" + text.removeprefix("\ufeff") if original[0] == "\ufeff" else text


def _replaced(text: str, hunk: Hunk, deletes_line_end: bool) -> str:
    old, new = hunk.old, hunk.new
    if not old:
        if text.strip():
            raise DoesNotApply
        return new
    plain = with_lf(text)
    old, new = with_lf(old), with_lf(new)
    if deletes_line_end and not new and not old.endswith("\n") and f"{old}\n" in plain:
        old += "\n"
    found = plain.count(old)
    if not found or (found > 1 and not hunk.everywhere):
        raise DoesNotApply
    return like(text, plain.replace(old, new))


def _patched(text: str, hunks: list[Hunk]) -> str:
    """Each hunk goes to the first place that fits after the one before it."""
    lines, done, position = _lines(text), [], 0
    at_end: list[str] = []
    for hunk in hunks:
        old, new, start = _lines(hunk.old), _lines(hunk.new), position
        for heading in hunk.after:
            numbers = re.match(r"-(\d+)(?:,\d+)? \+\d", heading)
            if numbers:
                start = max(start, int(numbers[1]) - 1)
            else:
                start = _find(lines, [heading], start) + 1
        if not old:
            at_end += new
            continue
        try:
            start = _find(lines, old, start)
        except DoesNotApply:
            if old[-1] or len(old) == 1:
                raise
            # A blank line that only parts two hunks is no context.
            old, new = old[:-1], new[:-1] if new[-1:] == [""] else new
            start = _find(lines, old, start)
        done += [*lines[position:start], *new]
        position = start + len(old)
    return "".join(f"{line}\n" for line in [*done, *lines[position:], *at_end])


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _find(lines: list[str], wanted: list[str], start: int) -> int:
    trims: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)
    for trim in trims:
        have, want = list(map(trim, lines)), list(map(trim, wanted))
        for position in range(start, len(have) - len(want) + 1):
            if have[position] == want[0] and have[position : position + len(want)] == want:
                return position
    raise DoesNotApply
