"""From the edits that won lines to the turns that get the credit for them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, NamedTuple

from edgar.agents.actor import current_actor
from edgar.base.when import iso
from edgar.blame.authors import confidence
from edgar.blame.matching import Match
from edgar.blame.records import OwnCommit, Passage
from edgar.search.documents import Document, requests_of
from edgar.sessions.session import Session
from edgar.transcript.flags import PERSON_ONLY
from edgar.transcript.source import SessionKey
from edgar.usecases.sessions.library import Library


class Credit(NamedTuple):
    """What one turn contributed."""

    session: Session
    turn: int
    #: The position of the request in the session, and its redacted text.
    message: int
    request: str
    time: float
    #: Their numbers, from 1, by the path of their file.
    lines: dict[str, list[int]]
    confidence: float
    made_commit: bool
    #: How many lines it took out. They are counted only for a commit that no session added to.
    removed: int

    @property
    def line_count(self) -> int:
        return sum(map(len, self.lines.values()))


class Line(NamedTuple):
    path: str
    number: int
    match: Match


def credit_json(credit: Credit) -> dict[str, Any]:
    return {
        "session": credit.session.id,
        "agent": credit.session.agent,
        "turn": credit.turn,
        "request": credit.request,
        "lines": credit.line_count,
        "confidence": credit.confidence,
        "ranges": [
            {"path": path, "first": run.start, "last": run[-1]}
            for path, numbers in credit.lines.items()
            for run in runs_of(numbers)
        ],
        "removed": credit.removed,
        "made_commit": credit.made_commit,
        "message": credit.message,
        "time": iso(credit.time),
        "title": credit.session.title,
    }


def runs_of(numbers: Iterable[int]) -> list[range]:
    runs: list[range] = []
    for number in sorted(numbers):
        start = runs.pop().start if runs and runs[-1].stop == number else number
        runs.append(range(start, number + 1))
    return runs


class _Turn(NamedTuple):
    session: SessionKey
    number: int


def credits_for(
    library: Library,
    found: list[Line],
    maker: OwnCommit | None,
    sessions: dict[SessionKey, Session],
) -> list[Credit]:
    """The session with most lines comes first, and of its turns the one with most."""
    requests = cache(lambda key: requests_of(library.index, sessions[key].number))
    turn_of = cache(partial(_callers_turn, sessions, requests))
    by_turn: dict[_Turn, list[Line]] = defaultdict(list)
    for line in found:
        by_turn[turn_of(line.match.passage)].append(line)
    makers_turn = turn_of(maker) if maker else None
    if makers_turn:
        by_turn.setdefault(makers_turn, [])
    is_person, credits = current_actor().person, []
    for turn, lines in by_turn.items():
        session = sessions[turn.session]
        if session.private and not is_person:
            continue
        opening = next((d for d in requests(session.key) if d.turn == turn.number), None)
        may_show = opening and (is_person or not opening.flags & PERSON_ONLY)
        numbers = defaultdict(list)
        added = [line for line in lines if not line.match.passage.is_removal]
        for path, number, _ in sorted(added, key=lambda line: (line.path, line.number)):
            numbers[path].append(number)
        times = [line.match.passage.time for line in lines] or [maker.time if maker else 0]
        credit = Credit(
            session,
            turn.number,
            opening.position if opening else 0,
            opening.text if opening and may_show else "",
            max(times),
            dict(numbers),
            1.0 if turn == makers_turn else confidence(line.match for line in lines),
            turn == makers_turn,
            len(lines) - len(added),
        )
        credits.append(credit)
    totals: Counter[SessionKey] = Counter()
    for credit in credits:
        totals[credit.session.key] += credit.line_count + credit.removed + credit.made_commit

    def rank(credit: Credit) -> tuple[object, ...]:
        return totals[credit.session.key], credit.session.updated, credit.line_count, credit.turn

    return sorted(credits, key=rank, reverse=True)


def _callers_turn(
    sessions: dict[SessionKey, Session],
    requests: Callable[[SessionKey], list[Document]],
    call: Passage | OwnCommit,
) -> _Turn:
    """A subagent works for the turn in which its caller started it, or gave it more to do."""
    session, turn, seen = sessions[call.session], call.turn, {call.session}
    while session.caller in sessions and session.caller not in seen:
        tasks = [task.time for task in requests(session.key) if task.turn == turn]
        given = max(tasks, default=0) or session.started or call.time
        session = sessions[session.caller]
        seen.add(session.key)
        earlier = [r.turn for r in requests(session.key) if r.time <= given]
        turn = max(earlier, default=min(1, session.turns))
    return _Turn(session.key, turn)
