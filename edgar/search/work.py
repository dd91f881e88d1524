"""The documents for what a session did: one for each commit, and one for each changed file."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from edgar.redact import redact, redact_all
from edgar.search.documents import COMMIT, FILE, FIRST_WORK_SLOT, Document, document_id
from edgar.sessions.paths import ProjectPaths
from edgar.transcript.changes import commits, file_changes
from edgar.transcript.commits import subjects_in
from edgar.transcript.flags import PERSON_ONLY
from edgar.transcript.history import History

_MOST_CHARACTERS = 500


class _Work(NamedTuple):
    position: int
    role: int
    text: str


def changes_by_path(history: History) -> dict[str, list[int]]:
    """For each redacted path that was changed, the positions of the calls that did it."""
    positions = defaultdict(list)
    for change in file_changes(history):
        if change.succeeded:
            positions[change.path].append(change.position)
    return dict(zip(redact_all(list(positions)), positions.values(), strict=True))


def work_documents(
    history: History, changes: dict[str, list[int]], cwd: str, start: int
) -> list[Document]:
    """Those of the messages from `start` on. A file is found at its first change."""
    done = sorted([*_files(changes, cwd, start), *_commits(history), *_unanswered_commits(history)])
    documents: list[Document] = []
    seen = set()
    for position, role, text in done:
        if position < start or not text or text in seen:
            continue
        seen.add(text)
        ref = history.refs[position]
        clean = (redact(text) if role == COMMIT else text)[:_MOST_CHARACTERS]
        own_id = document_id(FIRST_WORK_SLOT + len(documents), clean, role)
        flags = ref.flags & PERSON_ONLY
        documents.append(Document(own_id, position, ref.turn, 0, flags, 0.0, 0, clean))
    return documents


def _files(changes: dict[str, list[int]], cwd: str, start: int) -> Iterator[_Work]:
    if not changes:
        return
    # The folder's own words would match every file in it.
    paths = ProjectPaths(cwd, [cwd])
    for path, positions in changes.items():
        if positions[-1] >= start:
            yield _Work(positions[bisect_left(positions, start)], FILE, paths.relative(path))


def _commits(history: History) -> Iterator[_Work]:
    return (_Work(commit.position, COMMIT, commit.subject) for commit in commits(history))


def _unanswered_commits(history: History) -> Iterator[_Work]:
    """A transcript can end before git has answered, and the commit is often made all the same."""
    scan = history.file.scan
    waiting = set(scan.open_calls.values()).difference(scan.edits)
    if not waiting:
        return
    for position, ref in enumerate(history.refs):
        if ref.entry in waiting and ref.file is history.file:
            for call in history.file.recorded_message(ref.entry).blocks:
                if call.kind == "tool_call" and call.call_id in scan.open_calls:
                    yield from (_Work(position, COMMIT, s) for s in subjects_in(call.arguments))
