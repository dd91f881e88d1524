"""Telling a session's own messages from the copies that Hermes makes when it compacts or forks.

A compaction writes the first messages again, then the summary, then the last messages. No flag
marks a copy. It has its original's time, or else that of the moment when all were written.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from edgar.agents.chat_completions import calls_in, parsed
from edgar.agents.content import parts_of
from edgar.base.when import read_time
from edgar.transcript.model import Json, as_text

_FIELDS = ("role", "tool_call_id", "tool_name", "finish_reason")
_LIST_MARK = "\0json:"
_SUMMARY = (
    r"(?s)(?:\[PRIOR CONTEXT[^\n]*\n(?P<before>.*?)\s*\[END OF PRIOR CONTEXT[^\n]*\s*)?"
    r"(?P<summary>\[CONTEXT (?:COMPACTION|SUMMARY).*?)"
    r"(?:\s*--- END OF CONTEXT SUMMARY[^\n]*\s*(?P<after>.*))?"
)
#: Rows that are this close in time, in seconds, were written in one go.
_ONE_WRITE = 0.01
#: A fork's rows are written one by one, at most this far apart.
_ONE_FORK = 5


class Likeness(NamedTuple):
    """What a copy shares with its original, though output is pruned and prompts are joined."""

    role: str
    mark: str


@dataclass
class Row:
    fields: Json
    likeness: Likeness
    time: float
    undone: bool
    #: The row of which this one is a copy.
    original: Row | None = None

    @property
    def is_summary(self) -> bool:
        return self.likeness.role == "summary"


def read_rows(stored: Iterable[Json]) -> list[Row]:
    """A summary that was joined to a message becomes a row of its own, before that message."""
    rows = []
    for columns in stored:
        fields = _fields(columns)
        undone = columns.get("active") == 0 and not columns.get("compacted")
        for part in _split_at_summary(fields):
            rows.append(Row(part, _likeness(part), part["timestamp"], undone))
    return rows


def _fields(columns: Json) -> Json:
    content = columns.get("content")
    if isinstance(content, bytes):
        content = content.decode("utf-8", "replace")
    if isinstance(content, str) and content.startswith(_LIST_MARK):
        content = parsed(content.removeprefix(_LIST_MARK))
    return {
        "id": str(columns.get("id")),
        "timestamp": read_time(columns.get("timestamp")),
        "content": content,
        "reasoning": columns.get("reasoning") or columns.get("reasoning_content"),
        "tool_calls": parsed(columns.get("tool_calls")),
        **{name: columns[name] for name in _FIELDS if columns.get(name)},
    }


def _text(fields: Json) -> str:
    return "".join(as_text(part.get("text")) for part in parts_of(fields.get("content")))


def _split_at_summary(fields: Json) -> Iterator[Json]:
    found = re.fullmatch(_SUMMARY, _text(fields)) if fields.get("role") != "tool" else None
    if not found:
        yield fields
        return
    summary = {"id": f"{fields['id']} summary", "role": "summary", "content": found["summary"]}
    yield {**summary, "timestamp": fields["timestamp"]}
    rest = found["before"] or found["after"]
    if rest or fields["tool_calls"]:
        yield {**fields, "content": rest, "retold": True}


def _likeness(fields: Json) -> Likeness:
    role, text = as_text(fields.get("role")), _text(fields)
    ids = fields.get("tool_call_id") or [call.id for call in calls_in(fields.get("tool_calls"))]
    if role == "user":
        text = text.partition("\n\n")[0]
    return Likeness(role, as_text(ids or text.strip()))


def without_copies(rows: list[Row]) -> list[Row]:
    """Copies of the last messages stay, with `original` set: undoing one undoes its original."""
    result: list[Row] = []
    position = 0
    while position < len(rows):
        row = rows[position]
        position += 1
        if not row.is_summary:
            result.append(row)
        elif not _repeats_summary(row, result):
            _drop_head(result, row)
            tail = _tail(result, row, rows[position:])
            if tail and tail[0].original:
                row.fields["keeps_from"] = tail[0].original.fields["id"]
            result += [row, *tail]
            position += len(tail)
    return result


def _repeats_summary(row: Row, earlier: list[Row]) -> bool:
    """An earlier summary can be among the first messages that are written again."""
    return any(e.likeness == row.likeness and e.time == row.time for e in earlier)


def _drop_head(rows: list[Row], summary: Row) -> None:
    while rows and not rows[-1].original:
        last = rows[-1]
        alike = [row for row in rows[:-1] if row.likeness == last.likeness]
        if not any(_one_write(last, summary) or row.time == last.time for row in alike):
            return
        rows.pop()


def _tail(earlier: list[Row], summary: Row, later: list[Row]) -> list[Row]:
    """The rows after the summary that are copies, each with its original."""
    undone = {(row.original or row).fields["id"] for row in earlier if row.undone}
    own = (row for row in earlier if not (row.original or row.is_summary))
    live = [row for row in own if row.fields["id"] not in undone]
    alike, old = {row.likeness for row in live}, {(row.likeness, row.time) for row in earlier}
    tail: list[Row] = []
    for number, row in enumerate(later):
        neighbours = [tail[-1] if tail else summary, summary, *later[number + 1 : number + 2]]
        at_once = any(_one_write(row, other) for other in neighbours)
        if row.likeness not in alike or not (at_once or (row.likeness, row.time) in old):
            break
        tail.append(row)
    # A prompt that set off the compaction is written with the copies, and may repeat an older one.
    if tail and tail[-1].likeness.role == "user" and tail[-1].likeness != live[-1].likeness:
        tail.pop()
    candidates = reversed(live)
    for row in reversed(tail):
        matches = (other for other in candidates if other.likeness == row.likeness)
        row.original = next(matches, None) or next(o for o in live if o.likeness == row.likeness)
    return tail


def _one_write(row: Row, other: Row) -> bool:
    return abs(row.time - other.time) < _ONE_WRITE


def copied_from(parent: list[Row], rows: list[Row], started: float) -> Iterator[Row]:
    """The rows at the start of a fork that it was given by its parent."""
    alike, latest = Counter(row.likeness for row in parent), started
    for row in rows:
        if row.time > latest + _ONE_FORK or not (row.is_summary or alike[row.likeness] > 0):
            return
        alike[row.likeness] -= 1
        latest = max(latest, row.time)
        yield row
