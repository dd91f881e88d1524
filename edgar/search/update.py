"""One pass of indexing: read what changed, and store it."""

from __future__ import annotations

import time
from collections import defaultdict
from contextlib import closing

from edgar.base.errors import EdgarError, explain
from edgar.redact import redact
from edgar.search import vocabulary
from edgar.search.digest import Digest, digest, digest_fresh, load_scan, place_of, unreadable
from edgar.search.index import Index, document_range
from edgar.search.lineage import link_copies
from edgar.search.pool import run_all
from edgar.search.store import Store
from edgar.search.sync import Progress, differences, stamp_of
from edgar.sessions.catalog import Catalog
from edgar.transcript.history import History
from edgar.transcript.scan import SAID
from edgar.transcript.source import Source

# The first batch is small, so that the browser has the newest sessions at once.
_FIRST_BATCH_SESSIONS = 50
_BATCH_CHARACTERS = 6_000_000
_REPORT_SECONDS = 0.2


class Update:
    def __init__(
        self, index: Index, catalog: Catalog, keep_all: bool, progress: Progress | None
    ) -> None:
        self._index = index
        self._catalog = catalog
        self._store = Store(index)
        self._keep_all = keep_all
        self._progress = progress
        self._done = self._total = 0
        self._next_report = time.monotonic() + _REPORT_SECONDS

    def run(self) -> None:
        stale, gone = differences(self._index, self._catalog)
        self._total = len(stale)
        if gone:
            self._store.remove(gone)
        indexed = dict(self._index.rows("SELECT id, base_key FROM sessions"))
        for source in stale:
            if source.id in indexed and indexed[source.id] is None:
                self._read(source)
        bases = self._read_new([source for source in stale if source.id not in indexed])
        self._store.flush()
        self._read_dependants(bases)
        link_copies(self._index)
        vocabulary.complete(self._index)
        self._catch_up_kept(stale)
        if self._progress and self._total:
            self._progress(self._total, self._total)

    def _read_new(self, sources: list[Source]) -> dict[str, str]:
        """Returns the base's key for each that continues another file, and so has to wait."""
        jobs = [(source, self._catalog.marks.title_of(source.id)) for source in sources]
        size = sum(source.stamp[1] for source in sources if source.agent != "opencode")
        bases = {}
        with closing(run_all(digest_fresh, jobs, size)) as results:
            for number, result in results:
                if isinstance(result, str):
                    bases[sources[number].id] = result
                else:
                    self._add(sources[number], result)
        return bases

    def _read_dependants(self, bases: dict[str, str]) -> None:
        """Read forks after their parents, and again if storing a parent has outdated them."""
        sessions = self._catalog.sessions
        query = "SELECT id, base_key FROM sessions WHERE base_key IS NOT NULL"
        bases |= {key: base for key, base in self._index.rows(query) if key in sessions}
        children = defaultdict(list)
        for session_id, base_key in bases.items():
            children[base_key].append(sessions[session_id])
        dependants = {sessions[session_id].key for session_id in bases}
        stack = [s for key, group in children.items() if key not in dependants for s in group]
        # Members of a loop have no root above them, and come last.
        stack[:0] = map(sessions.__getitem__, bases)
        seen = set()
        while stack:
            source = stack.pop()
            if source.id in seen:
                continue
            seen.add(source.id)
            stack += children[source.key]
            stored = self._index.rows("SELECT stamp FROM sessions WHERE id = ?", (source.id,))
            if stored != [(stamp_of(source, self._catalog),)]:
                self._read(source)
                self._store.flush()

    def _read(self, source: Source) -> None:
        stored, known = self._store.known(source.id)
        # A source that is made anew from a database or a document can change anywhere.
        appends = source.path.endswith(".jsonl")
        file = self._catalog.open(source, load_scan(stored) if appends else None)
        try:
            held = file.read()
            history = self._catalog.chain.history(file)
            start = history.inherited if self._inherited_is_indexed(history) else 0
            if not held or (history.inherited and not start):
                known = []
            result = digest(history, self._catalog.marks.title_of(source.id), known, start)
        except (OSError, EdgarError, MemoryError) as error:
            result = unreadable(source, error)
        self._add(source, result)

    def _inherited_is_indexed(self, history: History) -> bool:
        """Whether the session that said the last inherited message still shows it."""
        said = (p for p in range(history.inherited - 1, -1, -1) if history.refs[p].flags & SAID)
        if (position := next(said, None)) is None:
            return True
        ref = history.refs[position]
        owner = ref.file.source
        query = "SELECT number FROM sessions WHERE id = ? AND key = ? AND id != ?"
        for (number,) in self._index.rows(query, (owner.id, owner.key, history.file.source.id)):
            return self._index.rows(
                "SELECT text FROM documents "
                "WHERE id BETWEEN ? AND ? AND position = ? AND place = ?",
                (*document_range(number), position, place_of(ref)),
            )[-1:] == [(redact(ref.load().said),)]
        return False

    def _add(self, source: Source, result: Digest) -> None:
        if source.id in self._catalog.retained:
            result = result._replace(kept=0, documents=(), words=(), edits=())
            result.row.update(listed=False, documents=0)
        if link := self._catalog.marks.continuations.get(source.id):
            result.row.update(
                named_parent=link.get("parent"),
                parent=link.get("parent"),
                parent_turn=link.get("parent_turn"),
                inherited_turns=link.get("turns", 0),
                adopted=bool(link.get("adopted")),
            )
        self._store.add(stamp_of(source, self._catalog), result)
        self._done += 1
        now = time.monotonic()
        # Few large batches are quickest, but the last one is written while the other cores idle.
        left = max(0.25, 1 - self._done / max(1, self._total))
        full = self._store.pending_characters > _BATCH_CHARACTERS * left
        if full or self._done == _FIRST_BATCH_SESSIONS:
            self._store.flush()
        if self._progress and (now > self._next_report or self._done == _FIRST_BATCH_SESSIONS):
            self._next_report = now + _REPORT_SECONDS
            self._progress(min(self._done, self._total), self._total)

    def _catch_up_kept(self, changed: list[Source]) -> None:
        catalog = self._catalog
        if self._index.in_memory or not (self._keep_all or catalog.kept.keys):
            return
        kept_keys = {key for _, key in catalog.kept.keys}
        query = "SELECT subagent_of, scan FROM sessions JOIN scans USING (number) WHERE id = ?"
        for source in changed:
            for caller, stored in self._index.rows(f"{query} AND listed", (source.id,)):
                wanted = self._keep_all and source.agent != "edgar"
                if wanted or not kept_keys.isdisjoint((source.key, source.id, caller)):
                    try:
                        if scan := load_scan(stored):
                            catalog.keep(catalog.open(source, scan))
                    except (OSError, EdgarError) as error:
                        catalog.problems.append(f"Could not keep {source.id}: {explain(error)}")
