"""What the person and edgar have noted about sessions, in one JSON file."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from edgar.base.errors import EdgarError
from edgar.base.files import locked, write_file
from edgar.base.home import Home

FORMAT_VERSION = 1


class Marks:
    def __init__(self, home: Home) -> None:
        self.path = home.data / "marks.json"
        self._stored = read_versioned(self.path, FORMAT_VERSION, "Mend it, or move it away")
        #: By session id: title, tags, pinned, archived, private.
        self.sessions: dict[str, dict[str, Any]] = self._section("sessions", {})
        #: By the id of a native session that edgar wrote: parent, parent_turn, turns, adopted.
        self.continuations: dict[str, dict[str, Any]] = self._section("continuations", {})
        #: By the id of a private or adopted session: its parent and origin, for when it is gone.
        self.descent: dict[str, dict[str, Any]] = self._section("descent", {})
        #: Folders in which edgar-harness sessions were seen.
        self.projects: list[str] = self._section("projects", [])

    def _section(self, name: str, empty: Any) -> Any:
        section = self._stored.setdefault(name, empty)
        fits = type(section) is type(empty) and (
            all(type(item) is dict for item in section.values())
            if isinstance(section, dict)
            else all(type(item) is str for item in section)
        )
        if not fits:
            raise EdgarError(f"{self.path}: `{name}` is damaged. Mend it, or move the file away.")
        return section

    def save(self) -> None:
        write_versioned(self.path, FORMAT_VERSION, self._stored)

    def title_of(self, session_id: str) -> str:
        """The title that the person gave, or nothing."""
        mark = self.sessions.get(session_id)
        return str(mark.get("title") or "") if mark else ""


@contextmanager
def changing_marks(home: Home) -> Iterator[Marks]:
    with locked(home.data / "marks.lock"):
        marks = Marks(home)
        yield marks
        marks.save()


def read_versioned(path: Path, version: int, remedy: str) -> dict[str, Any]:
    """Read one of edgar's JSON files. A missing one is empty; a damaged or newer one is refused."""
    if not path.exists():
        return {}
    import json

    from edgar.base.text import read_text

    try:
        stored: dict[str, Any] = json.loads(read_text(path))
        newer = stored["format"] > version
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise EdgarError(f"{path} is damaged ({error}). {remedy}.") from None
    if newer:
        raise EdgarError(f"{path} was written by a newer edgar. Upgrade to use it.")
    return stored


def write_versioned(path: Path, version: int, values: dict[str, Any]) -> None:
    import json

    write_file(path, json.dumps({**values, "format": version}, indent=1).encode() + b"\n")
