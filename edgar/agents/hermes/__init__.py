"""Hermes Agent. Each of its profiles keeps all its sessions in one database."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgar.agents.agent import Agent
from edgar.agents.built_in import BUILT_IN
from edgar.agents.finding import entries
from edgar.agents.storage import JsonDocument, SqliteRows, read_only, rows_as_objects
from edgar.transcript.source import Revision, Source

if TYPE_CHECKING:
    from edgar.agents.connection import Connector
    from edgar.transcript.reader import Reader

_RECORDS = "edgar.agents.hermes.records"
_ROWS = SqliteRows(f"{_RECORDS}:from_database")
_DATABASE = "state.db"
_TYPICAL_MESSAGE_BYTES = 2000
_PLAIN_NAME = r"(?a)\w[\w-]*"

# The count and the last id come from an index, so only each session's last message is read.
_SESSIONS = """
SELECT s.id, s.title, s.message_count, s.output_tokens, {rewinds} rewinds, s.started_at,
       m.total, m.last, (SELECT timestamp FROM messages WHERE id = m.last) updated
FROM sessions s
JOIN (SELECT session_id, count(*) total, max(id) last FROM messages GROUP BY 1) m
    ON m.session_id = s.id
"""
_CHANGING = ("last", "message_count", "output_tokens", "rewinds")


class Hermes(Agent):
    description = BUILT_IN["hermes"]
    suffixes = (".db", ".db-wal")
    document_storage = JsonDocument(f"{_RECORDS}:from_export")

    def home(self) -> Path:
        on_windows = Path(self.place.folder("LOCALAPPDATA", "AppData/Local"), "hermes")
        if not self.place.variables.get("HERMES_HOME") and on_windows.is_dir():
            return on_windows
        return self.folder_from("HERMES_HOME")

    def folders(self) -> list[Path]:
        """Only the databases and their logs, since its home also holds its whole installation."""
        homes = [self.home(), *map(Path, entries(self.home() / "profiles"))]
        return [Path(home, _DATABASE + log) for home in homes for log in ("", "-wal")]

    def paths(self, folder: Path) -> Iterator[str]:
        if folder.suffix == ".db" and folder.is_file():
            yield str(folder)

    def sources(self, path: str) -> list[Source]:
        with read_only(path) as db:
            columns = {row[1] for row in db.execute("PRAGMA table_info(sessions)")}
            query = _SESSIONS.format(rewinds="s.rewind_count" if "rewind_count" in columns else 0)
            rows = rows_as_objects(db, query) if columns else []
        return [self._row_source(path, row) for row in rows]

    def _row_source(self, path: str, row: dict[str, Any]) -> Source:
        times = (row[name] for name in ("updated", "started_at"))
        seconds = max((t for t in times if isinstance(t, float | int) and t < 2**33), default=0)
        detail = tuple(row[name] if isinstance(row[name], int) else 0 for name in _CHANGING)
        revision = Revision(int(seconds * 1e9), row["total"] * _TYPICAL_MESSAGE_BYTES, detail)
        session_id, title = str(row["id"]), str(row["title"] or "")
        return Source(self.name, session_id, session_id, path, revision, _ROWS, title)

    def how_to_delete(self, session_id: str) -> str:
        return f"Use `hermes sessions delete {session_id}`, or archive it."

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        home = Path(path).parent
        profile = home.name if home.parent.name == "profiles" else "default"
        if not (re.fullmatch(_PLAIN_NAME, session_id) and re.fullmatch(_PLAIN_NAME, profile)):
            return None
        choice = [] if home == self._active_home() else ["--profile", profile]
        return [self.program, *choice, "chat", "--resume", session_id]

    def _active_home(self) -> Path:
        """That of the profile which `hermes profile use` has chosen."""
        chosen = self.home() / "active_profile"
        name = chosen.read_text("utf-8-sig", "replace").strip() if chosen.is_file() else "default"
        is_profile = name != "default" and re.fullmatch(_PLAIN_NAME, name)
        return self.home() / "profiles" / name if is_profile else self.home()

    def reader(self) -> type[Reader[Any]]:
        from edgar.agents.hermes.read import HermesReader

        return HermesReader

    def connector(self, edgar_home: Path | None) -> Connector:
        from edgar.agents.hermes.connect import HermesConnector

        return HermesConnector(self.name, self._active_home(), edgar_home)


AGENT = Hermes()
