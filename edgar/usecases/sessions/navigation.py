"""Naming a session, and getting from it to its parent, forks and subagents."""

from __future__ import annotations

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.search.filters import Filter
from edgar.search.sessions import Session
from edgar.usecases.sessions.library import FOREIGN, library_of


def name_of(session: Session, turn: int | None = None) -> str:
    """The `ID` or `ID@TURN` by which a use case finds the session again."""
    name = session.path if session.number == FOREIGN else session.id
    return f"{name}@{turn}" if turn else name


def short_id(session: Session) -> str:
    """Enough of the id for a title or a file's name. It need not be unique."""
    return session.id[:13]


def this_project(context: Context) -> list[Filter]:
    return [("root", str(context.project.root), True)]


def is_in_this_project(context: Context, session: Session) -> bool:
    return session.project == str(context.project.root)


def refreshed(context: Context, session: Session) -> Session | None:
    """The session as the index has it now, or None if it is no longer listed."""
    if session.number == FOREIGN:
        return session if session.listed else None
    found = library_of(context).sessions().by_id.get(session.id)
    return found if found and found.listed else None


def parent_title(context: Context, session: Session) -> str:
    """The title of the session that this one was forked from; failing that, its id."""
    parent = library_of(context).sessions().by_id.get(session.parent or "")
    return parent.title if parent and parent.title else session.parent or ""


def children_of(context: Context, session: Session) -> list[Session]:
    """Its forks and its subagents."""
    children = library_of(context).sessions().children.get(session.id, ())
    return [child for child in children if child.listed]


def parent_of(context: Context, session: Session) -> Session:
    """The session that this one was forked from, or that called it as a subagent."""
    if not session.above:
        raise EdgarError(
            "This session is not a fork, so it has no parent.", "The list shows forks as branches."
        )
    for candidate in library_of(context).visible():
        if candidate.id == session.above:
            return candidate
    raise EdgarError("The parent of this session is gone.", "Look for it in the system's trash.")


def next_fork(context: Context, session: Session, turn: int) -> Session:
    """A fork made at that turn; else the session's next sibling; else its first fork."""
    own = _forks_of(context, session.id)
    for fork in own:
        if fork.parent_turn == turn:
            return fork
    siblings = _forks_of(context, session.parent) if session.parent else []
    ids = [sibling.id for sibling in siblings]
    if len(siblings) > 1 and session.id in ids:
        return siblings[(ids.index(session.id) + 1) % len(siblings)]
    if own:
        return own[0]
    raise EdgarError("This session has no sibling, and no fork of its own.", "Fork it first.")


def _forks_of(context: Context, parent_id: str) -> list[Session]:
    children = library_of(context).sessions().children.get(parent_id, ())
    return [child for child in children if child.listed and child.parent == parent_id]
