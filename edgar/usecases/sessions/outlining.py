"""Seeing what a session did."""

from __future__ import annotations

from collections.abc import Iterator

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy, as_edgar_error
from edgar.base.text import count
from edgar.sessions.comparison import Comparison, compare
from edgar.sessions.paths import ProjectPaths
from edgar.sessions.session import Session
from edgar.sessions.work import Part, Work
from edgar.transcript.flags import CALL, PROMPT
from edgar.transcript.history import History, Ref
from edgar.transcript.model import as_object
from edgar.usecases.sessions.browsing import open_session, split_turn
from edgar.usecases.sessions.library import Library, library_of, reads_index


@reads_index
def work_of(context: Context, name: str) -> Work:
    """`name` may end in `@TURN`, which leaves the later turns out."""
    session, history = open_session(context, name)
    whole = history if split_turn(name)[1] is None else library_of(context).history(session)
    return work_in(context, session, whole, history)


@reads_index
def compare_sessions(context: Context, first: str, second: str | None = None) -> Comparison:
    """One session is compared with its parent, or else with its only fork."""
    works = [work_of(context, name) for name in (first, second) if name]
    library, session = library_of(context), works[0].session
    if not second:
        visible = library.visible()
        parents = [other for other in visible if other.key == session.parent]
        forks = [other for other in visible if other.parent == session.key]
        if parents:
            works.insert(0, work_of(context, parents[0].key))
        elif len(forks) == 1:
            works.append(work_of(context, forks[0].key))
        else:
            cause = f"This session has no parent, and {count(len(forks), 'fork')}."
            raise EdgarError(cause, Remedy.NAME_SECOND_SESSION)
    return compare(library.sessions(), *works)


def work_in(
    context: Context, session: Session, whole: History, part: History | None = None
) -> Work:
    """`part` is the start of the `whole` history."""
    library, history = library_of(context), whole if part is None else part
    subagents = [p for p in _subagents(library, session, whole) if (p.turn or 0) <= history.turns]
    own = Part(history, paths_of(context, session))
    return Work(session, own, subagents, for_a_person=current_actor().person)


def paths_of(context: Context, session: Session) -> ProjectPaths:
    library = library_of(context)
    # A fork holds the paths of the sessions that it comes from.
    family = [session, *library.sessions().ancestors(session)][:20]
    known = [s for s in family if s.cwd and not s.adopted]
    checkouts = [library.projects.recorded_checkout(s.cwd, s.updated) for s in known]
    return ProjectPaths(session.cwd, [session.project, *checkouts])


def subagents_of(context: Context, session: Session, history: History) -> list[Part]:
    """Those that edited or committed."""
    return list(_subagents(library_of(context), session, history))


def _subagents(library: Library, session: Session, history: History) -> Iterator[Part]:
    """Its own, and those that worked for the turns that it inherits."""
    lineage, person = library.sessions(), current_actor().person
    callers = [session]
    if session.parent:
        callers += [s for s in lineage.ancestors(session) if s.key != session.caller]
    tasks: dict[str, int] | None = None
    for caller in callers:
        for child in (c for c in lineage.children.get(caller.key, ()) if c.caller == caller.key):
            members = [m for m in lineage.with_subagents(child) if person or not m.private]
            histories = _histories(library, [m for m in members if m.listed])
            if not any(h.file.scan.edits or h.file.scan.commits for _, h in histories):
                continue
            tasks = _tasks_by_turn(history) if tasks is None else tasks
            turn = tasks.get(_task_of(histories[0][1]))
            if turn is None and caller is session:
                turn = _turn_at(history, child.started)
            if turn is not None:
                for member, own in histories:
                    yield Part(own, paths_of(library.context, member), turn)


def _histories(library: Library, sessions: list[Session]) -> list[tuple[Session, History]]:
    found = []
    for session in sessions:
        try:
            found.append((session, library.history(session)))
        except (EdgarError, OSError) as error:
            library.catalog.problems.append(as_edgar_error(error))
    return found


def _tasks_by_turn(history: History) -> dict[str, int]:
    """The turn of each text that a call was given. One of them is a subagent's task."""
    turns: dict[str, int] = {}
    for ref in (ref for ref in history.refs if ref.flags & CALL):
        for block in ref.load().blocks:
            values = as_object(block.arguments).values()
            turns |= {v.strip(): ref.turn for v in values if isinstance(v, str) and v.strip()}
    return turns


def _task_of(subagent: History) -> str:
    own = subagent.refs[subagent.inherited :]
    return next((ref.load().said.strip() for ref in own if ref.flags & PROMPT), "")


def _turn_at(history: History, time: float) -> int:
    requests: list[Ref] = [ref for ref in history.refs if ref.flags & PROMPT]
    begun = (ref.turn for ref in reversed(requests) if not time or ref.load().time <= time)
    return next(begun, 1)
