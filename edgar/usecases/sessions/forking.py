"""Starting a session of edgar's own, from nothing or from a turn of another, and adding to it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from edgar.agents.own import write
from edgar.agents.registry import OWN
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.files import write_file
from edgar.base.ids import new_uid
from edgar.base.text import count
from edgar.sessions.catalog import own_sessions_folder
from edgar.sessions.session import UNINDEXED
from edgar.transcript.model import Json
from edgar.usecases.sessions.browsing import Opened, open_session, split_turn
from edgar.usecases.sessions.library import library_of


class Created(NamedTuple):
    id: str
    path: Path
    message: str

    def as_json(self) -> Json:
        return {"id": self.id, "path": str(self.path)}


def finished_history(context: Context, name: str) -> Opened:
    """The history through `@TURN`, which must be finished, or through the last finished turn."""
    name, turn = split_turn(name)
    session, history = open_session(context, name)
    finished = history.finished_turns
    if turn is None and not history.turns and len(history):
        return Opened(session, history)  # Commands alone can make a session.
    turn = finished if turn is None else turn
    if not 1 <= turn <= finished:
        problem = "is not finished" if turn == history.turns > 0 else "is out of range"
        if not finished:
            raise EdgarError(f"{session.id} has no finished turn yet.", "Wait for a reply.")
        raise EdgarError(f"Turn {turn} {problem}.", f"Choose a turn from 1 to {finished}.")
    return Opened(session, history.through(turn))


def fork_session(context: Context, name: str, *, title: str = "") -> Created:
    session, history = finished_history(context, name)
    catalog, file = library_of(context).catalog, history.file
    catalog.keep(file, foreign=session.number == UNINDEXED, for_fork=True)
    # edgar-harness counts the turns of its own format by their events, undone ones included.
    finishes = history.refs[-1].finishes + 1 if session.agent == OWN else history.turns
    base = catalog.new_chain().pin(history, catalog.open(file.source), finishes)
    session_id = new_uid()
    head = write.head(
        session_id,
        session.cwd,
        session.model,
        title=" ".join(title.split()) or (session.titled and session.title),
        branch=session.branch,
        adopted=bool(session.adopted),
    )
    link = write.fork(file.source.id, base, len(history))
    message = (
        f"Forked {count(history.turns, 'turn')} into {session_id}.\n"
        "Your working files are not rewound."
    )
    path = create_transcript(context, session_id, [head, link])
    return Created(
        session_id, path, "\n".join([message, *(problem.cause for problem in history.problems)])
    )


def start_session(context: Context, title: str = "", model: str = "") -> Created:
    session_id = new_uid()
    records = [write.head(session_id, str(context.cwd), model)]
    if title:
        records.append(write.title(title))
    return Created(session_id, create_transcript(context, session_id, records), "")


def append_records(context: Context, path: Path, records: Iterable[Json]) -> None:
    if path.parent != own_sessions_folder(context.home):
        raise EdgarError(
            f"{path} is another program's, and edgar never changes it.", "Fork it first."
        )
    write.append(path, records, context.home.data / "sessions.lock")


def create_transcript(context: Context, session_id: str, records: Iterable[Json]) -> Path:
    path = own_sessions_folder(context.home) / f"{session_id}.jsonl"
    write_file(path, write.encode(records), replace=False)
    return path
