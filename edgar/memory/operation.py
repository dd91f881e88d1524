"""Changing memory. One action is one transaction, and one entry in the log."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from edgar.agents.actor import Actor, current_actor
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.memory import index, projects
from edgar.memory.database import open_to_write
from edgar.memory.model import GLOBAL, Citation, Evidence, Fact
from edgar.memory.store import Store, id_list

#: What can change about a fact. Its text is not among them.
FIELDS = frozenset(Fact._fields) - {"id", "text", "created", "uses", "folder"}

#: Batches of proposals that a person started, and so can undo.
BATCHES = ("import", "learn")
_PROPOSING = ("add", "propose", "request", *BATCHES)
_FINAL = ("undo", "redo", "purge")


class Operation(Store):
    def __init__(self, db: sqlite3.Connection, context: Context, action: str) -> None:
        super().__init__(db, context)
        self.action = action
        self.actor = current_actor()
        self.time = time.time()
        #: For an undo or a redo: the operation that it takes.
        self.target: int | None = None
        #: Its number in the log. None until it ends, and if it changed nothing.
        self.number: int | None = None
        self._changes: dict[tuple[int, str], tuple[object, object]] = {}
        self._reaches_project = False

    @cached_property
    def project(self) -> int:
        """This project's number. It is stored on first use."""
        number = projects.register(self.db, self.context.project)
        if number not in self.projects:
            self.projects.append(number)
        return number

    def scope(self, everywhere: bool) -> int:
        return GLOBAL if everywhere else self.project

    def create(self, text: str, kind: str, project: int, source: str | None = None) -> int:
        """Store a text as a fact whose add is undone. `change` brings it to life, undoably."""
        row = (text, self.digest(text), kind, project, self.actor.name, self.actor.session, source)
        cursor = self.db.execute(
            "INSERT INTO facts (text, digest, kind, project, provenance, session, source, created) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*row, self.time),
        )
        return cursor.lastrowid or 0

    def change(self, id: int, **new: object) -> None:
        """The one function that changes a fact. It keeps the indexes and the log in step."""
        if not FIELDS.issuperset(new):
            raise ValueError(f"not fields that can change: {set(new) - FIELDS}")
        new = {name: id_list(v) if isinstance(v, tuple) else v for name, v in new.items()}
        text, status, project, *old = self.db.execute(
            f"SELECT text, status, project, {', '.join(new)} FROM facts WHERE id = ?", (id,)
        ).fetchone()
        now_status, now_project = new.get("status", status), new.get("project", project)
        assert isinstance(now_project, int)
        if "active" in (status, now_status) and set(new) != {"request"}:
            require_person(self.actor, "change an active fact")
        reindex = (status, project) != (now_status, now_project)
        if reindex and status == "active":
            index.remove(self.db, id, text, project)
        assignments = ", ".join(f"{name} = ?" for name in new)
        self.db.execute(f"UPDATE facts SET {assignments} WHERE id = ?", (*new.values(), id))
        if reindex and now_status == "active":
            index.add(self.db, id, text, now_project)
        self._reaches_project |= project != GLOBAL or now_project != GLOBAL
        for name, before in zip(new, old, strict=True):
            self._changes[id, name] = (self._changes.get((id, name), (before,))[0], new[name])

    def supersede(self, id: int, successor: int | None) -> None:
        self.change(id, status="superseded", superseded_by=successor, request=None)

    def cite(self, id: int, citations: Sequence[Citation]) -> None:
        """Give a fact a new set of citations. Earlier sets stay, for undo."""
        edition = 0
        if citations:
            edition = (self.value("SELECT max(edition) FROM citations WHERE fact = ?", id) or 0) + 1
            self.db.executemany(
                "INSERT INTO citations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(id, edition, self.project, *citation) for citation in citations],
            )
        self.change(id, edition=edition, stale=False)

    def support(self, id: int, evidence: Iterable[Evidence], request: int = 0) -> None:
        rows = [(id, request, *item) for item in evidence]
        self.db.executemany("INSERT OR IGNORE INTO evidence VALUES (?, ?, ?, ?, ?)", rows)

    def record(self) -> None:
        changes = [(*key, *pair) for key, pair in self._changes.items() if pair[0] != pair[1]]
        if not changes:
            return
        projects.follow_remote(self.db, self.context.project)
        undoable = (self.actor.person or self.action in BATCHES) and self.action not in _FINAL
        project = self.project if self._reaches_project else GLOBAL
        actor = self.actor
        self.number = self.db.execute(
            "INSERT INTO operations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (self.time, self.action, actor.name, actor.session, project, undoable, self.target),
        ).lastrowid
        rows = [(self.number, *change) for change in changes]
        self.db.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", rows)


@contextmanager
def changing(context: Context, action: str) -> Iterator[Operation]:
    if action not in _PROPOSING:
        require_person(current_actor(), f"change memory with `{action}`")
    with open_to_write(context.home) as db:
        index.bring_up_to_date(db)
        operation = Operation(db, context, action)
        yield operation
        operation.record()


def require_person(actor: Actor, deed: str) -> None:
    if not actor.person:
        raise EdgarError(
            f"Only a person can {deed}, and {actor.reason}. Ask them to do it in their terminal."
        )
