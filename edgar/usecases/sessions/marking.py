"""Titles, tags, pins and keeping: all without touching an agent's file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from edgar.agents.actor import current_actor
from edgar.base.config import save_setting
from edgar.base.context import Context
from edgar.base.errors import EdgarError, UsageError, explain
from edgar.base.text import count, one_line
from edgar.search.sessions import Session
from edgar.sessions.marks import changing_marks
from edgar.usecases.sessions.library import FOREIGN, library_of, reads_index


@reads_index
def mark_sessions(
    context: Context,
    names: Sequence[str],
    *,
    title: str | None = None,
    add_tags: Iterable[str] = (),
    remove_tags: Iterable[str] = (),
    pinned: bool | None = None,
    archived: bool | None = None,
    private: bool | None = None,
) -> list[Session]:
    """None leaves a mark as it is, and an empty title goes back to the agent's."""
    from edgar.redact import redact

    sessions = _find_all(context, names)
    added, removed = _tags(add_tags), _tags(remove_tags)
    if private is False and not current_actor().person:
        raise EdgarError(f"Only a person can make a session public: {current_actor().reason}.")
    if pinned:
        _keep(context, sessions)
    changes: dict[str, Any] = {"pinned": pinned, "archived": archived, "private": private}
    changes["title"] = title and one_line(redact(title), 120)
    with changing_marks(context.home) as marks:
        for session in sessions:
            key = session.mark_key(marks)
            mark = marks.sessions.get(key, {})
            if private is False and session.private and not mark.get("private"):
                raise EdgarError(
                    f"{session.id} is private because it comes from a private session. "
                    "Make that one public; `edgar tree` shows it."
                )
            mark |= {name: value for name, value in changes.items() if value is not None}
            mark["tags"] = [
                t for t in dict.fromkeys([*mark.get("tags", ()), *added]) if t not in removed
            ]
            marks.sessions[key] = {name: value for name, value in mark.items() if value}
            if not marks.sessions[key]:
                del marks.sessions[key]
    library = library_of(context)
    if title is not None or private:
        library.refresh()
    return [library.sessions().by_id.get(session.id, session) for session in sessions]


def set_private(context: Context, session_ids: Iterable[str]) -> None:
    """For sessions that hold a private one's messages, and are not linked to it."""
    with changing_marks(context.home) as marks:
        for session_id in session_ids:
            marks.sessions.setdefault(session_id, {})["private"] = True


@reads_index
def keep_sessions(context: Context, names: Sequence[str] | None = None) -> tuple[list[str], str]:
    """Keep those sessions, or all. Returns their ids, and the words for it."""
    if names is not None:
        kept = _keep(context, _find_all(context, names))
        return kept, f"Kept {count(len(kept), 'session')}, safe from the agents' clean-up."
    kept, failures = [], []
    for session in library_of(context).visible():
        try:
            _keep_one(context, session)
            kept.append(session.id)
        except (OSError, EdgarError) as error:
            failures.append(explain(error))
    if failures:
        raise EdgarError(f"Kept {len(kept)} sessions, but not {len(failures)}. {failures[0]}")
    return kept, f"Kept {count(len(kept), 'session')}, safe from the agents' clean-up."


def keep_from_now_on(context: Context) -> tuple[list[str], str]:
    """Turn on `keep_all`, and keep what is already there."""
    save_setting(context.home.config_file, "keep_all", True)
    context.config.keep_all = True
    kept, message = keep_sessions(context)
    return kept, f"{message} New ones are kept as they appear."


def _find_all(context: Context, names: Sequence[str]) -> list[Session]:
    sessions = [library_of(context).find(name) for name in names]
    for session in sessions:
        if session.number == FOREIGN:
            raise EdgarError(f"{session.path} is not in any agent's folder. Adopt it first.")
    return sessions


def _keep(context: Context, sessions: list[Session]) -> list[str]:
    for session in sessions:
        for member in with_subagents(context, session):
            _keep_one(context, member)
    return [session.id for session in sessions]


def _keep_one(context: Context, session: Session) -> None:
    library = library_of(context)
    library.catalog.keep(library.read(session))


def with_subagents(context: Context, session: Session) -> list[Session]:
    children = library_of(context).sessions().children
    members = [session]
    for member in members:
        members += [
            child
            for child in children.get(member.id, ())
            if child.subagent_of == member.id and child not in members
        ]
    return members


def _tags(typed: Iterable[str]) -> list[str]:
    tags = [one_line(tag).lstrip("#") for text in typed for tag in text.replace(",", " ").split()]
    if not all(0 < len(tag) <= 40 for tag in tags):
        raise UsageError("A tag is one word of up to 40 characters.")
    return tags
