"""Waiting, without using the CPU, until a session may have changed."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator

from edgar.base import log
from edgar.sessions.roots import Root

# How often to look for an agent's folder that did not exist, and to poll where nothing tells.
_POLL_SECONDS = 2


def changes(roots: Callable[[], list[Root]], stop: threading.Event) -> Iterator[None]:
    """Yield after each burst of changes, until `stop` is set."""
    has_failed = False
    while not stop.is_set():
        try:
            yield from _watch(roots, stop)
        except (OSError, RuntimeError) as error:  # Out of watches, or a file system without any.
            if not has_failed:
                log.fault("Cannot watch the agents' folders, so they are polled", error)
            has_failed = True
            if not stop.wait(_POLL_SECONDS):
                yield


def _watch(roots: Callable[[], list[Root]], stop: threading.Event) -> Iterator[None]:
    """Ends when other folders have to be watched."""
    import logging

    import watchfiles

    logging.getLogger("watchfiles").disabled = True
    folders = _existing(roots())
    # A folder that comes or goes has no suffix.
    suffixes = {"", *(suffix for root in roots() for suffix in root.agent.suffixes)}
    bursts = watchfiles.watch(
        *folders,
        watch_filter=lambda _, path: os.path.splitext(path)[1] in suffixes,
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
        if _existing(roots()) != folders:
            yield
            return


def _existing(roots: list[Root]) -> list[str]:
    return [str(root.folder) for root in roots if os.path.exists(root.folder)]
