"""Reading memory, as one project sees it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import printable
from edgar.memory import projects
from edgar.memory.database import open_to_read
from edgar.memory.model import GLOBAL, Citation, Evidence, Fact, Request
from edgar.redact import redact

_COLUMNS = ", ".join(Fact._fields[:-1]) + ", (SELECT root FROM projects p WHERE p.id = project)"
_FLAGS = ("pinned", "undone", "purged", "stale", "defended")
_LARGEST_ID = 2**63 - 1


class Store:
    """This project's facts and the global ones. Text is redacted again as it is read."""

    def __init__(self, db: sqlite3.Connection, context: Context) -> None:
        self.db = db
        self.context = context
        #: The project numbers that can be seen from here, GLOBAL included.
        self.projects = [GLOBAL, *projects.known_as(db, context.project)]

    @property
    def in_view(self) -> str:
        """An SQL condition on a `project` column."""
        return f"project IN ({id_list(self.projects)})"

    def select(self, condition: str, *values: object) -> list[Fact]:
        """Facts of any project. `condition` may end with ORDER BY and LIMIT."""
        rows = self.db.execute(f"SELECT {_COLUMNS} FROM facts WHERE {condition}", values)
        return [_fact(row) for row in rows]

    def facts(self, *statuses: str) -> list[Fact]:
        marks = ", ".join("?" * len(statuses))
        return self.select(f"status IN ({marks}) AND {self.in_view} ORDER BY id", *statuses)

    def by_ids(self, ids: Iterable[int]) -> list[Fact]:
        """Those of them that can be seen from here, in the order given."""
        wanted = [id for id in ids if 0 < id <= _LARGEST_ID]
        found = {fact.id: fact for fact in self.select(f"id IN ({id_list(wanted)})")}
        return [found[id] for id in wanted if id in found and found[id].project in self.projects]

    def get(self, id: int) -> Fact:
        for fact in self.by_ids([id]):
            return fact
        raise EdgarError(
            f"There is no fact {id} in this project or among the global ones. "
            "See `edgar memory list --status all`."
        )

    def current(self, id: int) -> Fact | None:
        """The active fact that stands in this one's place: itself, or its last successor."""
        seen = set()
        while id not in seen and (found := self.by_ids([id])):
            seen.add(id)
            if found[0].status == "active":
                return found[0]
            id = found[0].superseded_by or id
        return None

    def twins(self, text: str) -> list[Fact]:
        """Facts of any status that say exactly this, newest first. A purge holds everywhere."""
        found = self.select("digest = ? ORDER BY id DESC", self.digest(text))
        return [fact for fact in found if fact.purged or fact.project in self.projects]

    def digest(self, text: str) -> str:
        return keyed_hash(text, self._key)

    @cached_property
    def _key(self) -> bytes:
        return bytes.fromhex(self.value("SELECT value FROM meta WHERE name = 'key'"))

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        row = self.db.execute(query, values).fetchone()
        return row[0] if row else None

    def evidence(self, fact: Fact, request: int = 0) -> list[Evidence]:
        """What supports the fact, or the request to forget it."""
        rows = self.db.execute(
            "SELECT quote, session, turn FROM evidence WHERE fact = ? AND request = ? "
            "ORDER BY rowid",
            (fact.id, request),
        )
        return [Evidence(outgoing(quote), session, turn) for quote, session, turn in rows]

    def citations(self, fact: Fact) -> list[Citation]:
        """A global fact's citations count only in the project whose files they name."""
        here = self.in_view if fact.project == GLOBAL else "1"
        rows = self.db.execute(
            "SELECT path, first, last, revision, content, fingerprint, length, copies "
            f"FROM citations WHERE fact = ? AND edition = ? AND {here} ORDER BY rowid",
            (fact.id, fact.edition),
        )
        return [Citation._make(row)._replace(content=outgoing(row[4])) for row in rows]

    def request(self, fact: Fact) -> Request | None:
        if fact.request is None or fact.status != "active":
            return None
        query = f"SELECT {', '.join(Request._fields)} FROM requests WHERE id = ?"
        request = Request._make(self.db.execute(query, (fact.request,)).fetchone())
        return request._replace(reason=outgoing(request.reason))

    def waiting(self) -> list[int]:
        """The facts that review would ask about: pending, or with a request to forget them."""
        rows = self.db.execute(
            f"SELECT id FROM facts WHERE status = 'pending' AND {self.in_view} UNION "
            "SELECT id FROM facts INDEXED BY facts_by_request "
            f"WHERE request IS NOT NULL AND status = 'active' AND {self.in_view} ORDER BY id"
        )
        return [id for (id,) in rows]

    def revision(self) -> int:
        """A number that grows with every change."""
        return int(self.value("SELECT max(id) FROM operations") or 0)


@contextmanager
def reading(context: Context) -> Iterator[Store]:
    with open_to_read(context.home) as db:
        yield Store(db, context)


def keyed_hash(text: str, key: bytes) -> str:
    """Equal for exact repeats: it ignores case, spacing and a final full stop."""
    import unicodedata
    from hashlib import blake2b

    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    plain = plain.rstrip(".!。 ") or plain
    return blake2b(plain.encode(), key=key, digest_size=16).hexdigest()


def outgoing(text: str) -> str:
    """Redact on the way out too: the rules may know more than when the text came in."""
    return redact(printable(text))


def id_list(ids: Iterable[int]) -> str:
    return ",".join(str(int(id)) for id in ids)


def _fact(row: tuple[Any, ...]) -> Fact:
    fields: dict[str, Any] = dict(zip(Fact._fields, row, strict=True))
    fields["text"] = outgoing(fields["text"])
    fields["replaces"] = tuple(int(id) for id in fields["replaces"].split(",") if id)
    for name in _FLAGS:
        fields[name] = bool(fields[name])
    return Fact(**fields)
