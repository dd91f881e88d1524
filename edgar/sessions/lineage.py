"""All sessions at one moment, and the ties between them: forks, continuations and subagents."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from edgar.sessions.session import Session
from edgar.transcript.source import SessionKey

# A chain of forks can have thousands of steps, and only the last few are drawn.
_DRAWN_STEPS = 8


class TreeRow(NamedTuple):
    session: Session
    #: The way down from the root: for each step, whether it is to the last child.
    way: list[bool]


class Lineage:
    def __init__(self, sessions: Iterable[Session]) -> None:
        newest_first = sorted(sessions, key=attrgetter("updated", "id"), reverse=True)
        #: Newest first. Includes what is not listed, such as sessions retained for their forks.
        self.by_key = {session.key: session for session in newest_first}
        self._roots: dict[SessionKey, SessionKey] = {}

    def __iter__(self) -> Iterator[Session]:
        return iter(self.by_key.values())

    @cached_property
    def children(self) -> dict[SessionKey, list[Session]]:
        """Oldest first."""
        children = defaultdict(list)
        for session in reversed(self.by_key.values()):
            for above in {session.parent, session.caller}:
                if above:
                    children[above].append(session)
        return dict(children)

    def ancestors(self, session: Session) -> Iterator[Session]:
        """The sessions above it in the tree, the nearest first, as far as they exist."""
        seen = {session.key}
        while session.above and session.above in self.by_key and session.above not in seen:
            session = self.by_key[session.above]
            seen.add(session.key)
            yield session

    def root_of(self, key: SessionKey) -> SessionKey:
        """The key of the first ancestor, whether or not that still exists."""
        if key not in self._roots:
            way, root = [key], key
            ancestors = self.ancestors(self.by_key[key]) if key in self.by_key else ()
            for ancestor in ancestors:
                root = ancestor.key
                if root in self._roots:
                    break
                way.append(root)
            if root in self._roots:
                root = self._roots[root]
            elif root in self.by_key:
                root = self.by_key[root].above or root
            self._roots.update(dict.fromkeys(way, root))
        return self._roots[key]

    def with_descendants(self, keys: Iterable[SessionKey]) -> Iterator[Session]:
        stack = list(keys)
        seen = set(stack)
        while stack:
            key = stack.pop()
            if key in self.by_key:
                yield self.by_key[key]
            fresh = [child.key for child in self.children.get(key, ()) if child.key not in seen]
            seen.update(fresh)
            stack += fresh

    def with_subagents(self, session: Session) -> list[Session]:
        members = [session]
        for member in members:
            children = self.children.get(member.key, ())
            members += [c for c in children if c.caller == member.key and c not in members]
        return members

    def forest(self, shown: Iterable[Session]) -> Iterator[TreeRow]:
        """Arrange sessions as trees, in their given order."""
        wanted = {session.key: session for session in shown}
        seen: set[SessionKey] = set()
        for session in wanted.values():
            if session.key in seen:
                continue
            for ancestor in self.ancestors(session):
                if ancestor.key not in wanted:
                    break
                session = wanted[ancestor.key]
            stack = [TreeRow(session, [])]
            while stack:
                row = stack.pop()
                if row.session.key not in seen:
                    seen.add(row.session.key)
                    yield row
                    below = [c for c in self.children.get(row.session.key, ()) if c.key in wanted]
                    way = row.way[1 - _DRAWN_STEPS :]
                    stack += [TreeRow(c, [*way, c is below[-1]]) for c in reversed(below)]
