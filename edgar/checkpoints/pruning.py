"""Deleting checkpoints, on request or to stay under the cap."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from contextlib import suppress

from edgar.base import log
from edgar.base.git import GitError
from edgar.base.home import Home
from edgar.checkpoints.records import Record, Records, folder_of
from edgar.checkpoints.store import Store, all_stores

#: Pruning goes down to this share of the cap, so that it is not due again at the next turn.
_ROOM_SHARE = 0.8
#: The share of the checkpoints that goes before the size is measured again.
_STEP_SHARE = 0.2


def size(home: Home) -> int:
    """The bytes that all checkpoints take on disk."""
    total = 0
    for folder, _, names in os.walk(folder_of(home)):
        for name in names:
            with suppress(FileNotFoundError):  # A snapshot may be under way.
                status = os.lstat(os.path.join(folder, name))
                total += max(status.st_size, getattr(status, "st_blocks", 0) * 512)
    return total


def prune(home: Home, going: Sequence[Record]) -> None:
    """Delete these, and free the space of all that no checkpoint needs."""
    # The records go first, so that a kill leaves none without its files.
    Records(home).remove(going)
    if errors := _collect(home, all_stores(home)):
        raise errors[0]


def keep_under(home: Home, cap: int) -> None:
    """If they take more than `cap` bytes, pack them, then delete the oldest until there is room."""
    if size(home) <= cap:
        return
    _collect(home, all_stores(home))
    records = Records(home)
    while size(home) > cap * _ROOM_SHARE and (left := records.between()):
        if len(left) == 1 and size(home) <= cap:
            return
        going = left[: math.ceil(len(left) * _STEP_SHARE)]
        records.remove(going)
        _collect(home, [Store(home, name) for name in {record.store for record in going}])


def _collect(home: Home, stores: list[Store]) -> list[GitError]:
    """A damaged store does not hold up the others. It goes whole with its last checkpoint."""
    errors = []
    for store in stores:
        with store.locked():
            # They are read under the lock, or a snapshot that was just taken could be missed.
            records = Records(home).between()
            try:
                store.keep_only({record.tree for record in records if record.store == store.name})
            except GitError as error:
                log.fault("Cannot prune checkpoints", error)
                errors.append(error)
    return errors
