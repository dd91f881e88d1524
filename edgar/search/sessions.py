"""All indexed sessions at one moment, with their marks and their family ties."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import MISSING, dataclass, fields
from functools import cached_property
from operator import attrgetter
from typing import Any

from edgar.search.index import Index
from edgar.sessions.marks import Marks


@dataclass(slots=True, eq=False, repr=False)
class Session:
    """The fields without a default are columns of the index. The others come from the marks."""

    number: int
    id: str
    agent: str
    key: str
    path: str
    cwd: str
    project: str
    title: str
    #: Whether someone gave it that title. Otherwise it is the start of the first prompt.
    titled: bool
    turns: int
    messages: int
    documents: int
    #: How many of its first messages are indexed under the sessions that it inherits them from.
    borrowed: int
    started: float
    updated: float
    #: When its file last changed, which is what an agent's clean-up goes by.
    modified: float
    model: str
    #: These three have one item a line.
    branches: str
    problems: str
    unknown: str
    parent: str | None
    #: The parent if something records it. That of a bare copy is inferred.
    named_parent: str | None
    #: In the parent's numbering. `inherited_turns` is in this session's own.
    parent_turn: int | None
    inherited_turns: int
    subagent_of: str | None
    origin: str | None
    base_agent: str | None
    base_key: str | None
    scripted: bool
    adopted: bool
    listed: bool
    damaged: int

    tags: Sequence[str] = ()
    pinned: bool = False
    archived: bool = False
    private: bool = False
    kept: bool = False

    @property
    def above(self) -> str | None:
        """The session that this one hangs under in the tree."""
        return self.subagent_of or self.parent

    def mark_key(self, marks: Marks) -> str:
        """A Pi session goes by its key while another has its id, and keeps those marks after."""
        return self.key if self.agent == "pi" and self.key in marks.sessions else self.id

    @property
    def project_name(self) -> str:
        return os.path.basename(self.project.replace("\\", "/").rstrip("/")) or self.project


COLUMNS = [field.name for field in fields(Session) if field.default is MISSING]


class Sessions:
    def __init__(self, index: Index, marks: Marks, kept: set[tuple[str, str]]) -> None:
        found = [Session(*row) for row in index.rows(f"SELECT {', '.join(COLUMNS)} FROM sessions")]
        found.sort(key=attrgetter("updated", "id"), reverse=True)  # SQLite would copy every row.
        #: Newest first. Includes what is not listed, such as sessions retained for their forks.
        self.by_id = {session.id: session for session in found}
        for session in self.by_id.values() if marks.sessions or kept else ():
            session.kept = (session.agent, session.key) in kept
            if mark := marks.sessions.get(session.mark_key(marks)):
                session.tags = [str(tag) for tag in mark.get("tags") or ()]
                session.pinned, session.archived = (
                    bool(mark.get("pinned")),
                    bool(mark.get("archived")),
                )
                session.private = bool(mark.get("private"))
        private = [key for key, mark in marks.sessions.items() if mark.get("private")]
        for session in self._heirs(
            [*private, *(s.id for s in self.by_id.values() if s.private)], marks
        ):
            session.private = True
        adopted = [key for key, link in marks.continuations.items() if link.get("adopted")]
        for session in self._heirs(
            [*adopted, *(s.id for s in self.by_id.values() if s.adopted)], marks
        ):
            session.adopted = True

    def _heirs(self, session_ids: list[str], marks: Marks) -> list[Session]:
        """Those sessions, and all that may hold their messages, also through some that are gone."""
        if not session_ids:
            return []
        below = defaultdict(list)
        for key, link in (*marks.continuations.items(), *marks.descent.items()):
            below[str(link.get("parent"))].append(key)
        copies = defaultdict(list)
        for session in self.by_id.values():
            for above in (session.parent, session.subagent_of):
                below[above or ""].append(session.id)
            if session.origin and not session.named_parent:
                copies[session.origin].append(session)
        found = list(dict.fromkeys(session_ids))
        seen = set(found)
        for key in found:
            # Which of two copies is the original can be a guess, and privacy rests on none.
            known = self.by_id.get(key)
            origin = known.origin if known else marks.descent.get(key, {}).get("origin")
            since = known.started if known else 0.0
            peers = [copy.id for copy in copies.get(str(origin), ()) if copy.started >= since]
            if known and known.named_parent and known.id not in marks.continuations:
                peers = []
            found += (fresh := [k for k in dict.fromkeys([*below[key], *peers]) if k not in seen])
            seen.update(fresh)
        return [self.by_id[key] for key in found if key in self.by_id]

    def descent_to_note(self, marks: Marks) -> dict[str, dict[str, Any]]:
        """The ties of private and adopted sessions that would be lost with their files."""
        heirs = (
            s for s in self.by_id.values() if (s.private or s.adopted) and (s.above or s.origin)
        )
        return {
            s.id: {"parent": s.above, "origin": s.origin}
            for s in heirs
            if s.id not in marks.descent
        }

    @cached_property
    def children(self) -> dict[str, list[Session]]:
        """Forks, continuations and subagents, oldest first."""
        children = defaultdict(list)
        for session in reversed(self.by_id.values()):
            for above in {session.parent, session.subagent_of}:
                if above:
                    children[above].append(session)
        return children

    def below(self, session_ids: Iterable[str]) -> Iterator[Session]:
        """Those sessions, and all that descend from them."""
        stack = list(session_ids)
        seen = set(stack)
        while stack:
            session_id = stack.pop()
            if session_id in self.by_id:
                yield self.by_id[session_id]
            fresh = [c.id for c in self.children.get(session_id, ()) if c.id not in seen]
            seen.update(fresh)
            stack += fresh

    def family(self, session: Session) -> str:
        """The id of the first ancestor, whether or not it still exists."""
        path: dict[str, None] = {}
        key = session.id
        while key not in self._families and key not in path:
            path[key] = None
            key = (key in self.by_id and self.by_id[key].parent) or key
        root = self._families.get(key, key)
        self._families.update(dict.fromkeys(path, root))
        return root

    @cached_property
    def _families(self) -> dict[str, str]:
        return {}

    def forest(self, shown: Iterable[Session]) -> Iterator[tuple[Session, list[bool]]]:
        """Arrange sessions as trees, in their given order.

        Yields each with its way down from the root: for each step, whether it is the last child.
        """
        wanted = {session.id: session for session in shown}
        seen: set[str] = set()
        for session in wanted.values():
            above = {session.id}
            while session.id not in seen and session.above in wanted and session.above not in above:
                above.add((session := wanted[session.above]).id)
            stack: list[tuple[Session, list[bool]]] = [(session, [])]
            while stack:
                session, way = stack.pop()
                if session.id not in seen:
                    seen.add(session.id)
                    yield session, way
                    below = [c for c in self.children.get(session.id, ()) if c.id in wanted]
                    # Only the last few steps are drawn, and a chain can have thousands.
                    stack += [(c, [*way[-7:], c is below[-1]]) for c in reversed(below)]
