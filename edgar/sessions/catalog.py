"""Every transcript on the machine at one moment, and the way from one to its history."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from edgar.agents import AGENTS
from edgar.agents.own import HARNESS_FOLDER
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.home import Home
from edgar.base.text import well_formed
from edgar.sessions.kept import Kept
from edgar.sessions.marks import Marks
from edgar.transcript.source import Source

if TYPE_CHECKING:
    from edgar.transcript.chain import Chain
    from edgar.transcript.file import TranscriptFile
    from edgar.transcript.scan import Scan


def own_sessions_folder(home: Home) -> Path:
    return home.data / "sessions"


def harness_projects(candidates: Iterable[str | Path]) -> list[str]:
    """Those of the folders that hold edgar-harness sessions."""
    folders = dict.fromkeys(os.path.expanduser(folder) for folder in candidates if folder)
    return [f for f in folders if os.path.isdir(os.path.join(f, HARNESS_FOLDER))]


def _outranks(source: Source, rival: Source) -> bool:
    rank = AGENTS[source.agent].rank
    return rival.agent == source.agent and rank(source) > rank(rival)


class Catalog:
    def __init__(self, context: Context, known_projects: Iterable[str] = ()) -> None:
        self.home = context.home
        self.marks = Marks(context.home)
        self.kept = Kept(context.home)
        self.harness_projects = harness_projects(
            [
                *(context.cwd, context.project.checkout, context.project.root),
                *(*context.config.projects, *self.marks.projects, *known_projects),
            ]
        )
        #: The agents' own files, by (agent, key).
        self.files: dict[tuple[str, str], Source] = {}
        #: The live file of each session, by id. A kept one stands in where the agent's is gone.
        self.sessions: dict[str, Source] = {}
        #: The ids of sessions that were trashed, and are only there for their forks.
        self.retained: set[str] = set()
        #: Other files of a session: from before a rewind, compressed, or copied.
        self.superseded: list[Source] = []
        self.problems: list[str] = []
        self._siblings: dict[tuple[str, str], dict[str, Source]] = {}
        for agent, folder in self.folders():
            try:
                for source in AGENTS[agent].find(folder):
                    self._add(source)
            except EdgarError as error:
                self.problems.append(str(error))
        self._add_kept()

    def folders(self) -> list[tuple[str, Path]]:
        """Where edgar looks, and for which agent."""
        return [
            *((name, folder) for name, agent in AGENTS.items() for folder in agent.folders()),
            ("edgar", own_sessions_folder(self.home)),
            *(("edgar", Path(project, HARNESS_FOLDER)) for project in self.harness_projects),
        ]

    def _add(self, source: Source) -> None:
        if not source.id.isascii():
            source = source._replace(id=well_formed(source.id), key=well_formed(source.key))
        rival = self.files.setdefault(key := (source.agent, source.key), source)
        if rival is not source and _outranks(source, rival):
            self.files[key] = source
        rival = self.sessions.setdefault(source.id, source)
        if rival is not source:
            if _outranks(source, rival):
                self.sessions[source.id], source = source, rival
            self.superseded.append(source)

    def _add_kept(self) -> None:
        best: dict[str, tuple[object, ...]] = {}
        for agent, key in sorted(self.kept.keys - self.files.keys()):
            try:
                note, copies = self.kept.note(agent, key), self.kept.copies(agent, key)
            except EdgarError as error:
                self.problems.append(str(error))
                continue
            if not copies or agent not in AGENTS:
                continue
            source = copies[0]
            rank = AGENTS[agent].rank(source._replace(path=str(note.get("path", ""))))
            if source.id not in self.sessions or rank > best.get(source.id, rank):
                self.sessions[source.id], best[source.id] = source, rank
                (self.retained.add if note.get("retained") else self.retained.discard)(source.id)

    def open(self, source: Source, scan: Scan | None = None) -> TranscriptFile:
        from edgar.transcript.file import TranscriptFile

        spills = self.kept.folder(source.agent, source.key) / "spill"
        return TranscriptFile(source, AGENTS[source.agent].reader, scan, kept_spills=spills)

    @cached_property
    def chain(self) -> Chain:
        from edgar.transcript.chain import Chain

        return Chain(self.bases_of)

    def bases_of(self, file: TranscriptFile) -> Iterator[TranscriptFile]:
        """Each copy of the file that this one continues. Its name is only ever looked up."""
        base = file.scan.base
        if base is None or base["agent"] not in AGENTS:
            return
        agent, key = base["agent"], base["key"]
        if live := self.files.get((agent, key)) or self._sibling(file.source, agent, key):
            yield self.open(live)
        yield from map(self.open, self.kept.copies(agent, key))

    def _sibling(self, source: Source, agent: str, key: str) -> Source | None:
        """For a transcript that was given by path, from a folder where edgar does not look."""
        folder = os.path.dirname(source.path)
        if agent != source.agent or self.kept.holds(source):
            return None
        if (agent, folder) not in self._siblings:
            self._siblings[agent, folder] = {s.key: s for s in AGENTS[agent].find(Path(folder))}
        return self._siblings[agent, folder].get(key)

    def keep(self, file: TranscriptFile, *, foreign: bool = False, for_fork: bool = False) -> None:
        """Keep a file that has been read, and the earlier files that it needs."""
        seen = set()
        while file.source.path not in seen:
            seen.add(file.source.path)
            self.kept.keep(file, foreign=foreign, for_fork=for_fork)
            base = file.scan.base
            # A pinned parent was kept, with all before it, when the fork was made.
            if base is None or (
                "sha256" in base and (base["agent"], base["key"]) in self.kept.keys
            ):
                return
            if (earlier := next(self.bases_of(file), None)) is None:
                return
            (file := earlier).read()
