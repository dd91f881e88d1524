"""Bringing the index up to date with the files."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from contextlib import suppress

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.search import vocabulary
from edgar.search.index import Index
from edgar.sessions.catalog import Catalog, harness_projects
from edgar.sessions.marks import changing_marks
from edgar.transcript.source import Source

#: Called with the sessions done and their total. Raising stops the work, and keeps what is done.
Progress = Callable[[int, int], None]


def sync(context: Context, index: Index, progress: Progress | None = None) -> Catalog:
    """Where nothing changed, this only lists folders, and imports no reader."""
    index.follow_replacement()
    generation = index.generation()
    catalog = Catalog(context, known_projects(index))
    if not _is_current(index, catalog):
        from edgar.search.update import Update

        with index.updating():
            if index.generation() != generation:  # Another process has seen newer files.
                catalog = Catalog(context, known_projects(index))
            Update(index, catalog, context.config.keep_all, progress).run()
            # A new project can hold edgar-harness sessions.
            while set(harness_projects(known_projects(index))) - set(catalog.harness_projects):
                catalog = Catalog(context, known_projects(index))
                Update(index, catalog, context.config.keep_all, progress).run()
    _remember_projects(catalog)
    return catalog


def stamp_of(source: Source, catalog: Catalog) -> int:
    """Differs whenever the session's row would."""
    marks, described = catalog.marks, f"{source.path} {source.title} {source.cwd}"
    if title := marks.title_of(source.id):
        described += f"\0{title}"
    if link := marks.continuations.get(source.id):
        described += f"\0{link}"
    checksum = zlib.crc32(described.encode("utf-8", "replace"))
    # Unlike the hash of text, that of numbers is the same in every process.
    return hash((source.stamp, checksum, source.id in catalog.retained))


def differences(index: Index, catalog: Catalog) -> tuple[list[Source], list[str]]:
    """The sources to read, newest first, and the ids of sessions that are gone."""
    stored = dict(index.rows("SELECT id, stamp FROM sessions"))
    sources = catalog.sessions.values()
    stale = [
        source for source in sources if stored.pop(source.id, None) != stamp_of(source, catalog)
    ]
    return sorted(stale, key=lambda source: -source.stamp[0]), list(stored)


def _is_current(index: Index, catalog: Catalog) -> bool:
    unfinished = index.rows("SELECT 1 FROM sessions WHERE NOT linked LIMIT 1")
    return not (unfinished or any(differences(index, catalog))) and vocabulary.is_complete(index)


def known_projects(index: Index) -> list[str]:
    rows = index.rows("SELECT DISTINCT cwd, project FROM sessions WHERE NOT adopted")
    return [folder for row in rows for folder in row]


def _remember_projects(catalog: Catalog) -> None:
    """Nothing else lists edgar-harness's projects, and the index may be deleted."""
    if not set(catalog.marks.projects).issuperset(catalog.harness_projects):
        with suppress(OSError, EdgarError), changing_marks(catalog.home) as marks:
            marks.projects[:] = dict.fromkeys([*marks.projects, *catalog.harness_projects])
