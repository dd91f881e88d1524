"""Reading memory, as one project sees it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sized
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy
from edgar.memory.database import open_to_read
from edgar.memory.model import Citation, Evidence, Fact, Request
from edgar.memory.schema import GLOBAL
from edgar.memory.view import View, id_list, outgoing, redaction_sum

_COLUMNS = ", ".join(
    [*Fact._fields[:-1], "(SELECT root FROM projects p WHERE p.id = project)", "redacted"]
)
_FLAGS = ("pinned", "undone", "purged", "stale", "defended")
_LARGEST_ID = 2**63 - 1


class Store(View):
    """This project's facts and the global ones. Text is redacted again as it is read."""

    def select(self, condition: str, *values: object) -> list[Fact]:
        """Facts of any project. `condition` may end with ORDER BY and LIMIT."""
        rows = self.db.execute(f"SELECT {_COLUMNS} FROM facts WHERE {condition}", values)
        return [_fact(row) for row in rows]

    def facts(self, *statuses: str) -> list[Fact]:
        condition = f"status IN ({_marks(statuses)}) AND {self.in_view} ORDER BY id"
        return self.select(condition, *statuses)

    def active_in_order(self) -> list[Fact]:
        return self.select(f"status = 'active' AND {self.in_view} ORDER BY position, id")

    def by_ids(self, ids: Iterable[int]) -> list[Fact]:
        """Those of them that can be seen from here, in the order given."""
        wanted = [id for id in ids if 0 < id <= _LARGEST_ID]
        found = {fact.id: fact for fact in self.select(f"id IN ({id_list(wanted)})")}
        return [found[id] for id in wanted if id in found and found[id].project in self.projects]

    def in_any_project(self, ids: Iterable[int]) -> list[Fact]:
        return self.select(f"id IN ({id_list(ids)}) ORDER BY id")

    def find(self, id: int) -> Fact | None:
        found = self.by_ids([id])
        return found[0] if found else None

    def get(self, id: int) -> Fact:
        fact = self.find(id)
        if fact is None:
            cause = f"There is no fact {id} in this project or among the global ones."
            raise EdgarError(cause, Remedy.LIST_ALL_FACTS)
        return fact

    def current(self, id: int) -> Fact | None:
        """The fact itself if it is active, or else its active successor, however far on."""
        fact, seen = self.find(id), set()
        while fact and fact.status != "active":
            seen.add(fact.id)
            if fact.superseded_by is None or fact.superseded_by in seen:
                return None
            fact = self.find(fact.superseded_by)
        return fact

    def twins(self, text: str, paths: Collection[str] = ()) -> list[Fact]:
        """Facts of any status that say exactly this for just these paths, newest first.

        A ban is on the words, so it holds for all paths. A purge holds in all projects too.
        """
        from edgar.memory.digests import digest, purge_digests

        exact = [digest(text, salt) for salt in self._salts]
        purged = [one for salt in self._salts for one in purge_digests(text, salt)]
        found = self.select(
            f"digest IN ({_marks(purged)}) AND (purged OR digest IN ({_marks(exact)})) "
            "ORDER BY id DESC",
            *purged,
            *exact,
        )
        seen = [fact for fact in found if fact.purged or fact.project in self.projects]
        return [fact for fact in seen if fact.banned or set(fact.paths) == set(paths)]

    def active_twins(self, text: str, paths: Collection[str] = ()) -> list[Fact]:
        return [twin for twin in self.twins(text, paths) if twin.status == "active"]

    @cached_property
    def _salts(self) -> set[str]:
        from edgar.memory.digests import all_salts

        return all_salts(self.db)

    def stored_fields(self, id: int, names: list[str]) -> dict[str, Any]:
        """Some columns of a fact of any project, just as the database has them."""
        row = self.db.execute(f"SELECT {', '.join(names)} FROM facts WHERE id = ?", (id,))
        return dict(zip(names, row.fetchone(), strict=True))

    def evidence(self, fact: Fact, request: int = 0) -> list[Evidence]:
        """What supports the fact, or the request to forget it."""
        rows = self.db.execute(
            "SELECT quote, session, turn, agent FROM evidence WHERE fact = ? AND request = ? "
            "ORDER BY rowid",
            (fact.id, request),
        )
        return [Evidence(outgoing(quote), *where) for quote, *where in rows]

    def citations(self, fact: Fact) -> list[Citation]:
        """A global fact's citations count only in the project whose files they name."""
        here = self.in_view if fact.project == GLOBAL else "1"
        rows = self.db.execute(
            "SELECT path, first, last, revision, content, fingerprint, length, copies "
            f"FROM citations WHERE fact = ? AND edition = ? AND {here} ORDER BY rowid",
            (fact.id, fact.edition),
        )
        cited = map(Citation._make, rows)
        return [citation._replace(content=outgoing(citation.content)) for citation in cited]

    def request(self, fact: Fact) -> Request | None:
        if fact.request is None or fact.status != "active":
            return None
        query = f"SELECT {', '.join(Request._fields)} FROM requests WHERE id = ?"
        request = Request._make(self.db.execute(query, (fact.request,)).fetchone())
        return request._replace(reason=outgoing(request.reason))

    def origin(self, fact: Fact) -> Fact | Request:
        """What review would ask about: the request to forget the fact, or else the fact."""
        return self.request(fact) or fact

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
def reading(context: Context, oldest_version: int | None = None) -> Iterator[Store]:
    with open_to_read(context.home, oldest_version) as db:
        yield Store(db, context)


def _marks(values: Sized) -> str:
    return ", ".join("?" * len(values))


def _fact(row: tuple[Any, ...]) -> Fact:
    fields: dict[str, Any] = dict(zip(Fact._fields, row[:-1], strict=True))
    if row[-1] != redaction_sum(fields["text"], fields["topic"]):
        fields["text"], fields["topic"] = outgoing(fields["text"]), outgoing(fields["topic"])
    fields["paths"] = tuple(fields["paths"].splitlines())
    fields["replaces"] = tuple(int(id) for id in fields["replaces"].split(",") if id)
    for name in _FLAGS:
        fields[name] = bool(fields[name])
    return Fact(**fields)
