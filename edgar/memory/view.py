"""The part of memory that one project sees. The brief needs no more, so this imports little."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Iterable

from edgar import redact
from edgar.memory.schema import GLOBAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from edgar.base.context import Context


class Selection:
    """The facts of some projects, given by their numbers."""

    def __init__(self, db: sqlite3.Connection, projects: list[int]) -> None:
        self.db = db
        #: The project numbers that can be seen from here, GLOBAL included.
        self.projects = projects

    @property
    def in_view(self) -> str:
        """An SQL condition on a `project` column."""
        return f"project IN ({id_list(self.projects)})"

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        row = self.db.execute(query, values).fetchone()
        return row[0] if row else None


class View(Selection):
    """The facts of the context's project, and the global ones."""

    def __init__(self, db: sqlite3.Connection, context: Context) -> None:
        from edgar.memory import projects

        super().__init__(db, [GLOBAL, *projects.known_as(db, context.project)])
        self.context = context


def outgoing(text: str) -> str:
    """Redact on the way out too: the rules may know more than when the text came in."""
    from edgar.base.text import printable

    return redact.redact(printable(text))


def redaction_sum(text: str, topic: str) -> int:
    """Stored as `redacted` with a fact that today's rules have cleaned. While it still matches,
    a read can skip `outgoing`, whose rules take as long to load as Python does to start.
    """
    return zlib.crc32(f"{topic}\n{text}".encode(), redact.VERSION) + 1


def id_list(ids: Iterable[int]) -> str:
    return ",".join(str(int(id)) for id in ids)


def layout_sum(db: sqlite3.Connection) -> int:
    """Changes when the projects do, or which imported facts are active in them."""
    projects = db.execute("SELECT * FROM projects").fetchall()
    imported = db.execute(
        "SELECT group_concat(id || ' ' || project || source || anchor) "
        "FROM facts INDEXED BY facts_with_anchors WHERE status = 'active' AND anchor != ''"
    ).fetchone()[0]
    return zlib.crc32(f"{projects!a}{imported}".encode())
