"""What lies in one of Antigravity's profile folders. Every search asks, so this imports little."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from edgar.agents.finding import entries
from edgar.agents.storage import read_only, rows_as_objects, tables_of
from edgar.base import log
from edgar.base.errors import EdgarError
from edgar.transcript.source import file_revision


class Listed(NamedTuple):
    """A conversation's row in the client's own list."""

    title: str
    caller: str
    #: A JSON list of URIs.
    workspaces: str


def transcripts_in(brain: Path) -> Iterator[str]:
    """The transcript of each conversation. The short one cuts long texts."""
    for entry in entries(brain):
        logs = os.path.join(entry.path, ".system_generated", "logs")
        full = os.path.join(logs, "transcript_full.jsonl")
        yield full if file_revision(full) else os.path.join(logs, "transcript.jsonl")


def summaries(profile: Path) -> dict[str, Listed]:
    """Older versions have no such list, and a broken one costs no conversation."""
    path = str(profile / "conversation_summaries.db")
    if not file_revision(path):
        return {}
    columns = ("conversation_id", "title", "parent_conversation_id", "workspace_uris")
    try:
        with read_only(path) as db:
            if "conversation_summaries" not in tables_of(db):
                return {}
            rows = rows_as_objects(db, "SELECT * FROM conversation_summaries")
    except EdgarError as error:
        log.fault("Antigravity's list of conversations cannot be read", error)
        return {}
    texts = ([str(row.get(column) or "") for column in columns] for row in rows)
    return {key: Listed(*about) for key, *about in texts}
