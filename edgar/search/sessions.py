"""All indexed sessions at one moment, with their marks and their family ties."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from edgar.library.marks import Marks
from edgar.search.index import Index

COLUMNS = (
    *("number", "id", "agent", "key", "path", "cwd", "project", "title", "turns", "messages"),
    *("documents", "started", "updated", "modified", "model", "branches", "parent", "parent_turn"),
    *("inherited_turns", "subagent_of", "origin", "base_agent", "base_key", "scripted", "adopted"),
    *("listed", "damaged", "problems", "unknown", "titled"),
)


class Session:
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
    pinned = archived = private = kept = False

    def __init__(self, columns: Iterable[tuple[str, Any]]) -> None:
        self.__dict__ = dict(columns)

    @property
    def above(self) -> str | None:
        """The session that this one hangs under in the tree."""
        return self.subagent_of or self.parent

    @property
    def project_name(self) -> str:
        return os.path.basename(self.project.replace("\\", "/").rstrip("/")) or self.project


class Sessions:
    def __init__(self, index: Index, marks: Marks, kept: set[tuple[str, str]]) -> None:
        rows = index.rows(
            f"SELECT {', '.join(COLUMNS)} FROM sessions ORDER BY updated DESC, id DESC"
        )
        #: Newest first. Includes what is not listed, such as sessions retained for their forks.
        self.by_id = {row[1]: Session(zip(COLUMNS, row, strict=False)) for row in rows}
        for session_id in marks.sessions.keys() & self.by_id.keys():
            session, mark = self.by_id[session_id], marks.sessions[session_id]
            session.tags = [str(tag) for tag in mark.get("tags") or ()]
            session.pinned, session.archived = bool(mark.get("pinned")), bool(mark.get("archived"))
        for session in self.by_id.values() if kept else ():
            session.kept = (session.agent, session.key) in kept
        self._hand_down_privacy(marks)
        for session in self.below(s.id for s in self.by_id.values() if s.adopted):
            session.adopted = True

    def _hand_down_privacy(self, marks: Marks) -> None:
        private = {key: mark for key, mark in marks.sessions.items() if mark.get("private")}
        if not private:
            return
        # A copy that names no parent is still known by its first record, once the original is gone.
        origins = {mark.get("origin") for key, mark in private.items() if key not in self.by_id}
        copies = [s.id for s in self.by_id.values() if s.origin and s.origin in origins]
        for session in self.below([*private, *copies]):
            session.private = True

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
