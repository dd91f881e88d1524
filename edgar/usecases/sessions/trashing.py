"""Sending sessions to the system's trash. Nothing is ever deleted outright."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from edgar.agents import AGENTS
from edgar.agents.agent import entries
from edgar.agents.opencode import is_database
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import count, one_line
from edgar.search.sessions import Session
from edgar.sessions.catalog import own_sessions_folder
from edgar.transcript.source import Source
from edgar.usecases.sessions.library import FOREIGN, library_of, reads_index
from edgar.usecases.sessions.marking import with_subagents

#: An agent that appends by opening and closing the file shows only in its time.
QUIET_SECONDS = 60


class TrashPlan(NamedTuple):
    sessions: list[Session]
    #: The agents' own files, of those sessions and their subagents.
    files: list[Source]
    #: The (agent, key) of kept files that go along, and of those that stay for `forks`.
    released: set[tuple[str, str]]
    retained: set[tuple[str, str]]
    forks: list[Session]
    #: Native copies that read spilled output from a folder that goes.
    borrowers: list[Session]

    @property
    def question(self) -> str:
        first = self.sessions[0]
        what = f"“{one_line(first.title, 50) or first.id}”"
        what = what if len(self.sessions) == 1 else count(len(self.sessions), "session")
        return f"Send {what} to the trash?{self._retention()}"

    @property
    def message(self) -> str:
        return f"Sent {count(len(self.sessions), 'session')} to the trash.{self._retention()}"

    def _retention(self) -> str:
        forks = count(len(self.forks), "fork")
        return f" A hidden copy is retained for the {forks} that need it." if self.forks else ""


@reads_index
def plan_trash(context: Context, names: Sequence[str]) -> TrashPlan:
    library = library_of(context)
    catalog, everything = library.new_catalog(), library.sessions()
    sessions = list(dict.fromkeys(library.find(name) for name in names))
    if foreign := next((s for s in sessions if s.number == FOREIGN), None):
        raise EdgarError(f"{foreign.path} is not in any agent's folder. Delete it yourself.")
    going = {member.id: member for s in sessions for member in with_subagents(context, s)}
    sources = [s for s in (*catalog.sessions.values(), *catalog.superseded) if s.id in going]
    files = [source for source in sources if not catalog.kept.holds(source)]
    _refuse_busy(context, files)
    owners = {key: catalog.kept.note(*key).get("id") for key in catalog.kept.keys}
    owners |= {(source.agent, source.key): source.id for source in sources}
    dependants = [s for s in everything.by_id.values() if s.base_key and s.id not in going]
    forks = [s for s in dependants if owners.get((s.base_agent or "", s.base_key or "")) in going]
    for fork in forks:
        own = Path(fork.path).parent == own_sessions_folder(context.home)
        if not own and (fork.agent, fork.key) in catalog.files:
            raise EdgarError(
                f"The {fork.agent} session {fork.id} continues this file, and would break "
                "without it. Trash that one first, or both together."
            )
    # A fork that stays needs its whole chain. What was retained for one that goes can go too.
    needed: set[str | None] = set()
    for session in dependants:
        while session.listed or session.id in needed:
            owner = owners.get((session.base_agent or "", session.base_key or ""))
            if owner in needed or owner not in everything.by_id:
                break
            needed.add(owner)
            session = everything.by_id[owner]
    unneeded = (going.keys() | catalog.retained) - needed
    origins = {session.origin for session in going.values() if session.origin}
    copies = [s for s in library.sessions().by_id.values() if s.origin in origins and s.listed]
    return TrashPlan(
        sessions,
        files,
        released={key for key in catalog.kept.keys if owners[key] in unneeded},
        retained={key for key, owner in owners.items() if owner in going and owner in needed},
        forks=[fork for fork in forks if fork.listed or fork.id in needed],
        borrowers=[s for s in copies if s.id not in going and library.read(s).scan.spills],
    )


def trash(context: Context, plan: TrashPlan) -> str:
    library = library_of(context)
    catalog = library.new_catalog()
    _refuse_busy(context, plan.files)  # The question may have been open for a while.
    for source in plan.files:
        if (source.agent, source.key) in plan.retained:
            (file := catalog.open(source)).read()
            catalog.keep(file, for_fork=True)
    for borrower in plan.borrowers:
        catalog.keep(library.read(borrower))
    paths = [Path(source.path) for source in plan.files]
    paths += [side for source in plan.files for side in AGENTS[source.agent].side_files(source)]
    paths += [catalog.kept.folder(*key) for key in sorted(plan.released)]
    # A subagent's file goes inside its caller's folder, so that both can be restored together.
    listed = set(paths)
    _send([path for path in paths if listed.isdisjoint(path.parents) and os.path.lexists(path)])
    for key in plan.retained:
        catalog.kept.retain(*key)
    return plan.message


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
                f"No trash works for {path} ({error.strerror or error}). {state}. "
                "Mend the trash folder, or delete the file yourself."
            ) from None


def _refuse_busy(context: Context, files: list[Source]) -> None:
    written = _files_open_for_writing()
    for source in files:
        if is_database(source.path):
            raise EdgarError(
                f"{source.id} is in OpenCode's database, which edgar never changes. "
                f"Use `opencode session delete {source.id}`, or archive it with `edgar mark`."
            )
        own = Path(source.path).parent == own_sessions_folder(context.home)
        idle = time.time() - os.stat(source.path).st_mtime
        if os.path.realpath(source.path) in written or (
            abs(idle) < QUIET_SECONDS and (not own or _in_mid_turn(context, source))
        ):
            raise EdgarError(
                f"{source.id} is being written, or was within the last minute. "
                "Close the agent, wait, and try again."
            )


def _in_mid_turn(context: Context, source: Source) -> bool:
    from edgar.transcript.history import History

    file = library_of(context).catalog.open(source)
    file.read()
    history = History(file).extend()
    return not file.scan.adopted and history.finished_turns < history.turns


def _files_open_for_writing() -> set[str]:
    """Where there is a /proc to tell."""
    paths = set()
    for process in entries("/proc"):
        for handle in entries(f"{process.path}/fd") if process.name.isdecimal() else ():
            with suppress(OSError):
                if handle.stat(follow_symlinks=False).st_mode & 0o200:
                    paths.add(os.readlink(handle.path))
    return paths
