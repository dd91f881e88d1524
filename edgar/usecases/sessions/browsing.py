"""Listing sessions, and reading one."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from os.path import commonprefix
from typing import TYPE_CHECKING, Any

from edgar.agents import AGENTS
from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.base.errors import EdgarError, UsageError
from edgar.base.text import count
from edgar.base.when import iso
from edgar.search.filters import Filter, narrow
from edgar.search.sessions import Session
from edgar.usecases.sessions.library import library_of, reads_index

if TYPE_CHECKING:
    from edgar.transcript.history import History, Ref
    from edgar.transcript.model import Message

ORDERS: dict[str, Callable[[Session], Any]] = {
    "updated": lambda session: -session.updated,
    "title": lambda session: session.title.casefold(),
    "turns": lambda session: -session.turns,
    "project": lambda session: session.project_name.casefold(),
    "tag": lambda session: (not session.tags, sorted(session.tags)),
}
#: A session is flagged this long before its agent would delete it.
EXPIRY_WARNING_DAYS = 7
_SHORTEST_ID = 8


@reads_index
def list_sessions(
    context: Context,
    filters: Sequence[Filter] = (),
    *,
    order: str = "updated",
    everything: bool = False,
    pinned_first: bool = False,
    lenient: bool = False,
) -> list[Session]:
    """Subagents and archived sessions are left out, unless a filter or `everything` asks."""
    library = library_of(context)
    asked = {value.lower() for name, value, wanted in filters if name == "is" and wanted}
    sessions = library.visible()
    if not everything:
        callers = {session.id for session in sessions}
        sessions = [
            session
            for session in sessions
            if ("subagent" in asked or session.subagent_of not in callers)
            and ("archived" in asked or not session.archived)
        ]
    sessions = narrow(sessions, filters, library.index, context.cwd, lenient=lenient)
    key = ORDERS[order]
    return sorted(sessions, key=lambda s: (pinned_first and not s.pinned, key(s)))


@reads_index
def find_session(context: Context, name: str) -> Session:
    return library_of(context).find(name)


@reads_index
def history_of(context: Context, session: Session) -> History:
    return library_of(context).history(session)


@reads_index
def open_session(context: Context, name: str) -> tuple[Session, History]:
    """`name` may end in `@TURN`, which cuts the history there."""
    library = library_of(context)
    name, turn = split_turn(name)
    session = library.find(name)
    history = library.history(session)
    if turn is None:
        return session, history
    if not 1 <= turn <= history.turns:
        raise EdgarError(
            f"Turn {turn} is out of range: {session.id} has {count(history.turns, 'turn')}. "
            "`edgar show` numbers them."
        )
    return session, history.through(turn)


def split_turn(name: str) -> tuple[str, int | None]:
    session, at, turn = name.rpartition("@")
    if not at or not session or any(mark in turn for mark in "./\\"):
        return name, None
    if not turn.removeprefix("-").isdecimal() or len(turn) > 18:
        raise UsageError(f"`@{turn}` is not a turn. Give its number, as in {session}@3.")
    return session, int(turn)


@reads_index
def session_tree(context: Context, name: str) -> tuple[Session, list[tuple[Session, list[bool]]]]:
    """The session, and the whole tree that it is part of."""
    library = library_of(context)
    sessions, session = library.sessions(), library.find(name)
    root, seen = session, {session.id}
    while root.above in sessions.by_id and root.above not in seen:
        seen.add((root := sessions.by_id[root.above]).id)
    visible = set(library.visible())
    members = [member for member in sessions.below([root.id]) if member in visible]
    return session, list(sessions.forest(members or [session]))


@reads_index
def rewound_messages(context: Context, history: History) -> dict[int, list[Ref]]:
    """What was taken back, by the position of the live message that follows it."""
    from edgar.transcript.chain import Chain

    catalog, rewound = library_of(context).catalog, dict(history.rewound)
    # Codex rewinds by starting another file, and leaves the rest in the one before.
    earlier = next(catalog.bases_of(history.file), None)
    if earlier and earlier.source.id == history.file.source.id:
        earlier.read()
        if rest := Chain(catalog.bases_of).history(earlier).refs[history.inherited :]:
            rewound[history.inherited] = rest
    return rewound


def messages_for_reader(history: History) -> Iterator[Message]:
    """A person sees their transcript as it is. Anything else is served it without secrets."""
    if current_actor().person:
        return iter(history)
    from edgar.transcript.blocks import redacted

    return map(redacted, history)


def days_left(sessions: Iterable[Session]) -> dict[str, int]:
    """By id, for those that are not kept and that their agent is about to delete."""
    retention = {name: agent.retention_days() for name, agent in AGENTS.items()}
    now = time.time()
    left = (
        (session.id, days - (now - session.modified) / 86400)
        for session in sessions
        if (days := retention[session.agent]) is not None and not session.kept
    )
    return {key: max(0, int(days)) for key, days in left if days < EXPIRY_WARNING_DAYS}


def short_ids(context: Context) -> dict[str, str]:
    """For each session, the shortest prefix that names it alone, of 8 characters or more."""
    ids = sorted(library_of(context).sessions().by_id, key=str.lower)
    lengths = dict.fromkeys(ids, _SHORTEST_ID)
    for pair in pairwise(ids):
        if pair[0][:_SHORTEST_ID].lower() == pair[1][:_SHORTEST_ID].lower():
            shared = len(commonprefix([key.lower() for key in pair]))  # noqa: RUF071  Not paths.
            lengths.update({key: max(lengths[key], shared + 1) for key in pair})
    return {
        key: key[: length + (key[length - 1 : length] == "-")] for key, length in lengths.items()
    }


def session_json(session: Session) -> dict[str, Any]:
    return {
        "id": session.id,
        "agent": session.agent,
        "project": session.project,
        "title": session.title,
        "turns": session.turns,
        "updated": iso(session.updated),
        "parent": session.parent,
        "parent_turn": session.parent_turn,
        "subagent_of": session.subagent_of,
        "cwd": session.cwd,
        "path": session.path,
        "branch": session.branches.rpartition("\n")[2] or None,
        "model": session.model or None,
        "tags": list(session.tags),
        **{
            flag: bool(getattr(session, flag))
            for flag in ("pinned", "archived", "private", "kept", "adopted")
        },
        "damaged_lines": session.damaged,
        "problems": session.problems.splitlines(),
    }


def message_json(message: Message, unanswered: frozenset[str] = frozenset()) -> dict[str, Any]:
    blocks = []
    for block in message.blocks:
        described: dict[str, Any] = {"kind": block.kind, "text": block.text}
        if block.kind == "tool_call":
            described |= {"name": block.name, "call_id": block.call_id}
            described["interrupted"] = block.call_id in unanswered
        elif block.kind == "tool_result":
            described |= {"call_id": block.call_id, "failed": block.failed}
        blocks.append(described)
    time = iso(message.time) if message.time else None
    return {"turn": message.turn, "role": message.role, "time": time, "blocks": blocks}


def labels(session: Session, expiring: dict[str, int]) -> list[str]:
    """What sets a session apart, in words, so that no colour has to say it."""
    at_turn = f" @{session.parent_turn}" if session.parent_turn else ""
    applies = {
        "subagent": session.subagent_of,
        f"fork{at_turn}": session.parent,
        "pinned": session.pinned,
        "archived": session.archived,
        "private": session.private,
        "adopted": session.adopted,
        "damaged": session.damaged or session.problems,
        f"{expiring.get(session.id)}d left": session.id in expiring,
    }
    return [*(label for label, holds in applies.items() if holds), *(f"#{t}" for t in session.tags)]
