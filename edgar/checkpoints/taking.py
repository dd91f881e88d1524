"""Taking a snapshot of a checkout."""

from __future__ import annotations

import os
import shutil
import stat
from pathlib import Path
from typing import NamedTuple

from edgar.base.errors import EdgarError
from edgar.base.git import GitError, run_git
from edgar.base.home import Home
from edgar.checkpoints.listing import list_files, statuses
from edgar.checkpoints.records import MAX_DELAY_SECONDS, Record, Records, folder_of, reply_digest
from edgar.checkpoints.store import Index, store_of
from edgar.transcript.source import SessionKey

MAX_FILE_BYTES = 10 * 10**6
#: From this many new files on, one pack is quicker and smaller than a file for each.
_PACKED_FROM = 100


class TurnEnd(NamedTuple):
    time: float
    session: SessionKey
    reply: str


class _Snapshot(NamedTuple):
    tree: str
    skipped: list[str]
    #: The paths that may differ from the checkout's last snapshot.
    touched: set[str]


def take(home: Home, git_dir: Path, checkout: Path, end: TurnEnd, cap: int) -> None:
    """`cap` is the most bytes that all checkpoints may take."""
    records, store = Records(home), store_of(home, git_dir)
    records.check_version()
    head = run_git(checkout, "rev-parse", "--quiet", "--verify", "HEAD", offline=True).strip()
    name = os.fsencode(checkout).decode(errors="replace")
    with store.locked(), store.index(checkout) as index:
        store.clear_leftovers()
        store.create()
        saved = store.saved_index(checkout)
        if saved.exists():
            # With its time, by which git knows the files that were changed just as it was written.
            shutil.copy2(saved, index.path)
        try:
            snapshot = _store_files(home, index, checkout, cap)
        except GitError:
            saved.unlink(missing_ok=True)  # If it was the cause, the next turn does without it.
            raise
        since, touched = end.time - MAX_DELAY_SECONDS, snapshot.touched
        # Another session's snapshot may have been the first to see a change after this turn.
        for other in records.between(since):
            if other.checkout == name:
                touched.update(other.recent)
        # In this order, so that after a kill nothing names an object which pruning would delete.
        store.hold(snapshot.tree)
        record = Record(
            time=end.time,
            session=end.session,
            reply=reply_digest(end.reply),
            store=store.name,
            checkout=name,
            tree=snapshot.tree,
            base_commit=head,
            skipped=snapshot.skipped,
            recent=_changed_since(checkout, touched, since),
        )
        records.add(record)
        if index.path.exists():
            index.path.chmod(0o600)
            index.path.replace(saved)


def _store_files(home: Home, index: Index, checkout: Path, cap: int) -> _Snapshot:
    files, skipped = list_files(checkout)
    own_folder = folder_of(home).resolve()
    if own_folder.is_relative_to(checkout):
        prefix = f"{own_folder.relative_to(checkout).as_posix()}/"
        files = {path for path in files if not path.startswith(prefix)}
    stored = set(index.paths("ls-files"))
    unchanged = (stored & files) - set(index.paths("diff-files", "--name-only"))
    added, size = set(), 0
    for path, status in statuses(checkout, files - unchanged).items():
        is_readable = stat.S_ISLNK(status.st_mode) or os.access(checkout / path, os.R_OK)
        if is_readable and status.st_size <= MAX_FILE_BYTES:
            added.add(path)
            size += status.st_size
        else:
            skipped.add(path)
    if size > cap:
        raise EdgarError(
            f"{checkout} has {size / 1e6:,.0f} MB of new files, more than checkpoints may take.",
            "Have git ignore some, or raise the setting `checkpoint_megabytes`.",
        )
    if removed := stored - unchanged - added:
        index.git("update-index", "--force-remove", "-z", "--stdin", paths=removed)
    if added:
        packing = ("-c", "core.bigFileThreshold=1") if len(added) >= _PACKED_FROM else ()
        options = ("--add", "--remove", "--replace", "-z", "--stdin")
        index.git(*packing, "update-index", *options, paths=sorted(added))
    touched = ((stored | files) - unchanged) - skipped
    return _Snapshot(index.git("write-tree").strip(), sorted(skipped), touched)


def _changed_since(checkout: Path, paths: set[str], since: float) -> dict[str, float]:
    times = {path: _change_time(os.path.join(checkout, path)) for path in paths}
    return {path: time for path, time in times.items() if time > since}


def _change_time(path: str) -> float:
    """A file that is gone was deleted no later than the folder above it last changed."""
    while True:
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            path = os.path.dirname(path)
        else:
            # On Windows, the first is when the file was created.
            return status.st_mtime if os.name == "nt" else status.st_ctime
