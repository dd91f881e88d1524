"""What a session did, as JSON and as words. The fields are public: add to them, but rename none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from edgar.base.text import count, one_line
from edgar.base.when import iso
from edgar.render.cards import Span
from edgar.sessions.work import Change, ChangedFile, Commit, Turn, Work

STATE_WORDS = {
    "finished": "finished",
    "interrupted": "interrupted",
    "limit": "hit a limit",
    "waiting": "waits for an answer",
}
_NAMED_FILES = 4
_NAMED_TURNS = 6


def outline_json(work: Work) -> dict[str, Any]:
    return {
        "id": work.session.id,
        "agent": work.session.agent,
        "title": work.session.title,
        "state": work.state,
        "turns": [turn_json(turn) for turn in work.turns()],
        "files": [file._asdict() for file in work.files],
        "commits": [_commit_json(commit) for commit in work.commits],
    }


def turn_json(turn: Turn) -> dict[str, Any]:
    return {
        "turn": turn.turn,
        "request": turn.request,
        "outcome": turn.outcome,
        "state": turn.state,
        "time": iso(turn.time) if turn.time else None,
        "files": [file.path for file in turn.files],
        "commits": [_commit_json(commit) for commit in turn.commits],
    }


def _commit_json(commit: Commit) -> dict[str, Any]:
    return {**commit._asdict(), "sha": commit.sha or None}


def change_json(work: Work, change: Change, *, with_patch: bool) -> dict[str, Any]:
    names = ("path", "turn", "added", "removed", "by_subagent")
    fields = {name: getattr(change, name) for name in names}
    return {**fields, "patch": work.patch(change)} if with_patch else fields


def size_spans(changes: Sequence[Change | ChangedFile]) -> list[Span]:
    added, removed = sum(c.added for c in changes), sum(c.removed for c in changes)
    return [(f"+{added:,}", "success"), (f" −{removed:,}", "error")]


def summary_spans(work: Work) -> list[Span]:
    """How it ended, and how much it did."""
    state, files = work.state, work.files
    spans: list[Span] = [
        (STATE_WORDS[state].capitalize(), "success" if state == "finished" else "warning"),
        (f" · {count(work.history.turns, 'turn')}", ""),
    ]
    if files:
        spans += [(f" · {count(len(files), 'file')} ", ""), *size_spans(files)]
    if work.commits:
        spans.append((f" · {count(len(work.commits), 'commit')}", ""))
    return spans


def turn_details(turn: Turn, *, is_last: bool) -> Iterator[list[Span]]:
    """The lines under a turn's request."""
    # A question that a later turn has answered no longer waits.
    stopped = turn.state in ("interrupted", "limit") or (is_last and turn.state == "waiting")
    mark: list[Span] = [(f"({STATE_WORDS[turn.state]}) ", "warning")] if stopped else []
    if mark or turn.outcome:
        yield [*mark, (turn.outcome, "")]
    if turn.files:
        listed = _some(file_names(turn.files), _NAMED_FILES)
        yield [*size_spans(turn.files), (f" {listed}", "muted")]
    for commit in turn.commits:
        yield [(f"● {commit.sha[:7] or 'commit'} ", "accent"), (one_line(commit.subject), "")]


def file_names(files: Sequence[ChangedFile]) -> list[str]:
    """Each file's own name, after that of its folder where another has the same."""
    parts = [one_line(file.path).split("/") for file in files]
    holders = Counter(names[-1] for names in parts)
    return ["/".join(names[-2:]) if holders[names[-1]] > 1 else names[-1] for names in parts]


def turns_words(turns: Iterable[int]) -> str:
    numbers = [str(turn) for turn in dict.fromkeys(turns)]
    return f"{'turn' if len(numbers) == 1 else 'turns'} {_some(numbers, _NAMED_TURNS)}"


def _some(words: list[str], most: int) -> str:
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def shell_warning(work: Work) -> str:
    """Empty if no shell command can have changed a file."""
    turns = work.turns_with_writing_commands()
    if not turns:
        return ""
    commands = count(len(turns), "shell command")
    return f"{commands} may have changed files too, which cannot be known ({turns_words(turns)})."


def outline_lines(work: Work, first_turn: int = 1) -> Iterator[list[Span]]:
    last = work.history.turns
    width = len(str(last))
    for turn in map(work.turn, range(first_turn, last + 1)):
        yield []
        yield [(f"{turn.turn:>{width}} ", "accent"), (turn.headline, "typed")]
        for line in turn_details(turn, is_last=turn.turn == last):
            yield [(" " * (width + 1), ""), *line]
    if work.files:
        yield []
        yield from file_lines(work.files)


def file_lines(files: Sequence[ChangedFile]) -> Iterator[list[Span]]:
    width = max(len(f"+{file.added:,} −{file.removed:,}") for file in files)
    for file in files:
        size = size_spans([file])
        gap = " " * (width + 1 - sum(len(text) for text, _ in size))
        yield [*size, (gap + one_line(file.path), ""), (f"  {turns_words(file.turns)}", "muted")]


def plain(spans: Iterable[Span]) -> str:
    return "".join(text for text, _ in spans)
