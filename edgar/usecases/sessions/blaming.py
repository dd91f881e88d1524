"""Finding the session, turn and request behind lines of code, or behind a commit."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.base.errors import EdgarError, UsageError, as_edgar_error
from edgar.base.files import file_inside
from edgar.base.paths import real_path
from edgar.base.project import Project, find_project
from edgar.base.text import count, encoding_of, one_line, well_formed
from edgar.base.when import iso
from edgar.blame.authors import Authors, Subject, confidence
from edgar.blame.matching import Match, Text
from edgar.blame.records import OwnCommit, Passage
from edgar.blame.repository import Repository, require_repository
from edgar.blame.store import Store, with_store
from edgar.search import stored
from edgar.search.documents import Document, requests_of
from edgar.sessions.session import Session
from edgar.transcript.flags import PERSON_ONLY
from edgar.transcript.source import SessionKey
from edgar.usecases.sessions.library import Library, library_of, reads_index

MOST_FILE_BYTES = 4 * 2**20
#: A session that did not make a commit is named if sessions wrote this much of its new code.
_LEAST_SHARE = 0.1
#: Lines above those asked for, which a lone bracket may belong to.
_LINES_ABOVE = 10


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
    made_commit: bool = False

    @property
    def line_count(self) -> int:
        return sum(map(len, self.lines.values()))


class FileBlame(NamedTuple):
    #: From the top of the checkout.
    path: str
    lines: list[str]
    #: The numbers of the lines that were asked for, from 1.
    asked: range
    #: Best first.
    credits: list[Credit]


class CommitBlame(NamedTuple):
    sha: str
    subject: str
    credits: list[Credit]


class _Line(NamedTuple):
    path: str
    number: int
    match: Match


def blame(
    context: Context, target: str | None, revision: str | None, *, only_here: bool = False
) -> FileBlame | CommitBlame:
    if target and not revision:
        return blame_file(context, target, only_here=only_here)
    if revision and not target:
        return blame_commit(context, revision, only_here=only_here)
    raise UsageError("Blame takes either a file or a commit.", "Name one of the two.")


@reads_index
def blame_file(
    context: Context, target: str, *, whole: bool = False, only_here: bool = False
) -> FileBlame:
    """`target` is `PATH`, `PATH:LINE` or `PATH:FIRST-LAST`. With `whole`, all lines get credits.

    `only_here` keeps to the files and the sessions of the current project.
    """
    name, numbers = _split_target(context, target)
    file = Path(real_path(context.cwd / os.path.expanduser(name)))
    if only_here and not file.is_relative_to(context.project.checkout):
        raise EdgarError(f"`{one_line(name, 200)}` is not in this project.", "Name a file that is.")
    project = context.project if only_here else _project_of(context, file)
    lines = _read_lines(file, name)
    asked = numbers or range(1, len(lines) + 1)
    if asked.start > len(lines) and numbers:
        raise UsageError(f"{name} has {count(len(lines), 'line')}.", "Name one of those.")
    asked = range(asked.start, min(asked.stop, len(lines) + 1))
    credited = range(1, len(lines) + 1) if whole else asked
    path, library = file.relative_to(project.checkout).as_posix(), library_of(context)
    sessions = _sessions_of(library, project, only_here)

    def find(store: Store) -> list[_Line]:
        _catch_up(store, library, sessions.values())
        text, origins = Text(lines), {}
        wanted = range(max(0, credited.start - 1 - _LINES_ABOVE), credited.stop - 1)
        if project.git_dir:
            origins = Repository(project.checkout).origins(store, path, text.prints, wanted)
        old_paths = {origin.path for origin in origins.values()}
        subject = Subject(well_formed(path), text, {n: origins.get(n) for n in wanted}, old_paths)
        read = partial(_working_text, project.checkout)
        won = Authors(store, sessions, project.checkout, read).of(subject)
        return [_Line(path, n + 1, match) for n, match in won.items() if n + 1 in credited]

    found = with_store(context.home, find) if sessions and lines else []
    return FileBlame(path, lines, asked, _credits(library, found, None, sessions))


@reads_index
def blame_commit(context: Context, revision: str, *, only_here: bool = False) -> CommitBlame:
    from edgar.blame.commits import maker_of, subjects_of

    project, library = context.project, library_of(context)
    repository = require_repository(project.checkout, project.git_dir)
    commit, sessions = repository.commit(revision), _sessions_of(library, project, only_here)
    subjects = list(subjects_of(commit, repository.changed_files(commit.sha)))

    def find(store: Store) -> list[Credit]:
        _catch_up(store, library, sessions.values())
        authors = Authors(
            store, sessions, project.checkout, partial(repository.text_at, commit.sha)
        )
        found, explained, written = [], 0, 0
        for subject in subjects:
            won = authors.of(subject)
            found += [_Line(subject.path, n + 1, match) for n, match in won.items()]
            explained += sum(bool(subject.text.prints[n]) for n in won)
            written += sum(bool(subject.text.prints[n]) for n in subject.origins)
        maker = maker_of(commit, store, sessions)
        if maker is None and explained < written * _LEAST_SHARE:
            return []
        return _credits(library, found, maker, sessions)

    return CommitBlame(commit.sha, commit.subject, with_store(context.home, find))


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


def _split_target(context: Context, target: str) -> tuple[str, range | None]:
    """A compiler's `PATH:LINE:COLUMN` and a web page's `PATH#L1-L2` are understood too."""
    found = re.fullmatch(r"(?s)(.+?)(?::|#L)(\d{1,9})(?:[-,]L?(\d{1,9})|:\d+)?:?", target)
    if not found or os.path.lexists(context.cwd / target):
        return target, None
    first, last = int(found[2]), int(found[3] or found[2])
    if not 0 < first <= last:
        cause = f"`{one_line(target, 200)}` names no line."
        raise UsageError(cause, "Lines count from 1, as in PATH:12 or PATH:12-20.")
    return found[1], range(first, last + 1)


def _project_of(context: Context, file: Path) -> Project:
    project = find_project(file.parent, context.home)
    is_in_plain_folder = not project.git_dir and file.is_relative_to(context.project.checkout)
    return context.project if is_in_plain_folder else project


def _read_lines(file: Path, name: str) -> list[str]:
    name = one_line(name, 200)
    if not os.path.isfile(file):
        cause = f"`{name}` is a folder." if os.path.isdir(file) else f"There is no file `{name}`."
        raise EdgarError(cause, "Name a file, as PATH, PATH:12 or PATH:12-20.")
    if file.stat().st_size > MOST_FILE_BYTES:
        cause = f"`{name}` is over {MOST_FILE_BYTES >> 20} MiB."
        raise EdgarError(cause, "Ask about one of its commits instead.")
    text = _decoded(file.read_bytes())
    if "\0" in text:
        raise EdgarError(f"`{name}` is not text.", "Ask about one of its commits instead.")
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _decoded(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff")


def _working_text(checkout: Path, path: str) -> str:
    file = file_inside(checkout, path)
    return _decoded(file.read_bytes()) if file and file.stat().st_size <= MOST_FILE_BYTES else ""


def _sessions_of(library: Library, project: Project, only_here: bool) -> dict[SessionKey, Session]:
    """Private ones too, so that what they wrote is not put down to another session."""
    roots = library.projects.roots_of(project)
    folders = {project.checkout.as_posix(), project.root.as_posix()}
    visitors = set() if only_here else stored.editors_under(library.index, folders)
    return {
        session.key: session
        for session in library.sessions()
        if session.listed and (session.project in roots or session.number in visitors)
    }


def _catch_up(store: Store, library: Library, sessions: Iterable[Session]) -> None:
    """Read the sessions that are new to blame, or have changed."""
    known, stamps = store.stamps(), stored.stamps(library.index)
    store.remove(known.keys() - stamps.keys())
    stale = [s for s in sessions if known.get(s.key) != stamps.get(s.key) and not s.unreadable]
    for done, session in enumerate(stale, 1):
        from edgar.blame.extract import Extraction

        try:
            extraction = Extraction(session, library.history(session))
            passages, commits = list(extraction.passages()), extraction.commits()
        except (OSError, EdgarError) as error:
            library.catalog.problems.append(as_edgar_error(error))
        else:
            store.replace(session.key, stamps.get(session.key, 0), passages, commits)
        if library.progress:
            library.progress(done, len(stale))


class _Turn(NamedTuple):
    session: SessionKey
    number: int


def _credits(
    library: Library,
    found: list[_Line],
    maker: OwnCommit | None,
    sessions: dict[SessionKey, Session],
) -> list[Credit]:
    """The session with most lines comes first, and of its turns the one with most."""
    requests = cache(lambda key: requests_of(library.index, sessions[key].number))
    turn_of = cache(partial(_callers_turn, sessions, requests))
    by_turn: dict[_Turn, list[_Line]] = defaultdict(list)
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
        for path, number, _ in sorted(lines, key=lambda line: (line.path, line.number)):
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
        )
        credits.append(credit)
    totals: Counter[SessionKey] = Counter()
    for credit in credits:
        totals[credit.session.key] += credit.line_count + credit.made_commit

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
