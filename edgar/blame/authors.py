"""Which edit wrote each line of a file, where several could have."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from edgar.base.paths import plain_path
from edgar.blame.matching import CERTAIN, Match, Text, matches
from edgar.blame.prints import print_of
from edgar.blame.records import Passage, file_name
from edgar.blame.repository import Origin
from edgar.blame.store import Store
from edgar.sessions.session import Session
from edgar.transcript.source import SessionKey

#: Git rounds a time down to the second.
_SLACK_SECONDS = 2
#: A line that is looked for in other files is at least this long, and so is their match.
_LEAST_PROBE = 6
_LEAST_FROM_ELSEWHERE = 20
_MOST_PROBES = 12
_NEARBY_LINES = 5


class Subject(NamedTuple):
    """A file whose lines are asked about."""

    #: From the top of the checkout.
    path: str
    text: Text
    #: The lines in question, from 0, each with its commit if it has one.
    origins: Mapping[int, Origin | None]
    #: The file's names before a rename.
    old_paths: Iterable[str] = ()
    #: The joined prints of the file before the change in question.
    before: str = ""
    #: The lines are those that a commit took out, and the text is the file that had them.
    is_removal: bool = False


class Authors:
    def __init__(
        self,
        store: Store,
        sessions: Mapping[SessionKey, Session],
        checkout: Path,
        read: Callable[[str], str],
    ) -> None:
        """`read` gives the text of another file of the checkout, or "" if there is none."""
        self._store = store
        self._sessions = sessions
        self._checkout = checkout.as_posix()
        self._code_of = cache(lambda path: print_of(read(path)))

    def of(self, subject: Subject) -> dict[int, Match]:
        """The match that wins each line. A line that no session wrote has none."""
        if not subject.origins:
            return {}
        paths = {plain_path(path) for path in (subject.path, *subject.old_paths)}
        named = [
            passage
            for name in set(map(file_name, paths))
            for passage in self._store.passages_named(name, removals=subject.is_removal)
        ]
        here = [p for p in named if any(self._is_at(p, path) for path in paths)]
        won = self._best(subject, self._matches(subject, here))
        if subject.is_removal:
            return won
        open_lines = [n for n in subject.origins if n not in won and subject.text.prints[n]]
        elsewhere = self._store.passages_holding(_probes(subject.text, open_lines))
        moved = (
            match
            for match in self._matches(subject, set(elsewhere).difference(here))
            if len(match.code) >= _LEAST_FROM_ELSEWHERE and self._has_left_its_file(match)
        )
        for line, match in self._best(subject, moved).items():
            won.setdefault(line, match._replace(strength=match.strength * 3 // 4))
        _add_bare_lines(subject, won)
        return won

    def _is_at(self, passage: Passage, path: str) -> bool:
        """The edit may have been made in another clone or a worktree, wherever that was."""
        if not passage.path.endswith(f"/{path}"):
            return False
        top = passage.path.removesuffix(f"/{path}")
        is_subfolder = top.startswith(f"{self._checkout}/") and os.path.isdir(top)
        return not is_subfolder or os.path.lexists(f"{top}/.git")

    def _has_left_its_file(self, match: Match) -> bool:
        """Code that is still where a session wrote it was copied, and a copy is the copier's."""
        # Where its checkout was is not always known, so any end of its path may be the file.
        names = match.passage.path.split("/")[1:]
        paths = ("/".join(names[start:]) for start in range(len(names)))
        return not any(match.code in self._code_of(relative) for relative in paths)

    def _matches(self, subject: Subject, passages: Iterable[Passage]) -> Iterator[Match]:
        wanted = range(min(subject.origins), max(subject.origins) + 1)
        for passage in self._originals(passages):
            for match in matches(passage, subject.text, wanted):
                if match.code not in subject.before:
                    yield match

    def _originals(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        """Forks, copies and continuations hold the edits of other sessions too."""
        alike = defaultdict(list)
        for passage in passages:
            if passage.session in self._sessions:
                alike[file_name(passage.path), passage.prints].append(passage)
        for group in alike.values():
            own = [p for p in group if not is_inherited(self._sessions[p.session], p.turn)]
            by_age = sorted(own or group, key=lambda p: seniority(self._sessions[p.session]))
            holders: dict[int, SessionKey] = {}
            yield from (p for p in by_age if holders.setdefault(p.call, p.session) == p.session)

    def _best(self, subject: Subject, found: Iterable[Match]) -> dict[int, Match]:
        won: dict[int, Match] = {}
        for match in found:
            for line in match.lines:
                if line in subject.origins and _is_in_time(match.passage, subject.origins[line]):
                    origin = subject.origins[line]
                    if line not in won or _rank(match, origin) > _rank(won[line], origin):
                        won[line] = match
        return won


def is_inherited(session: Session, turn: int) -> bool:
    return bool(session.parent) and turn <= session.inherited_turns


def seniority(session: Session) -> tuple[object, ...]:
    """Least for the session that is most likely the source of a call which several hold."""
    return session.adopted, not session.listed, bool(session.parent), session.started, session.key


def _is_in_time(passage: Passage, origin: Origin | None) -> bool:
    """An edit cannot have written what was committed before it."""
    if origin is None:
        return True
    return passage.time <= max(origin.authored, origin.committed) + _SLACK_SECONDS


def _rank(match: Match, origin: Origin | None) -> tuple[object, ...]:
    """Of good matches the latest wins, unless it only wrote the whole file again."""
    passage = match.passage
    is_before_commit = origin is None or passage.time <= origin.authored + _SLACK_SECONDS
    age = -passage.time if passage.may_keep_lines else passage.time
    return match.strength, is_before_commit, not passage.may_keep_lines, age, passage.turn


def _probes(text: Text, lines: list[int]) -> list[str]:
    """Long lines from all over those that are asked about."""
    if 0 < len(lines) < _NEARBY_LINES:
        lines = [*range(max(0, lines[0] - _NEARBY_LINES), lines[-1] + _NEARBY_LINES + 1)]
    long = [text.prints[n] for n in lines if n < len(text.prints)]
    long = [line for line in long if len(line) >= _LEAST_PROBE]
    step = max(3, -(-len(long) // _MOST_PROBES))
    return [max(long[start : start + step], key=len) for start in range(0, len(long), step)]


def _add_bare_lines(subject: Subject, won: dict[int, Match]) -> None:
    """A blank line or a lone bracket goes with the code above it, if one commit has both."""
    for line in sorted(subject.origins):
        follows_code = line - 1 in won and not subject.text.prints[line]
        if follows_code and subject.origins[line] == subject.origins[line - 1]:
            won[line] = won[line - 1]


def confidence(found: Iterable[Match]) -> float:
    strengths = [match.strength for match in found]
    return round(0.5 + 0.45 * sum(strengths) / len(strengths) / CERTAIN, 2)
