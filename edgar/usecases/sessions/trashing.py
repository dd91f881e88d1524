"""Sending sessions to the system's trash. Nothing is ever deleted outright."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import count, one_line
from edgar.sessions.catalog import Catalog, own_sessions_folder
from edgar.sessions.session import UNINDEXED
from edgar.sessions.trash import TrashPlan, paths_to_trash, plan
from edgar.transcript.history import History
from edgar.transcript.source import Source
from edgar.usecases.sessions.library import library_of, reads_index

#: An agent that appends by opening and closing the file shows only in its time.
QUIET_SECONDS = 60


@reads_index
def plan_trash(context: Context, names: Sequence[str]) -> TrashPlan:
    """Raises if the sessions cannot go, so that nobody is asked in vain."""
    library = library_of(context)
    sessions = list(dict.fromkeys(library.find(name) for name in names))
    for session in sessions:
        if session.number == UNINDEXED:
            raise EdgarError(f"{session.path} is not in any agent's folder.", "Delete it yourself.")
    catalog = library.new_catalog()
    planned = plan(catalog, library.sessions(), sessions)
    paths_to_trash(catalog, planned)
    _refuse_busy(catalog, planned.sources)
    return planned


def trash_question(planned: TrashPlan) -> str:
    first = planned.sessions[0]
    what = f"“{one_line(first.title, 50) or first.id}”"
    if len(planned.sessions) > 1:
        what = count(len(planned.sessions), "session")
    return f"Send {what} to the trash?{_retention(planned)}"


def trash(context: Context, planned: TrashPlan) -> str:
    library = library_of(context)
    catalog = library.new_catalog()
    _refuse_busy(catalog, planned.sources)  # The question may have been open for a while.
    for source in planned.sources:
        if source.key in planned.retained:
            catalog.keep(catalog.read(source), for_fork=True)
    for copy in map(library.read, planned.copies):
        if copy.scan.spills:
            catalog.keep(copy)
    _send(paths_to_trash(catalog, planned))
    for key in planned.retained:
        catalog.kept.retain(key)
    return f"Sent {count(len(planned.sessions), 'session')} to the trash.{_retention(planned)}"


def _retention(planned: TrashPlan) -> str:
    if not planned.forks:
        return ""
    return f" A hidden copy is retained for the {count(len(planned.forks), 'fork')} that need it."


def _send(paths: list[Path]) -> None:
    from send2trash import send2trash

    for done, path in enumerate(paths):
        try:
            send2trash(path)
        except OSError as error:
            state = (
                f"{done} of {len(paths)} items are in the trash" if done else "Nothing was deleted"
            )
            raise EdgarError(
                f"No trash works for {path} ({error.strerror or error}). {state}.",
                "Mend the trash folder, or delete the file yourself.",
            ) from None


def _refuse_busy(catalog: Catalog, sources: list[Source]) -> None:
    written = _files_open_for_writing()
    for source in sources:
        is_recent = abs(time.time() - os.stat(source.path).st_mtime) < QUIET_SECONDS
        if os.path.realpath(source.path) in written or (is_recent and _may_go_on(catalog, source)):
            raise EdgarError(
                f"{source.id} is being written, or was within the last minute.",
                "Close the agent, wait, and try again.",
            )


def _may_go_on(catalog: Catalog, source: Source) -> bool:
    """One of edgar's own transcripts is at rest between turns."""
    if Path(source.path).parent != own_sessions_folder(catalog.home):
        return True
    history = History(catalog.read(source)).extend()
    return not history.file.scan.adopted and history.finished_turns < history.turns


def _files_open_for_writing() -> set[str]:
    """Where there is a /proc to tell."""
    paths = set()
    for handle in Path("/proc").glob("[0-9]*/fd"):
        with suppress(OSError):  # Other people's processes are closed, and any can end meanwhile.
            for entry in list(os.scandir(handle)):
                with suppress(OSError):
                    if entry.stat(follow_symlinks=False).st_mode & 0o200:
                        paths.add(os.readlink(entry.path))
    return paths
