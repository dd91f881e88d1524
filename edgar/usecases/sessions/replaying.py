"""Working out, from a session's transcripts and its repository, what its files held at a turn."""

from __future__ import annotations

import math
import os
from itertools import groupby
from typing import NamedTuple

from edgar.base.context import Context
from edgar.base.project import find_project
from edgar.base.text import count
from edgar.replay.base import Start, find_base
from edgar.replay.commits import with_head_moves
from edgar.replay.events import Committed
from edgar.replay.files import Files
from edgar.replay.paths import likely_root
from edgar.replay.repository import HeadMove, Repository
from edgar.replay.timeline import Timeline, Track, folder_of
from edgar.sessions.paths import ProjectPaths
from edgar.sessions.session import UNINDEXED, Session
from edgar.transcript.changes import file_changes
from edgar.transcript.flags import REPLY, RESULT
from edgar.transcript.history import History, Ref
from edgar.usecases.sessions.library import library_of
from edgar.usecases.sessions.outlining import paths_of, subagents_of


class Replayed(NamedTuple):
    files: Files
    #: What is in doubt beyond the files that it reports, in whole sentences.
    notes: list[str]


def replay(
    context: Context, session: Session, history: History, turn: int, repository: Repository
) -> Replayed:
    """`history` is whole, because later turns can confirm what an earlier one left."""
    trusted = is_own(session)
    paths = paths_of(context, session) if trusted else _strangers_paths(history, repository)
    parts = subagents_of(context, session, history)
    subagents = [Track(part.history, part.paths.relative, part.turn) for part in parts]
    timeline = Timeline(Track(history, paths.relative), subagents, trusted=trusted)
    scan = history.refs[0].file.scan
    start = Start(_first_time(history.refs), scan.start_commit, next(iter(scan.branches), ""))
    reflog = _reflog(history, repository) if trusted else []
    ended = _last_time(history.refs[: history.end_of_turn(turn)])
    moves = [move for move in reflog if start.time < move.time <= ended]
    events = with_head_moves(repository, timeline.events, moves, timeline.turn_at)
    files = Files(repository, find_base(repository, start, reflog, events))
    past = [event for event in events if event.turn <= turn]
    for event in past:
        files.take(event)
    files.look_ahead(events[len(past) :])
    notes = [problem.cause for problem in history.problems]
    return Replayed(files, notes + _notes(files, sum(isinstance(e, Committed) for e in past)))


def is_own(session: Session) -> bool:
    """Nothing on this machine is looked up by what a stranger's transcript says."""
    return not session.adopted and session.number != UNINDEXED


def original_history(context: Context, session: Session) -> History:
    """The history, with the turns that a continuation copied taken from their source.

    A copy has the time of its writing, and may be shortened. The turns keep this session's numbers.
    """
    library = library_of(context)
    history = library.history(session)
    links, ancestors = library.catalog.marks.continuations, library.sessions().ancestors(session)
    unused = {ancestor.key: ancestor for ancestor in ancestors}
    refs, shift = history.refs, 0
    while refs and (link := links.get(refs[0].file.source.session)) and link.parent in unused:
        source = library.history(unused.pop(link.parent))
        source = source if link.parent_turn is None else source.through(link.parent_turn)
        own = [ref for ref in refs if ref.turn > link.turns + shift]
        shift += link.turns - source.turns
        refs = [ref._replace(turn=ref.turn + shift) for ref in source.refs] + own
    if refs is history.refs or not refs:
        return history
    original = History(history.file, refs, problems=history.problems)
    added = len(refs) - len(history)
    original.rewound = {position + added: dropped for position, dropped in history.rewound.items()}
    return original


def _reflog(history: History, repository: Repository) -> list[HeadMove]:
    """Each checkout has its own. A fork can go on in another than its parent ran in."""
    stays = [list(refs) for _, refs in groupby(history.refs, lambda ref: folder_of(ref.file))]
    moves: list[HeadMove] = []
    for refs in stays:
        since = 0 if refs is stays[0] else _first_time(refs)
        until = math.inf if refs is stays[-1] else _last_time(refs)
        folder = folder_of(refs[0].file)
        project = find_project(folder) if os.path.isdir(folder) else None
        if project and project.git_dir == repository.git_folder:
            logged = Repository(project.checkout).head_moves()
            moves += [move for move in logged if since <= move.time <= until]
    return moves


def _first_time(refs: list[Ref]) -> float:
    times = (ref.load().time for ref in refs[:20])
    return next(filter(None, times), refs[0].file.scan.started)


def _last_time(refs: list[Ref]) -> float:
    """When the agent last worked."""
    return next((ref.load().time for ref in reversed(refs) if ref.flags & (REPLY | RESULT)), 0.0)


def _strangers_paths(history: History, repository: Repository) -> ProjectPaths:
    folder = folder_of(history.refs[0].file)
    whole = ProjectPaths(folder, [])
    edited = [whole.relative(change.path) for change in file_changes(history)]
    tracked = repository.tree(repository.head) if repository.head else {}
    return ProjectPaths(folder, [likely_root(edited, tracked) or folder])


def _notes(files: Files, lost_commits: int) -> list[str]:
    notes = []
    if files.head_is_guess:
        notes.append(
            f"Commit {files.head[:7]} is a guess, and so are the files that are not listed."
        )
    if lost_commits:
        notes.append(f"Not in the repository: {count(lost_commits, 'commit')} of the session.")
    if files.disturbance:
        notes.append("Commands that it ran may have changed other files too.")
    if files.left_out:
        left_out = count(len(files.left_out), "edited file")
        notes.append(f"Left out: {left_out} outside the project, or in `.git`.")
    return notes
