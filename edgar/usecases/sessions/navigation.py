"""Naming a session, and getting from it to its parent, forks and subagents."""

from __future__ import annotations

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.search.filters import THIS_PROJECT, Filter
from edgar.sessions.session import UNINDEXED, Session
from edgar.transcript.source import SessionKey
from edgar.usecases.sessions.library import library_of


def name_of(session: Session, turn: int | None = None) -> str:
    """The name, with `@TURN` if given, by which a use case finds the session again."""
    name = session.path if session.number == UNINDEXED else session.key
    return f"{name}@{turn}" if turn else name


def short_id(session: Session) -> str:
    """Enough of the id for a title or a file's name. It need not be unique."""
    return session.id[:13]


def this_project() -> list[Filter]:
    return [THIS_PROJECT]


def is_in_this_project(context: Context, session: Session) -> bool:
    return bool(library_of(context).narrow([session], [THIS_PROJECT]))


def refreshed(context: Context, session: Session) -> Session | None:
    """The session as the index has it now, or None if it is no longer listed."""
    if session.number == UNINDEXED:
        return session if session.listed else None
    found = library_of(context).sessions().by_key.get(session.key)
    return found if found and found.listed else None


def parent_title(context: Context, session: Session) -> str:
    """The title of the session that this one was forked from; failing that, its id."""
    parent = library_of(context).sessions().by_key.get(session.parent) if session.parent else None
    return parent.title if parent and parent.title else session.parent_id or ""


def children_of(context: Context, session: Session) -> list[Session]:
    """Its forks and its subagents."""
    children = library_of(context).sessions().children.get(session.key, ())
    return [child for child in children if child.listed]


def parent_of(context: Context, session: Session) -> Session:
    """The session that this one was forked from, or that called it as a subagent."""
    if not session.above:
        raise EdgarError(
            "This session is not a fork, so it has no parent.", "The list shows forks as branches."
        )
    for candidate in library_of(context).visible():
        if candidate.key == session.above:
            return candidate
    raise EdgarError("The parent of this session is gone.", "Look for it in the system's trash.")


def next_fork(context: Context, session: Session, turn: int) -> Session:
    """A fork made at that turn; else the session's next sibling; else its first fork."""
    own = _forks_of(context, session.key)
    for fork in own:
        if fork.parent_turn == turn:
            return fork
    siblings = _forks_of(context, session.parent) if session.parent else []
    keys = [sibling.key for sibling in siblings]
    if len(siblings) > 1 and session.key in keys:
        return siblings[(keys.index(session.key) + 1) % len(siblings)]
    if own:
        return own[0]
    raise EdgarError("This session has no sibling, and no fork of its own.", "Fork it first.")


def _forks_of(context: Context, parent: SessionKey) -> list[Session]:
    children = library_of(context).sessions().children.get(parent, ())
    return [child for child in children if child.listed and child.parent == parent]
