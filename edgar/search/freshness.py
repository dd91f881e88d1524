"""Which sessions the index has to read again. Every search asks, so this imports no reader."""

import zlib
from typing import NamedTuple

from edgar.agents.registry import AGENTS
from edgar.search import vocabulary
from edgar.search.index import Index
from edgar.sessions.catalog import Catalog
from edgar.transcript.source import SessionKey, Source


class Differences(NamedTuple):
    #: Newest first.
    stale: list[Source]
    gone: list[SessionKey]


def own_title(source: Source, catalog: Catalog) -> str:
    marks = catalog.marks
    if not marks.sessions:
        return ""
    return str(marks.value(marks.key_for(source.agent, source.id, source.name), "title") or "")


def stamp_of(key: SessionKey, catalog: Catalog) -> int:
    """A number that differs whenever the session's row would."""
    source = catalog.sessions[key]
    link, version = catalog.marks.continuations.get(key), AGENTS[source.agent].version
    described = f"{source.path} {source.title} {source.cwd} {own_title(source, catalog)} {link}"
    checksum = zlib.crc32(described.encode("utf-8", "replace"))
    # Unlike the hash of text, that of numbers is the same in every process.
    return hash((source.revision, checksum, version, key in catalog.retained))


def differences(index: Index, catalog: Catalog) -> Differences:
    stored = dict(index.rows("SELECT key, stamp FROM sessions"))
    stale = [
        s for key, s in catalog.sessions.items() if stored.pop(key, None) != stamp_of(key, catalog)
    ]
    return Differences(sorted(stale, key=lambda s: -s.revision.modified_ns), list(stored))


def is_current(index: Index, catalog: Catalog) -> bool:
    unsettled = index.rows("SELECT 1 FROM sessions WHERE NOT settled LIMIT 1")
    return not (unsettled or any(differences(index, catalog))) and vocabulary.is_complete(index)
