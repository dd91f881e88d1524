"""Runs of tool calls, which a transcript shows as one row."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Sequence

from edgar.base.text import count
from edgar.render.cards import Span
from edgar.transcript import tools
from edgar.transcript.edits import edited_paths
from edgar.transcript.flags import CALL, COMMAND, PROMPT, SAID, SUMMARY
from edgar.transcript.history import Ref
from edgar.transcript.model import Block

#: Fewer calls than this are shown as they are.
SHORTEST_RUN = 3
#: All of a run is read to sum it up, so a longer one is cut in parts.
_MOST_MESSAGES = 120
_ENDS_A_RUN = SAID | PROMPT | COMMAND | SUMMARY

_READING = (
    *("read", "read_file", "read_many_files", "view", "view_image", "notebookread"),
    *("read_file_v2", "view_file"),
)
_SEARCHING = (
    *("grep", "glob", "find", "ls", "list", "list_directory", "search_file_content"),
    *("grep_search", "file_search", "list_dir"),
)
_DELEGATING = ("task", "agent", "spawn_agent", "subagent", "invoke_subagent", "runsubagent")


class Runs:
    def __init__(self, refs: Sequence[Ref], breaks: Container[int]) -> None:
        """No run goes on over a position in `breaks`."""
        self._starts: list[int] = []
        self._ends: list[int] = []
        for position, ref in enumerate(refs):
            goes_on = (
                self._ends[-1:] == [position]
                and not ref.flags & _ENDS_A_RUN
                and position not in breaks
                and position - self._starts[-1] < _MOST_MESSAGES
            )
            if goes_on:
                self._ends[-1] += 1
            elif ref.flags & CALL:
                self._starts.append(position)
                self._ends.append(position + 1)

    def around(self, position: int) -> range:
        """The positions of the run that holds this one, or else only this one."""
        number = bisect_right(self._starts, position) - 1
        if number >= 0 and position < self._ends[number]:
            return range(self._starts[number], self._ends[number])
        return range(position, position + 1)


def summary_of(calls: list[Block], failed: int) -> list[Span]:
    """As in "read 12 files, ran 3 commands, 1 failed"."""
    read, edited, others = set(), set(), Counter[str]()
    for call in calls:
        name, paths = call.name.lower(), edited_paths(call.name, call.arguments)
        if paths:
            edited.update(paths)
        elif name in _READING:
            read.add(tools.subject(call))
        elif tools.shell_command(call.arguments) is not None:
            others["command"] += 1
        else:
            kind = "search" if name in _SEARCHING or "search" in name else "other"
            others["subagent" if name in _DELEGATING else kind] += 1
    amounts = [
        ("read", len(read), "file"),
        ("searched", others["search"], "time"),
        ("edited", len(edited), "file"),
        ("ran", others["command"], "command"),
        ("started", others["subagent"], "subagent"),
        ("made", others["other"], "call" if others["other"] == len(calls) else "other call"),
    ]
    said = ", ".join(f"{verb} {count(amount, noun)}" for verb, amount, noun in amounts if amount)
    return [(said, "accent"), *([(f", {failed:,} failed", "error")] if failed else [])]
