"""Waiting, without using the CPU, until a session may have changed."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator

from edgar.base.context import Context
from edgar.usecases.sessions.library import library_of

_SUFFIXES = (".jsonl", ".json", ".zst", ".db", ".db-wal", "")
# How often to look for an agent's folder that did not exist, and to poll where nothing tells.
_POLL_SECONDS = 2


def changes(context: Context, stop: threading.Event) -> Iterator[None]:
    """Yield after each burst of changes, until `stop` is set."""
    import logging

    import watchfiles

    logging.getLogger("watchfiles").disabled = True
    while not stop.is_set():
        folders = _folders(context)
        try:
            bursts = watchfiles.watch(
                *folders,
                watch_filter=lambda _, path: os.path.splitext(path)[1] in _SUFFIXES,
                debounce=700,
                step=150,
                stop_event=stop,
                rust_timeout=_POLL_SECONDS * 1000,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            for number, burst in enumerate(bursts):
                # The first look also covers what changed before the watch was set up.
                if burst or not number:
                    yield
                if _folders(context) != folders:
                    yield
                    break
        except (OSError, RuntimeError):  # Out of watches, or a file system that has none.
            if not stop.wait(_POLL_SECONDS):
                yield


def _folders(context: Context) -> list[str]:
    folders = library_of(context).catalog.folders()
    return [str(folder) for _, folder in folders if os.path.isdir(folder)]
