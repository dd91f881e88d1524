"""What the person and edgar have noted about sessions, in one JSON file.

Version 1 knew a session by its id alone. Such a key has no agent until a session with that id is
seen. The whole file is replaced at once, so a kill cannot spoil the change of version.
"""

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from edgar.base.files import locked
from edgar.base.home import Home
from edgar.base.ids import new_uid
from edgar.base.versioned import DamagedFile, read_versioned, write_versioned
from edgar.transcript.source import SessionKey, agent_of, id_of, session_key

FORMAT_VERSION = 2
_REMEDY = "Mend it, or restore it from a backup: it records which sessions are private."


class Mark(NamedTuple):
    """One choice of the person's. Taking it back is a mark too, so that stores can be merged."""

    value: Any
    time: float
    uid: str


class Continuation(NamedTuple):
    """Where a session that `resume` wrote comes from."""

    parent: SessionKey | None
    parent_turn: int | None
    #: How many of its own turns it inherited.
    turns: int
    adopted: bool
    #: Of what was written, to know the same continuation again.
    digest: str = ""


class Descent(NamedTuple):
    """The ties of a private or adopted session, for when its file is gone."""

    parent: SessionKey | None
    origin: str | None


class Marks:
    def __init__(self, home: Home) -> None:
        self.path = home.data / "marks.json"
        stored = read_versioned(self.path, FORMAT_VERSION, _REMEDY)
        self.is_outdated = stored.get("format", FORMAT_VERSION) < FORMAT_VERSION
        try:
            self._load(self._from_version_1(stored) if self.is_outdated else stored)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise DamagedFile(f"{self.path} is damaged ({error}).", _REMEDY) from None

    def _load(self, stored: dict[str, Any]) -> None:
        #: For each session: its `title`, `tags`, `pinned`, `archived` and `private`.
        self.sessions: dict[SessionKey, dict[str, Mark]] = {
            key: {name: Mark(m["value"], float(m["time"]), m["uid"]) for name, m in marks.items()}
            for key, marks in stored.get("sessions", {}).items()
        }
        self.continuations: dict[SessionKey, Continuation] = {
            key: Continuation(
                link.get("parent"),
                link.get("parent_turn"),
                int(link.get("turns", 0)),
                bool(link.get("adopted")),
                str(link.get("digest", "")),
            )
            for key, link in stored.get("continuations", {}).items()
        }
        self.descent: dict[SessionKey, Descent] = {
            key: Descent(link.get("parent"), link.get("origin"))
            for key, link in stored.get("descent", {}).items()
        }
        #: The projects in which an agent was seen to keep sessions. Nothing else lists them.
        self.projects: list[str] = list(map(os.fspath, stored.get("projects", [])))

    def _from_version_1(self, stored: dict[str, Any]) -> dict[str, Any]:
        written = self.path.stat().st_mtime
        converted = {"projects": stored.get("projects", [])}
        converted["sessions"] = {
            session_key("", session_id): {
                name: {"value": value, "time": written, "uid": ""} for name, value in marks.items()
            }
            for session_id, marks in stored.get("sessions", {}).items()
        }
        for section in ("continuations", "descent"):
            converted[section] = {
                session_key("", session_id): {
                    **link,
                    "parent": link.get("parent") and session_key("", link["parent"]),
                }
                for session_id, link in stored.get(section, {}).items()
            }
        return converted

    def fill_in_agents(self, known: Iterable[SessionKey]) -> None:
        """Give each key of version 1 to all the known sessions that have its id."""
        keys = (
            *self.sessions,
            *self.continuations,
            *self.descent,
            *(parent for _, parent in self.links()),
        )
        if all(agent_of(key) for key in keys if key):
            return
        owners = defaultdict(list)
        for key in filter(agent_of, dict.fromkeys(known)):
            owners[session_key("", id_of(key))].append(key)
        for old in self.sessions.keys() & owners.keys():
            marks = self.sessions.pop(old)
            for key in owners[old]:
                self.sessions[key] = {**marks, **self.sessions.get(key, {})}
        self.continuations = _links_with_agents(self.continuations, owners)
        self.descent = _links_with_agents(self.descent, owners)

    def links(self) -> Iterator[tuple[SessionKey, SessionKey | None]]:
        """Yield each session whose parent is noted here, with that parent."""
        yield from ((key, link.parent) for key, link in self.continuations.items())
        yield from ((key, link.parent) for key, link in self.descent.items())

    def key_for(self, agent: str, session_id: str, name: str) -> SessionKey:
        """A session that went by its file's name while another had its id keeps those marks."""
        by_name = session_key(agent, name)
        return by_name if by_name in self.sessions else session_key(agent, session_id)

    def value(self, key: SessionKey, name: str) -> Any:
        mark = self.sessions.get(key, {}).get(name)
        return mark.value if mark else None

    def tags(self, key: SessionKey) -> list[str]:
        tags = self.value(key, "tags")
        return [str(tag) for tag in tags] if isinstance(tags, list) else []

    def set(self, key: SessionKey, name: str, value: str | bool | list[str]) -> None:
        if (value or None) != (self.value(key, name) or None):
            self.sessions.setdefault(key, {})[name] = Mark(value, time.time(), new_uid())

    def save(self) -> None:
        sessions = {
            key: {name: {**m._asdict(), "uid": m.uid or new_uid()} for name, m in marks.items()}
            for key, marks in self.sessions.items()
        }
        stored = {
            "sessions": sessions,
            "continuations": {key: link._asdict() for key, link in self.continuations.items()},
            "descent": {key: link._asdict() for key, link in self.descent.items()},
            "projects": self.projects,
        }
        write_versioned(self.path, FORMAT_VERSION, stored)


Link = TypeVar("Link", Continuation, Descent)


def _links_with_agents(
    links: dict[SessionKey, Link], owners: dict[SessionKey, list[SessionKey]]
) -> dict[SessionKey, Link]:
    result = {}
    for old, link in links.items():
        if link.parent in owners:
            link = link._replace(parent=owners[link.parent][0])
        for key in owners.get(old, [old]):
            result[key] = link
    return result


@contextmanager
def changing_marks(home: Home, known: Iterable[SessionKey] = ()) -> Iterator[Marks]:
    with locked(home.data / "marks.lock"):
        marks = Marks(home)
        marks.fill_in_agents(known)
        yield marks
        marks.save()
