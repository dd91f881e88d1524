"""The part of memory that one project sees. The brief needs no more, so this imports little."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Iterable
from typing import Any

from edgar import redact
from edgar.base.context import Context
from edgar.base.text import printable
from edgar.memory import projects
from edgar.memory.schema import GLOBAL


class View:
    def __init__(self, db: sqlite3.Connection, context: Context) -> None:
        self.db = db
        self.context = context
        #: The project numbers that can be seen from here, GLOBAL included.
        self.projects = [GLOBAL, *projects.known_as(db, context.project)]

    @property
    def in_view(self) -> str:
        """An SQL condition on a `project` column."""
        return f"project IN ({id_list(self.projects)})"

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        row = self.db.execute(query, values).fetchone()
        return row[0] if row else None


def outgoing(text: str) -> str:
    """Redact on the way out too: the rules may know more than when the text came in."""
    return redact.redact(printable(text))


def redaction_sum(text: str, topic: str) -> int:
    """Stored as `redacted` with a fact that today's rules have cleaned. While it still matches,
    a read can skip `outgoing`, whose rules take as long to load as Python does to start.
    """
    return zlib.crc32(f"{topic}\n{text}".encode(), redact.VERSION) + 1


def id_list(ids: Iterable[int]) -> str:
    return ",".join(str(int(id)) for id in ids)
