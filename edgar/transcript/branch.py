"""Which entries of a tree are the live branch, and which were rewound."""

from __future__ import annotations

from edgar.transcript.flags import COMMAND, PROMPT
from edgar.transcript.scan import Entry

_STARTS_BRANCH = PROMPT | COMMAND


def live_branch(entries: list[Entry], leaf: int, only_prompts_branch: bool) -> list[int]:
    """Return the live entries in order.

    Where `only_prompts_branch`, records such as parallel tool results may hang off to one side
    without being a rewind. They stay, and a late one does not decide which branch is live.
    """
    if [entry.parent for entry in entries] == list(range(-1, len(entries) - 1)):
        return list(range(leaf + 1))
    if only_prompts_branch and leaf == len(entries) - 1:
        leaf = _newest_branch(entries)
    path = _path_to(entries, leaf)
    return _with_side_records(entries, path, leaf) if only_prompts_branch else path


def _with_side_records(entries: list[Entry], path: list[int], leaf: int) -> list[int]:
    # A parent that was written after its child still sorts before it.
    order: dict[int, tuple[int, int]] = {-1: (-1, 0)}
    earliest = len(entries)
    for step, number in enumerate(reversed(path)):
        earliest = min(earliest, number)
        order[number] = earliest, -step
    for number, entry in enumerate(entries):
        was_rewound = entry.flags & PROMPT or (entry.flags & COMMAND and number < leaf)
        if number not in order and entry.parent in order and not was_rewound:
            order[number] = number, 0
    return sorted(order, key=order.__getitem__)[1:]


def _newest_branch(entries: list[Entry]) -> int:
    """The last entry that descends from the last prompt."""
    numbers = range(len(entries) - 1, -1, -1)
    leaf = next((n for n in numbers if entries[n].flags & _STARTS_BRANCH), len(entries) - 1)
    descendants = {leaf}
    for number in range(leaf + 1, len(entries)):
        if entries[number].parent in descendants:
            descendants.add(number)
            leaf = number
    # A prompt that was written late has its descendants before it.
    children = {entry.parent: number for number, entry in enumerate(entries)}
    while leaf in children:
        leaf = children.pop(leaf)
    return leaf


def _path_to(entries: list[Entry], leaf: int) -> list[int]:
    path: dict[int, None] = {}
    while leaf >= 0 and leaf not in path:
        path[leaf] = None
        leaf = entries[leaf].parent
    return list(reversed(path))
