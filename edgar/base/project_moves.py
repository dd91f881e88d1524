"""Where each known project is now, worked out from the records alone."""

import os
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from edgar.base.paths import path_key, with_parents
from edgar.base.text import well_formed
from edgar.base.worktree_paths import Clues, is_home, worktree_clues


class Record(NamedTuple):
    """A repository or a plain folder that edgar has seen, or that a session names."""

    root: str
    remote: str | None = None
    born: str | None = None
    git_dir: str | None = None
    #: It was on the disk when edgar last looked.
    present: bool = False
    #: The number of the record that a person said it has become.
    relinked_to: int | None = None

    @property
    def was_seen_as_repository(self) -> bool:
        return bool(self.git_dir or self.born)

    @property
    def is_repository(self) -> bool:
        return self.was_seen_as_repository or bool(self.remote)


class Moves:
    """Follows records to the present. The order in which they were made does not matter."""

    def __init__(self, records: list[Record]) -> None:
        self._records = records
        self._followed: dict[Record, Record] = {}

    def follow(self, record: Record) -> Record:
        """Return what the project has become: the record itself, if nothing better is known."""
        if record not in self._followed:
            self._followed[record] = record  # This ends a loop of links.
            successor = self._successor(record)
            if successor:
                self._followed[record] = self.follow(successor)
        return self._followed[record]

    def present_root(self, record: Record) -> str:
        """A displaced project has no root of its own, and goes by its remote."""
        now = self.follow(record)
        if now.remote and self.is_displaced(now):
            return now.remote
        return well_formed(now.root)

    def is_displaced(self, record: Record) -> bool:
        """Whether the project is gone, and an unrelated repository has its folder."""
        if record.present or not record.remote:
            return False
        return any(other.present and other.git_dir for other in self._at(record.root))

    def _container(self, record: Record) -> Record | None:
        """Return the nearest project that a folder lies in."""
        inner = record.root
        for folder in with_parents(os.path.dirname(record.root)):
            is_tool_folder = os.path.basename(inner).startswith(".")
            inner = folder
            for other in self._at(folder):
                holds_folders = (
                    other.is_repository or is_tool_folder or other.relinked_to is not None
                )
                # A home folder may be a repository of dotfiles, and it holds every project.
                if holds_folders and _remotes_agree(record, other) and not is_home(folder):
                    return other
        return None

    def _successor(self, record: Record) -> Record | None:
        if record.relinked_to is not None:
            return self._records[record.relinked_to]
        if not record.present:
            return self._successor_of_missing(record)
        if record.git_dir:
            return self._main_checkout(record)
        # A plain folder at a worktree's path is what that worktree's removal left behind.
        return self._repository_by_path(record) if worktree_clues(record.root) else None

    def _successor_of_missing(self, record: Record) -> Record | None:
        clone = self._best_clone(record)
        if clone and (clone.present or clone.relinked_to is not None):
            return clone
        if record.was_seen_as_repository:
            return None
        return self._repository_by_path(record) or clone

    def _main_checkout(self, record: Record) -> Record | None:
        """A separate git folder stands in for its main checkout until that has been seen."""
        if record.root != record.git_dir:
            return None
        for other in self._records:
            if other.present and other.git_dir == record.git_dir and other != record:
                return other
        return None

    def _best_clone(self, record: Record) -> Record | None:
        def rank(other: Record) -> tuple[object, ...]:
            was_moved_there = bool(record.born) and other.born == record.born
            return (
                not other.present,
                other.relinked_to is None,
                not was_moved_there,
                not other.was_seen_as_repository,
                worktree_clues(other.root) is not None,
                len(other.root),
                other.root,
            )

        return min(self._by_remote.get(record.remote or "", []), key=rank, default=None)

    def _repository_by_path(self, record: Record) -> Record | None:
        clues = worktree_clues(record.root)
        if clues is None:
            return self._container(record)
        named = self._only_one_named(record, clues)
        owner = self._owner(record, clues)
        if owner is None:
            return self._container(record) or named
        # A folder that holds both a tool's worktrees and their repository is somebody's home.
        if named and not owner.is_repository and named.root.startswith(owner.root + os.sep):
            return named
        return owner

    def _owner(self, record: Record, clues: Clues) -> Record | None:
        """Return the project that the worktree lay in or beside."""
        for other in self._at(clues.folder) if clues.folder else []:
            is_beside = not record.root.startswith(other.root + os.sep)
            is_likely = clues.certain or other.is_repository or is_beside
            if is_likely and _remotes_agree(record, other):
                return other
        return None

    def _only_one_named(self, record: Record, clues: Clues) -> Record | None:
        fitting = [
            self.follow(other)
            for name in clues.names
            for other in self._by_name.get(path_key(name), [])
            if _remotes_agree(record, other)
        ]
        if len({other.remote or other.root for other in fitting}) != 1:
            return None
        return min(fitting, key=lambda other: other.root)

    def _at(self, folder: str) -> list[Record]:
        return self._by_root.get(path_key(folder), [])

    @cached_property
    def _by_root(self) -> dict[str, list[Record]]:
        found = defaultdict(list)
        for record in sorted(self._records, key=lambda record: not record.present):
            found[path_key(record.root)].append(record)
        return found

    @cached_property
    def _by_remote(self) -> dict[str, list[Record]]:
        found = defaultdict(list)
        for record in self._records:
            if record.remote:
                found[record.remote].append(record)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[Record]]:
        found = defaultdict(list)
        for record in self._records:
            if record.was_seen_as_repository or not worktree_clues(record.root):
                name = os.path.basename(record.root).removesuffix(".git")
                found[path_key(name)].append(record)
        return found


def _remotes_agree(one: Record, other: Record) -> bool:
    return not one.remote or not other.remote or one.remote == other.remote
