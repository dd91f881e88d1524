"""Subagents whose records lie inside their caller's transcript.

Finding them takes a pass over the whole file. So what was found is cached, until the file changes.
"""

from __future__ import annotations

import errno
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from edgar.agents.finding import read_settings
from edgar.base import log
from edgar.base.home import Home
from edgar.sessions.roots import Root
from edgar.transcript.source import Revision, Source, Storage


def inner_sources(home: Home, root: Root, callers: list[Source], storage: Storage) -> list[Source]:
    agent = root.agent
    name = f"{agent.name}-{zlib.crc32(os.fsencode(root.folder)):08x}.json"
    path = home.cache / "subagents" / name
    cached, current, sources = read_settings(path), {}, []
    for caller in callers:
        stamp = f"{caller.path!a} {agent.version} {hash(caller.revision)}"
        subagents: Mapping[str, Revision] | None = _revisions(cached.get(stamp))
        if subagents is None:
            subagents = agent.inner_subagents(caller.path)
        current[stamp] = {own: tuple(revision) for own, revision in subagents.items()}
        sources += [
            Source(agent.name, own, own, caller.path, revision, storage, caller=caller.id)
            for own, revision in subagents.items()
        ]
    if current.keys() != cached.keys():
        _store(path, current)
    return sources


def _revisions(stored: Any) -> dict[str, Revision] | None:
    """None for an entry that is missing or damaged."""
    try:
        return {
            own: Revision(int(modified), int(size), tuple(map(int, detail)))
            for own, (modified, size, detail) in stored.items()
        }
    except (AttributeError, TypeError, ValueError):
        return None


def _store(path: Path, found: object) -> None:
    from edgar.base.files import write_file
    from edgar.transcript.codec import dumps

    try:
        write_file(path, dumps(found))
    except OSError as error:
        # A read-only home, as in an agent's sandbox, is no fault.
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            log.fault("The list of subagents cannot be cached", error)
