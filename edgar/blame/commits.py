"""Which sessions are behind a commit: those that wrote its lines, and the one that made it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby

from edgar.blame.authors import Subject, is_inherited, seniority
from edgar.blame.matching import Text
from edgar.blame.prints import print_of
from edgar.blame.records import OwnCommit
from edgar.blame.repository import ChangedFile, GitCommit, Origin
from edgar.blame.store import Store
from edgar.sessions.session import Session
from edgar.transcript.source import SessionKey

#: How long before and after a call its commit can be dated. Hooks and approvals take minutes.
_SECONDS_BEFORE_CALL = 60
_SECONDS_AFTER_CALL = 900
_LEAST_MOVED = 12


def subjects_of(commit: GitCommit, files: list[ChangedFile]) -> Iterator[Subject]:
    """Each file, with the lines that the commit neither moved nor only reformatted."""
    olds = [Text([line[1:] for line in file.lines if line[0] != "+"]) for file in files]
    removed = ["".join(print_of(line[1:]) for line in f.lines if line[0] == "-") for f in files]
    removed_anywhere = "\n".join(removed)
    for file, old, removed_here in zip(files, olds, removed, strict=True):
        marked = [line for line in file.lines if line[0] != "-"]
        text = Text([line[1:] for line in marked])
        is_added = [line[0] == "+" for line in marked]
        written = []
        for added, group in groupby(range(len(marked)), is_added.__getitem__):
            run = list(group)
            code = "".join(text.prints[n] for n in run)
            is_moved = len(code) >= _LEAST_MOVED and code in removed_anywhere
            if added and not is_moved and code != removed_here and text.joined != old.joined:
                written += run
        origin = Origin(commit.sha, commit.authored, commit.committed, file.path)
        old_paths = [file.old_path] if file.old_path != "/dev/null" else []
        yield Subject(file.path, text, dict.fromkeys(written, origin), old_paths, old.joined)


def removals_of(commit: GitCommit, files: list[ChangedFile]) -> Iterator[Subject]:
    """Each file as it was, with the lines that the commit took out for good."""
    opposite = {"+": "-", "-": "+", " ": " "}
    undone = [
        ChangedFile(file.old_path, file.path, [opposite[line[0]] + line[1:] for line in file.lines])
        for file in files
    ]
    return (subject._replace(is_removal=True) for subject in subjects_of(commit, undone))


def maker_of(
    commit: GitCommit, store: Store, sessions: Mapping[SessionKey, Session]
) -> OwnCommit | None:
    """Known by its hash or, since a rebase changes that, by its subject and its author's date."""
    subject = print_of(commit.subject)

    def has_hash(made: OwnCommit) -> bool:
        return bool(made.sha) and commit.sha.startswith(made.sha)

    def is_alike(made: OwnCommit) -> bool:
        in_time = -_SECONDS_BEFORE_CALL <= commit.authored - made.time <= _SECONDS_AFTER_CALL
        return in_time and bool(subject) and made.subject == subject

    def doubt(made: OwnCommit) -> tuple[object, ...]:
        session, delay = sessions[made.session], abs(commit.authored - made.time)
        return is_inherited(session, made.turn), not has_hash(made), delay, seniority(session)

    ours = (made for made in store.commits() if made.session in sessions)
    return min((made for made in ours if has_hash(made) or is_alike(made)), key=doubt, default=None)
