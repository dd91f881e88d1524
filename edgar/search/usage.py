"""Token counts, read only when someone asks for them, and then cached in the index."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator
from contextlib import closing, suppress
from typing import Any

from edgar.agents import AGENTS
from edgar.base.errors import EdgarError
from edgar.search.index import Index
from edgar.search.pool import run_all
from edgar.search.sessions import Session
from edgar.sessions.catalog import Catalog
from edgar.transcript.codec import dumps, loads
from edgar.transcript.scan import Scan
from edgar.transcript.source import Source


def usage_of(
    index: Index, catalog: Catalog, sessions: list[Session]
) -> Generator[tuple[Session, list[Any]], None, None]:
    """Yield each session with its responses, as lists of the fields of `Usage`."""
    files = defaultdict(list)
    for source in (*catalog.superseded, *catalog.sessions.values()):
        files[source.id].append(source)
    stamps = {s.number: str([source.stamp for source in files[s.id]]) for s in sessions}
    stored = dict(index.rows("SELECT number, stamp FROM usage"))
    stale = [
        session for session in sessions if stored.get(session.number) != stamps[session.number]
    ]
    size = sum(source.stamp[1] for session in stale for source in files[session.id])
    with closing(run_all(read_usage, [(files[s.id],) for s in stale], size)) as results:
        rows = [(stale[n].number, stamps[stale[n].number], responses) for n, responses in results]
    if rows:
        with index.transaction() as db:
            db.executemany("INSERT OR REPLACE INTO usage VALUES (?, ?, ?)", rows)
    for session in sessions:
        query = "SELECT responses FROM usage WHERE number = ?"
        for (responses,) in index.rows(query, (session.number,)):
            yield session, loads(responses)


def read_usage(sources: list[Source]) -> bytes:
    responses: dict[str, list[object]] = {}
    for source in sources:
        reader = AGENTS[source.agent].reader
        with suppress(OSError, EdgarError), reader.open(source) as stream:
            # A response is written once for each block, and its last count is the whole.
            responses |= {u.key: list(u) for u in reader(source, Scan(), stream).usages()}
    return dumps(list(responses.values()))
