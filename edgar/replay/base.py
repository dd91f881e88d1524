"""Finding the commit that a session began on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from edgar.base.errors import EdgarError
from edgar.replay.events import Copied, Edited, Event, HeadMoved, Shown
from edgar.replay.paths import is_in_project
from edgar.replay.repository import HeadMove, Repository

_MOST_CANDIDATES = 100
_MOST_FILES = 30


class Start(NamedTuple):
    """What a session recorded of its start."""

    time: float
    commit: str
    branch: str


class Base(NamedTuple):
    sha: str
    is_guess: bool


def find_base(
    repository: Repository, start: Start, reflog: Sequence[HeadMove], events: Sequence[Event]
) -> Base:
    recorded = repository.commit(start.commit)
    if recorded:
        return Base(recorded.sha, is_guess=False)
    logged = [move for move in reflog if move.time <= start.time]
    if logged:
        return Base(logged[-1].sha, is_guess=False)
    if not repository.commits:
        raise EdgarError(f"{repository.checkout} has no commit yet.", "Fork without the files.")
    return Base(_best_fit(repository, start, events), is_guess=True)


def _best_fit(repository: Repository, start: Start, events: Sequence[Event]) -> str:
    """The commit that holds most of what the session first saw. Its branch and time break ties."""
    earlier = [commit for commit in repository.commits if commit.authored <= start.time]
    earlier.sort(key=lambda commit: -commit.authored)
    known = [commit.sha for commit in earlier or repository.commits]
    moves = (event for event in events if isinstance(event, HeadMoved))
    first_made = next((repository.commit(move.sha) for move in moves), None)
    parents = first_made.parents[:1] if first_made else []
    lines = (
        repository.ancestors(parents),
        repository.on_branch(start.branch),
        repository.ancestors([repository.head] if repository.head else []),
    )
    candidates = [
        sha for line in lines for sha in [s for s in known if s in line][:_MOST_CANDIDATES]
    ]
    candidates = list(dict.fromkeys([*candidates, *known[:_MOST_CANDIDATES]]))
    seen = _first_seen(repository, events)
    blobs = iter(repository.object_ids([f"{sha}:{path}" for sha in candidates for path in seen]))
    fit = {sha: sum([next(blobs) == blob for blob in seen.values()]) for sha in candidates}
    return max(candidates, key=fit.__getitem__)


def _first_seen(repository: Repository, events: Sequence[Event]) -> dict[str, str]:
    """The blobs of the files that the session saw before it edited them."""
    seen: dict[str, str] = {}
    edited = set()
    for event in events:
        if isinstance(event, Edited):
            edited.add(event.diff.path)
        elif isinstance(event, Copied | Shown) and event.text:
            is_new = event.path not in edited and event.path not in seen
            if is_new and is_in_project(event.path) and event.path.isprintable():
                seen[event.path] = repository.blob_id(event.text)
        if len(seen) == _MOST_FILES:
            break
    return seen
