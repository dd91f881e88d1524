"""Kept transcripts: hard links, or copies, that outlive their agent's clean-up.

`kept/AGENT/KEY/` holds `kept.json`, the transcript as `1.jsonl`, and its side files in `spill/`.
If the agent replaces the file with other content, and `1.forked` says that a fork needs the first,
the new one becomes `2.jsonl`.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from edgar.agents.agent import entries
from edgar.base.files import locked, make_folder, partial_name, touch_private, write_file
from edgar.base.home import Home
from edgar.sessions.marks import read_versioned, write_versioned
from edgar.transcript.source import Source, file_stamp, is_plain_file, open_stream

if TYPE_CHECKING:
    from edgar.transcript.file import TranscriptFile

FORMAT_VERSION = 1
_PIECE_BYTES = 2**20


class Kept:
    def __init__(self, home: Home) -> None:
        self.root = home.data / "kept"
        self._lock = home.data / "kept.lock"

    @cached_property
    def keys(self) -> set[tuple[str, str]]:
        """The (agent, key) of everything kept."""
        return {
            (agent.name, _key_in(entry.name))
            for agent in entries(self.root)
            for entry in entries(agent.path)
        }

    def folder(self, agent: str, key: str) -> Path:
        return self.root / _folder_name(agent) / _folder_name(key)

    def note(self, agent: str, key: str) -> dict[str, Any]:
        """`id`, `path`, `title` and `cwd` as they were, and `retained`: kept for forks alone."""
        path = self.folder(agent, key) / "kept.json"
        return read_versioned(path, FORMAT_VERSION, "Delete it to see the session again")

    def copies(self, agent: str, key: str) -> list[Source]:
        """The newest first."""
        if (agent, key) not in self.keys:
            return []
        note = self.note(agent, key)
        known = {name: str(note.get(name, "")) for name in ("title", "cwd")}
        return [
            Source(agent, key, str(note.get("id", key)), str(path), stamp, **known)
            for path in self._generations(agent, key)
            if (stamp := file_stamp(str(path)))
        ]

    def holds(self, source: Source) -> bool:
        """Whether this source is one of the kept files, and not an agent's own."""
        return source.path.startswith(f"{self.root}{os.sep}")

    def keep(self, file: TranscriptFile, *, foreign: bool = False, for_fork: bool = False) -> None:
        """Keep a file that has been read, or catch up with it.

        A `foreign` one is in no agent's folder: it is not listed, and may be overwritten any time.
        """
        from edgar.transcript.file import spill_name

        source = file.source
        if self.holds(source):
            if for_fork:
                touch_private(Path(source.path).with_suffix(".forked"))
            return
        with locked(self._lock):
            folder = make_folder(self.folder(source.agent, source.key))
            note = {"id": source.id, "path": source.path, "title": source.title, "cwd": source.cwd}
            note_now = {**note, "retained": foreign, "format": FORMAT_VERSION}
            if self.note(source.agent, source.key) != note_now:
                write_versioned(folder / "kept.json", FORMAT_VERSION, note_now)
            kept = self._keep_transcript(file, folder, may_link=not foreign)
            if for_fork:
                touch_private(kept.with_suffix(".forked"))
            for recorded in dict.fromkeys(file.scan.spills):
                if spill := file.spill_file(recorded):
                    target = make_folder(folder / "spill") / spill_name(recorded)
                    if not _is_same_file(spill, target) and not _link(spill, target):
                        _copy_if_grown(spill, target)
        self.keys.add((source.agent, source.key))

    def retain(self, agent: str, key: str) -> None:
        """Hide a kept session from the list. It stays for the forks that need it."""
        with locked(self._lock):
            note = {**self.note(agent, key), "retained": True}
            write_versioned(self.folder(agent, key) / "kept.json", FORMAT_VERSION, note)

    def _generations(self, agent: str, key: str) -> list[Path]:
        paths = [Path(entry.path) for entry in entries(self.folder(agent, key))]
        numbered = [path for path in paths if path.suffix == ".jsonl" and path.stem.isdecimal()]
        return sorted(numbered, key=lambda path: -int(path.stem))

    def _keep_transcript(self, file: TranscriptFile, folder: Path, may_link: bool) -> Path:
        source = file.source
        newest = next(iter(self._generations(source.agent, source.key)), None)
        if newest and _is_same_file(Path(source.path), newest):
            return newest
        with file.stream() as stream:
            target = folder / f"{int(newest.stem) + 1 if newest else 1}.jsonl"
            if newest and (
                not newest.with_suffix(".forked").exists()
                or _continues(stream, newest, file.reader.changing_last_lines)
            ):
                target = newest
            linkable = is_plain_file(stream) or source.path.endswith(".zst")
            if not (may_link and linkable and _link(Path(source.path), target)):
                write_file(target, _pieces(stream))
                os.utime(target, ns=(source.stamp[0], source.stamp[0]))
        return target


def _continues(stream: IO[bytes], kept: Path, changing_last_lines: int) -> bool:
    """Whether the stream starts with all that the kept file has."""
    with open_stream(str(kept)) as earlier:
        stream.seek(0)
        if changing_last_lines:
            lines = earlier.read().splitlines(keepends=True)[:-changing_last_lines]
            return all(stream.read(len(line)) == line for line in lines)
        return all(stream.read(len(piece)) == piece for piece in _pieces(earlier))


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    stream.seek(0)
    return iter(lambda: stream.read(_PIECE_BYTES), b"")


def _link(path: Path, target: Path) -> bool:
    partial = partial_name(target)
    try:
        os.link(os.path.realpath(path), partial)
    except OSError:  # Another device, or a file system without links.
        return False
    os.replace(partial, target)
    return True


def _copy_if_grown(path: Path, target: Path) -> None:
    if not target.exists() or target.stat().st_size != path.stat().st_size:
        with path.open("rb") as stream:
            write_file(target, _pieces(stream))


def _is_same_file(first: Path, second: Path) -> bool:
    with suppress(OSError):
        return first.samefile(second)
    return False


def _folder_name(key: str) -> str:
    """Keys can come from inside files, so none may name another folder."""
    if key.replace("-", "").replace("_", "").isalnum() and key.isascii():
        return key
    return f"%{key.encode('utf-8', 'surrogateescape').hex()}"


def _key_in(folder_name: str) -> str:
    if folder_name.startswith("%"):
        with suppress(ValueError):
            return bytes.fromhex(folder_name[1:]).decode("utf-8", "surrogateescape")
    return folder_name
