"""OpenClaw. Each of its agents has a database of sessions. Older versions wrote a file for each."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgar.agents.agent import Agent
from edgar.agents.built_in import BUILT_IN
from edgar.agents.finding import entries, read_settings
from edgar.agents.storage import SqliteRows, read_only, rows_as_objects, tables_of
from edgar.transcript.source import Revision, Source

if TYPE_CHECKING:
    from edgar.agents.connection import Connector
    from edgar.transcript.reader import Reader

_ROWS = SqliteRows("edgar.agents.openclaw.records:from_database")
_TYPICAL_EVENT_BYTES = 1000
#: A live transcript, or one that a reset put away. Other logs lie beside them.
_TRANSCRIPT = r"([\w-]+)\.jsonl(?:\.reset\.[\w.-]+)?"

# A rewind goes on in a copy of the session, which is known by its first entry.
_SESSIONS = """
SELECT w.session_id id, coalesce(w.transcript_updated_at, w.updated_at) updated,
       (SELECT max(seq) FROM transcript_events e WHERE e.session_id = w.session_id) last,
       coalesce(n.label, n.display_name, w.display_name) title,
       coalesce(w.spawned_by, n.spawned_by) caller_key, w.created_at,
       coalesce((SELECT old.session_id FROM transcript_events old, transcript_events new
                 WHERE (old.session_id, old.seq) = (w.previous_session_id, 1)
                   AND (new.session_id, new.seq) = (w.session_id, 1)
                   AND old.event_json = new.event_json), n.fork_source_session_id) parent
FROM session_windows w LEFT JOIN session_nodes n ON n.current_session_id = w.session_id
"""
# A key outlives its sessions, so the caller is the one that had the key at the time.
_CALLER = """
SELECT session_id FROM session_windows WHERE session_key = ?1
ORDER BY created_at > ?2, created_at DESC LIMIT 1
"""


class OpenClaw(Agent):
    description = BUILT_IN["openclaw"]
    suffixes = (".sqlite", ".sqlite-wal", ".jsonl")

    def home(self) -> Path:
        variables = self.place.variables
        if variables.get("OPENCLAW_STATE_DIR"):
            return self.folder_from("OPENCLAW_STATE_DIR")
        profile = variables.get("OPENCLAW_PROFILE") or "default"
        name = ".openclaw" if profile.lower() == "default" else f".openclaw-{profile}"
        return self.folder_from("OPENCLAW_HOME") / name

    def folders(self) -> list[Path]:
        return [self.home() / "agents"]

    def paths(self, folder: Path) -> Iterator[str]:
        for agent in entries(folder):
            database = Path(agent.path, "agent", "openclaw-agent.sqlite")
            if database.is_file():
                yield str(database)
            files = entries(Path(agent.path, "sessions"))
            yield from (file.path for file in files if re.fullmatch(_TRANSCRIPT, file.name))

    def sources(self, path: str) -> list[Source]:
        if not path.endswith(".sqlite"):
            return self.file_source(path, Path(path).name.partition(".")[0])
        with read_only(path) as db:
            # Before sessions moved here, the database held only other state.
            rows = rows_as_objects(db, _SESSIONS) if "transcript_events" in tables_of(db) else []
            for row in rows:
                if row["caller_key"]:
                    found = db.execute(_CALLER, (row["caller_key"], row["created_at"])).fetchone()
                    row["caller"] = found[0] if found else row["caller_key"]
        return [self._row_source(path, row) for row in rows]

    def _row_source(self, path: str, row: dict[str, Any]) -> Source:
        updated, last = (n if isinstance(n, int) else 0 for n in (row["updated"], row["last"]))
        revision = Revision(min(updated, 2**43) * 10**6, last * _TYPICAL_EVENT_BYTES)
        names = ("id", "title", "caller", "parent")
        session_id, title, caller, parent = (str(row.get(name) or "") for name in names)
        source = Source(self.name, session_id, session_id, path, revision, _ROWS, title)
        return source._replace(caller=caller, parent="" if caller else parent)

    def titles(self, folder: Path) -> Mapping[str, str]:
        indexes = (Path(agent.path, "sessions", "sessions.json") for agent in entries(folder))
        listed = (entry for index in indexes for entry in read_settings(index).values())
        named = (entry for entry in listed if isinstance(entry, dict) and entry.get("label"))
        return {str(entry.get("sessionId")): str(entry["label"]) for entry in named}

    def rank(self, source: Source) -> tuple[Any, ...]:
        """The move into the database can leave the old file behind."""
        return source.storage is _ROWS, *super().rank(source)

    def how_to_delete(self, session_id: str) -> str:
        return "Delete it in OpenClaw's Control UI, or archive it."

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        """It opens sessions by their key, so one whose key has moved on cannot be reopened."""
        key = self._key_of(session_id, path)
        if not re.fullmatch(r"(?a)\w[\w:@.+=-]*", key):
            return None
        return [
            self.program,
            "tui",
            *([] if self._has_gateway() else ["--local"]),
            "--session",
            key,
        ]

    def _key_of(self, session_id: str, path: str) -> str:
        if not path.endswith(".sqlite"):
            index = read_settings(Path(path).with_name("sessions.json"))
            listed = ((key, entry) for key, entry in index.items() if isinstance(entry, dict))
            return next((key for key, entry in listed if entry.get("sessionId") == session_id), "")
        with read_only(path) as db:
            query = "SELECT session_key FROM session_nodes WHERE current_session_id = ?"
            return next((str(key) for (key,) in db.execute(query, (session_id,))), "")

    def _has_gateway(self) -> bool:
        """`--local` refuses to run beside a gateway, and without it one has to be running."""
        locks = map(read_settings, self.home().glob("tmp/*/gateway.state.lock"))
        return any(lock and lock.get("role", "gateway") == "gateway" for lock in locks)

    def reader(self) -> type[Reader[Any]]:
        from edgar.agents.openclaw.read import OpenClawReader

        return OpenClawReader

    def connector(self, edgar_home: Path | None) -> Connector:
        from edgar.agents.openclaw.connect import OpenClawConnector

        connector = OpenClawConnector(self.name, self.home(), edgar_home)
        if self.place.variables.get("OPENCLAW_CONFIG_PATH"):
            connector.config = Path(self.place.folder("OPENCLAW_CONFIG_PATH", ""))
        return connector


AGENT = OpenClaw()
