"""The records of projects and folders, and how a look at the disk updates them."""

import os
import time
from collections import Counter
from typing import Any, NamedTuple

from edgar.base.home import Home
from edgar.base.paths import path_key, plain_path, real_path
from edgar.base.project import Project, StoredProject, birth_of, find_project, same_project
from edgar.base.project_moves import Record
from edgar.base.remotes import plain_remote
from edgar.base.worktree_paths import worktree_clues


class Membership(NamedTuple):
    """A folder's place in a project. A folder that was used again has several, oldest first."""

    #: The number of the project's record.
    record: int
    #: The folder's path inside its checkout.
    subfolder: str
    #: The Unix time from which the folder has belonged to this project.
    since: float


class Records:
    def __init__(self, home: Home, stored: dict[str, Any]) -> None:
        """`stored` is what `as_json` gave. Raises TypeError or ValueError if it is malformed."""
        self._home = home
        self.projects = [Record(*fields) for fields in stored.get("projects", [])]
        self.folders = {
            folder: [Membership(*fields) for fields in memberships]
            for folder, memberships in dict(stored.get("folders", {})).items()
        }
        _check_projects(self.projects)
        _check_folders(self.folders, len(self.projects))
        self._numbers_at: dict[str, list[int]] = {}
        for number, record in enumerate(self.projects):
            self._numbers_at.setdefault(path_key(record.root), []).append(number)
        #: The numbers of the projects that were just looked at, by root.
        self._added: dict[str, int] = {}

    def look_again(self) -> None:
        """Each project is read from the disk only once between two calls of this."""
        self._added.clear()

    def as_json(self) -> dict[str, Any]:
        return {"projects": list(self.projects), "folders": dict(self.folders)}

    def numbers_at(self, root: str) -> list[int]:
        return self._numbers_at.get(path_key(root), [])

    def add_folder(self, folder: str, url: str = "") -> None:
        """Look at a folder. `url` is the remote that an agent recorded for it, if any."""
        real = real_path(folder)
        if os.path.isdir(real):
            self._add_present_folder(path_key(folder), real)
        else:
            self._add_missing_folder(path_key(folder), real, _usable_remote(url))

    def add_stored(self, stored: StoredProject) -> None:
        """Take over a project that the memory database knows."""
        if self.numbers_at(stored.root) or path_key(stored.root) in self.folders:
            return
        number = self._append(Record(stored.root, stored.remote, stored.born or None))
        self.folders[path_key(stored.root)] = [Membership(number, "", 0)]
        self.add_folder(stored.root)

    def add_project(self, project: Project) -> int:
        """Note a project that is on the disk, and return the number of its record."""
        root = str(project.root)
        if root in self._added:
            return self._added[root]
        git_dir = str(project.git_dir) if project.git_dir else None
        seen = Record(root, project.remote, project.born, git_dir, present=True)
        unchanged = [n for n in self.numbers_at(root) if self.projects[n] == seen]
        self._added[root] = unchanged[0] if unchanged else self._update(project, seen)
        return self._added[root]

    def _update(self, project: Project, seen: Record) -> int:
        at_root = self.numbers_at(seen.root)
        candidates = range(len(self.projects)) if project.remote else at_root
        same = same_project(project, {number: self.projects[number] for number in candidates})
        own = [number for number in at_root if number in same and self._continues(number, seen)]
        for number in at_root:
            if number not in own[:1]:
                self._change(number, present=False)
        if project.remote:
            self._follow_remote(same, project.remote)
        if not own:
            return self._append(seen)
        known = self.projects[own[0]]
        self.projects[own[0]] = seen._replace(root=known.root, relinked_to=known.relinked_to)
        return own[0]

    def _follow_remote(self, numbers: list[int], remote: str) -> None:
        """The folders that a project has left take its new remote, so they still lead to it."""
        for number in numbers:
            if not self._is_on_disk(self.projects[number]):
                self._change(number, remote=remote, present=False)

    def _continues(self, number: int, seen: Record) -> bool:
        """Whether a record of the same project, in the same folder, describes what is seen."""
        known = self.projects[number]
        if known.relinked_to is not None:
            return known.present
        # A repository's record outlives a folder that it leaves behind: it may have moved.
        return bool(seen.git_dir) or not known.is_repository

    def check_clones(self) -> None:
        """Of the clones of one remote, note which are still there."""
        clones = Counter(record.remote for record in self.projects)
        for number, record in enumerate(self.projects):
            if record.remote and clones[record.remote] > 1 and record.was_seen_as_repository:
                self._check_presence(number)

    def _check_presence(self, number: int) -> None:
        record = self.projects[number]
        if record.present and not self._is_on_disk(record):
            self._change(number, present=False)
            if os.path.isdir(record.root):  # It may have been cloned again in place.
                self.add_folder(record.root)

    def _is_on_disk(self, record: Record) -> bool:
        if not record.present or not os.path.isdir(record.root):
            return False
        if record.git_dir and record.born:
            return birth_of(record.git_dir) == record.born
        return os.path.isdir(record.git_dir or record.root)

    def _add_present_folder(self, key: str, real: str) -> None:
        project = find_project(real, self._home)
        if not os.path.isdir(project.root):  # A worktree whose repository has moved.
            self._add_missing_folder(key, str(project.root), None)
            return
        number = self.add_project(project)
        if not project.git_dir:
            self._add_owner(real)
        subfolder = _subfolder(real, project)
        history = self.folders.get(key)
        if not history:
            self.folders[key] = [Membership(number, subfolder, time.time())]
            return
        last = history[-1]
        if last.record == number:
            return
        self._check_presence(last.record)
        before = self.projects[last.record]
        if not before.is_repository and before.relinked_to is None:
            self.folders[key] = [*history[:-1], last._replace(record=number, subfolder=subfolder)]
        elif project.git_dir:  # A plain folder is only what a move or a removal left behind.
            since = _arrival(project, after=last.since)
            self.folders[key] = [*history, Membership(number, subfolder, since)]

    def _add_missing_folder(self, key: str, real: str, remote: str | None) -> None:
        if key not in self.folders:
            self.folders[key] = [Membership(self._number_of_missing(real), "", 0)]
            self._add_surroundings(key, real)
        number = self.folders[key][-1].record
        self._check_presence(number)
        record = self.projects[number]
        if remote and not (record.remote or record.present):
            self._change(number, remote=remote)

    def _number_of_missing(self, root: str) -> int:
        known = self.numbers_at(root)
        return known[-1] if known else self._append(Record(plain_path(root)))

    def _add_surroundings(self, key: str, missing: str) -> None:
        """Note the repositories that a missing folder may have been part of."""
        around = find_project(missing, self._home)
        if around.git_dir:
            number = self.add_project(around)
            if around.checkout != around.root:  # Worktrees have no records of their own.
                self.folders[key] = [Membership(number, _subfolder(missing, around), 0)]
        self._add_owner(missing)

    def _add_owner(self, worktree: str) -> None:
        """Note the repository that a path names, if it is the path of a worktree."""
        clues = worktree_clues(worktree)
        if clues and clues.folder:
            if os.path.lexists(os.path.join(clues.folder, ".git")):
                self.add_folder(clues.folder)
            elif clues.certain:
                self._number_of_missing(clues.folder)
                self._add_owner(clues.folder)

    def _append(self, record: Record) -> int:
        self._numbers_at.setdefault(path_key(record.root), []).append(len(self.projects))
        self.projects.append(record)
        return len(self.projects) - 1

    def _change(self, number: int, **fields: Any) -> None:
        self.projects[number] = self.projects[number]._replace(**fields)

    def relink(self, old_root: str, project: Project) -> None:
        new = self.add_project(project)
        self.add_folder(old_root)
        old = set(self.numbers_at(real_path(old_root)))
        if not old:
            old = {self.folders[path_key(old_root)][-1].record}
        for number in old - {new}:
            self._change(number, relinked_to=new)
        self._change(new, relinked_to=None)


def _check_projects(projects: list[Record]) -> None:
    for root, remote, born, git_dir, _, relinked_to in projects:
        types = set(map(type, (root, remote or "", born or "", git_dir or "")))
        if types != {str} or not _is_number(relinked_to or 0, len(projects)):
            raise ValueError(f"the project {root!r} is malformed")


def _check_folders(folders: dict[str, list[Membership]], projects: int) -> None:
    for folder, memberships in folders.items():
        if not memberships:
            raise ValueError(f"the folder {folder!r} has no project")
        for record, subfolder, since in memberships:
            if not (_is_number(record, projects) and type(subfolder) is str and since >= 0):
                raise ValueError(f"the folder {folder!r} is malformed")


def _is_number(value: object, count: int) -> bool:
    return type(value) is int and 0 <= value < count


def _subfolder(folder: str, project: Project) -> str:
    return folder.removeprefix(str(project.checkout)).lstrip(os.sep)


def _usable_remote(url: str) -> str | None:
    """A relative path, or an address without a name, does not identify a repository."""
    remote = plain_remote(url.strip())
    if remote.startswith(".") or "/" not in remote or not remote.rpartition("/")[2].strip("."):
        return None
    return remote


def _arrival(project: Project, after: float) -> float:
    """When a repository came into a folder: when it was cloned, unless it was moved there."""
    cloned = int(project.born or 0) / 1e9
    return cloned if cloned > after else time.time()
