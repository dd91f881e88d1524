"""Token counts, read only when someone asks for them, and then cached in the index."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator
from contextlib import closing

from edgar.agents.registry import AGENTS
from edgar.base.errors import EdgarError
from edgar.search.index import Index
from edgar.search.workers import run_all
from edgar.sessions.catalog import Catalog, adapter_problem
from edgar.sessions.session import Session
from edgar.transcript.codec import dumps, loads
from edgar.transcript.jsonl import Records
from edgar.transcript.source import Source
from edgar.transcript.usage import Usage


def usage_of(
    index: Index, catalog: Catalog, sessions: list[Session]
) -> Generator[tuple[Session, list[Usage]], None, None]:
    """Yield each session with its responses. What cannot be read goes to `catalog.problems`."""
    sources = defaultdict(list)
    for source in reversed(catalog.sources()):
        sources[source.session].append(source)
    stamps = {s.number: _stamp(sources[s.key]) for s in sessions}
    stored = dict(index.rows("SELECT number, stamp FROM usage"))
    stale = [s for s in sessions if stored.get(s.number) != stamps[s.number]]
    sizes = [sum(source.revision.size for source in sources[s.key]) for s in stale]
    rows = []
    with closing(run_all(_read, [(sources[s.key],) for s in stale], sizes)) as results:
        for session, result in zip(stale, results, strict=True):
            if isinstance(result, EdgarError):
                catalog.problems.append(result)
            else:
                rows.append((session.number, stamps[session.number], result))
    if rows:
        with index.transaction() as db:
            db.executemany("REPLACE INTO usage VALUES (?, ?, ?)", rows)
    for session in sessions:
        query = "SELECT responses FROM usage WHERE number = ?"
        for (responses,) in index.rows(query, (session.number,)):
            yield session, list(map(Usage._make, loads(responses)))


def _stamp(sources: list[Source]) -> str:
    return str([(*source.revision, AGENTS[source.agent].version) for source in sources])


def _read(sources: list[Source]) -> bytes | EdgarError:
    responses: dict[str, Usage] = {}
    for source in sources:
        try:
            with source.open() as stream:
                records = (record for _, _, record in Records(stream))
                # A response is written once for each block, and its last count is the whole.
                responses |= {u.key: u for u in AGENTS[source.agent].reader().usage(records)}
        except Exception as error:
            return adapter_problem(source.agent, source.path, error)
    return dumps([list(usage) for usage in responses.values()])
