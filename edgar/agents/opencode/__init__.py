"""OpenCode, whose sessions are rows of one SQLite database."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from edgar.agents.agent import Agent, entries, folder_from
from edgar.base.errors import EdgarError
from edgar.transcript.source import Source

# A running session changes its parts without touching its own row. Summing over all parts would
# read the whole database, so only the newest rows are looked at.
_SESSIONS = """
SELECT s.id, s.time_updated, coalesce(m.latest, 0), coalesce(m.total, 0), coalesce(p.latest, 0),
       coalesce(p.size, 0), s.title
FROM session s
LEFT JOIN (SELECT session_id, max(time_created) latest, count(*) total FROM message GROUP BY 1) m
    ON m.session_id = s.id
LEFT JOIN (SELECT session_id, max(time_updated) latest, sum(length(data)) size
           FROM (SELECT * FROM part ORDER BY rowid DESC LIMIT 200) GROUP BY 1) p
    ON p.session_id = s.id
"""


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"

    def folders(self) -> list[Path]:
        return [folder_from("XDG_DATA_HOME", "~/.local/share") / "opencode"]

    def find(self, folder: Path) -> Iterator[Source]:
        paths = {e.path for e in entries(folder) if e.name.startswith("opencode")}
        if chosen := os.environ.get("OPENCODE_DB"):
            paths.add(str(folder / chosen))
        failure = None
        for path in sorted(p for p in paths if p.endswith(".db") and os.path.isfile(p)):
            try:
                with read_only(path) as db:
                    rows = db.execute(_SESSIONS).fetchall()
            except EdgarError as error:
                failure, rows = error, []
            for session_id, *numbers, title in rows:
                updated, *rest = (n if isinstance(n, int) else 0 for n in numbers)
                stamp = (min(updated, 2**43) * 10**6, *rest)
                yield Source(
                    self.name, str(session_id), str(session_id), path, stamp, str(title or "")
                )
        if failure:  # Last, so that one bad database hides no other.
            raise failure


def is_database(path: str) -> bool:
    return path.endswith(".db")


@contextmanager
def read_only(path: str) -> Iterator[sqlite3.Connection]:
    """Read one consistent state, also while OpenCode writes, and create nothing beside it."""
    running = any(os.path.exists(path + suffix) for suffix in ("-wal", "-journal"))
    address = f"{Path(path).absolute().as_uri()}?mode=ro{'' if running else '&immutable=1'}"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=5, isolation_level=None)) as db:
            db.text_factory = lambda data: data.decode("utf-8", "replace")
            db.execute("BEGIN")
            yield db
    except sqlite3.Error as error:
        raise EdgarError(f"{path} cannot be read ({error}). Check it with OpenCode.") from None
