"""Finding, in the repository, the commits that were made while a session ran."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from edgar.replay.events import Committed, Event, HeadMoved
from edgar.replay.repository import GitCommit, HeadMove, Repository

#: Git rounds its times down to the second.
_SLACK_SECONDS = 2


def with_head_moves(
    repository: Repository,
    events: Sequence[Event],
    reflog: Sequence[HeadMove],
    turn_at: Callable[[float], int],
) -> list[Event]:
    """Put a `HeadMoved` for each commit that is found, and for each entry of `reflog`."""
    found = [_as_head_move(repository, e) if isinstance(e, Committed) else e for e in events]
    own = {event.sha for event in found if isinstance(event, HeadMoved)}
    for move in reflog:
        if not (move.is_commit and move.sha in own):
            paths = repository.changed_paths(move.sha) if move.is_commit else None
            found.append(HeadMoved(turn_at(move.time), move.time, move.sha, paths))
    return sorted(found, key=lambda event: (event.turn, event.time))


def _as_head_move(repository: Repository, made: Committed) -> Event:
    """It stays as it is if the repository no longer has it."""
    commit = _find(repository, made)
    if commit is None:
        return made
    has_its_hash = bool(made.sha) and commit.sha.startswith(made.sha)
    is_original = has_its_hash or commit.committed <= made.time + _SLACK_SECONDS
    paths = repository.changed_paths(commit.sha)
    return HeadMoved(made.turn, made.time, commit.sha, paths, is_original)


def _find(repository: Repository, made: Committed) -> GitCommit | None:
    """By its hash, or else by its subject and author's time, which outlast a rebase."""
    by_hash = repository.commit(made.sha)
    if by_hash:
        return by_hash
    earliest, latest = made.began - _SLACK_SECONDS, made.time + _SLACK_SECONDS
    matches = [
        commit
        for commit in repository.commits
        if earliest <= commit.authored <= latest and commit.subject.startswith(made.subject)
    ]
    if not made.subject and len({commit.subject for commit in matches}) > 1:
        return None
    return min(matches, key=lambda commit: commit.committed, default=None)
