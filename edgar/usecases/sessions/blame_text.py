"""Blame's answers in words, for the command line, the shell and agents."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from edgar.base.context import Context
from edgar.base.text import count, one_line
from edgar.sessions.names import short_names
from edgar.usecases.sessions.blame_credits import Credit, runs_of
from edgar.usecases.sessions.blaming import CommitBlame, FileBlame
from edgar.usecases.sessions.library import library_of

WHY_NONE = "A person, a shell command or a session that is gone may have."
_MOST_RANGES = 3
_SURE = 0.75


class Entry(NamedTuple):
    #: `ID@TURN`, which opens it.
    name: str
    about: str
    request: str


def summary(blame: FileBlame | CommitBlame) -> str:
    sessions = count(len({credit.session.key for credit in blame.credits}), "session")
    if isinstance(blame, CommitBlame):
        commit = f"{blame.sha[:8]} “{one_line(blame.subject, 50)}”"
        if blame.credits:
            return f"{commit} is from {sessions}."
        return f"No known session wrote {commit}. {WHY_NONE}"
    path, asked = one_line(blame.path), blame.asked
    if len(asked) < len(blame.lines):
        path = f"{path}:{_span(asked)}"
    written = sum(credit.line_count for credit in blame.credits)
    if not written:
        return f"No known session wrote {path}. {WHY_NONE}"
    if len(asked) == 1:
        return f"{path}  {one_line(blame.lines[asked.start - 1], 100)}"
    return f"{path}: {sessions} wrote {written:,} of {count(len(asked), 'line')}."


def entries(context: Context, blame: FileBlame | CommitBlame, width: int) -> Iterator[Entry]:
    """A request is cut at `width` characters."""
    names = short_names(library_of(context).sessions())
    for credit in blame.credits:
        share = _files(credit) if isinstance(blame, CommitBlame) else _lines(credit)
        parts = [credit.session.agent, day_of(credit), share, caveat(credit)]
        name = f"{names[credit.session.key]}@{max(1, credit.turn)}"
        yield Entry(name, "  ".join(filter(None, parts)), one_line(credit.request, width))


def plain_lines(context: Context, blame: FileBlame | CommitBlame, width: int) -> Iterator[str]:
    yield summary(blame)
    for entry in entries(context, blame, width):
        yield f"{entry.name}  {entry.about}\n  {entry.request}".rstrip()


def day_of(credit: Credit) -> str:
    return date.fromtimestamp(credit.time or credit.session.updated).isoformat()


def caveat(credit: Credit) -> str:
    doubt = "a short match" if credit.confidence < _SURE else ""
    notes = ", ".join(filter(None, [doubt, "someone else's" if credit.session.adopted else ""]))
    return f"({notes})" if notes else ""


def _lines(credit: Credit) -> str:
    runs = [run for numbers in credit.lines.values() for run in runs_of(numbers)]
    shown = ", ".join(map(_span, runs[:_MOST_RANGES]))
    if len(runs) > _MOST_RANGES:
        return f"{count(credit.line_count, 'line')}: {shown}, …"
    return f"line {shown}" if credit.line_count == 1 else f"lines {shown}"


def _files(credit: Credit) -> str:
    wrote = f"{count(credit.line_count, 'line')} in {count(len(credit.lines), 'file')}"
    removed = f"removed {count(credit.removed, 'line')}" if credit.removed else ""
    parts = [wrote if credit.lines else removed, "made the commit" if credit.made_commit else ""]
    return ", ".join(filter(None, parts))


def _span(run: range) -> str:
    return f"{run.start}-{run[-1]}" if len(run) > 1 else str(run.start)
