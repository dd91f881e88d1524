"""Telling which of the editor's chats have changed, in a database that can hold gigabytes.

Every search asks. So this reads the index of keys and the sizes of rows, and the content only of
the few chats that were written last. A row that is replaced gets a new, highest row id.
"""

from __future__ import annotations

import re
import sqlite3
import zlib
from collections import Counter

from edgar.agents.finding import database_revision
from edgar.agents.storage import read_only, tables_of
from edgar.transcript.source import Revision

_RECENT_CHATS = 10
_RECENT_ROWS = 200
_CHATS = """
SELECT substr(key, 14), rowid, EXISTS(
    SELECT 1 FROM cursorDiskKV bubble
    WHERE bubble.key > 'bubbleId:' || substr(chat.key, 14) || ':'
      AND bubble.key < 'bubbleId:' || substr(chat.key, 14) || ';')
FROM cursorDiskKV chat
WHERE key > 'composerData:' AND key < 'composerData;' AND typeof(value) IN ('text', 'blob')
ORDER BY rowid DESC
"""
_NEWEST_ROWS = """
SELECT key, rowid FROM (SELECT key, rowid, typeof(value) kind FROM cursorDiskKV
                        ORDER BY rowid DESC LIMIT ?)
WHERE key GLOB 'bubbleId:*' AND kind IN ('text', 'blob')
ORDER BY rowid DESC
"""


def chat_revisions(path: str) -> dict[str, Revision]:
    """By chat id. The size is 0 for a chat that has no messages in rows of their own."""
    whole = database_revision(path)
    if whole is None:
        return {}
    with read_only(path) as db:
        tables = tables_of(db)
        if "cursorDiskKV" not in tables:
            return {}
        updated: dict[str, object] = {}
        if "composerHeaders" in tables:
            updated.update(db.execute("SELECT composerId, lastUpdatedAt FROM composerHeaders"))
        growing = _growing(db)
        revisions = {}
        for age, (key, row, has_bubbles) in enumerate(db.execute(_CHATS)):
            with _value(db, row) as value:
                size = len(value)
                data = value.read() if age < _RECENT_CHATS or key in growing else b""
            modified = max(_nanoseconds(updated.get(key)), _last_updated(data))
            # A reply grows with no change to its chat's own time.
            if key == next(iter(growing), None):
                modified = whole.modified_ns
            detail = (row, size, growing[key], zlib.crc32(data))
            revisions[key] = Revision(modified, size if has_bubbles else 0, detail)
    return revisions


def _growing(db: sqlite3.Connection) -> Counter[str]:
    """For each chat that has some of the newest rows, a number that changes with them.

    The chat that was written last comes first.
    """
    sums: Counter[str] = Counter()
    for key, row in db.execute(_NEWEST_ROWS, (_RECENT_ROWS,)):
        with _value(db, row) as value:
            sums[key.split(":")[1]] += row + len(value)
    return sums


def _value(db: sqlite3.Connection, row: int) -> sqlite3.Blob:
    """SQL's `length` would read the whole of a text."""
    return db.blobopen("cursorDiskKV", "value", row, readonly=True)


def _last_updated(data: bytes) -> int:
    found = re.search(rb'"lastUpdatedAt":\s*(\d{1,13})', data)
    return _nanoseconds(int(found[1])) if found else 0


def _nanoseconds(milliseconds: object) -> int:
    return min(max(milliseconds, 0), 2**43) * 10**6 if isinstance(milliseconds, int) else 0
