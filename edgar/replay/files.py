"""Following each file through a session's events, with what casts doubt on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from edgar.replay.applying import DoesNotApply, applied, is_same, like
from edgar.replay.base import Base
from edgar.replay.events import Copied, Disturbed, Edited, Event, HeadMoved, Shown, turn_name
from edgar.replay.paths import is_in_project, is_under
from edgar.replay.repository import Repository
from edgar.replay.stand_ins import StandIns

_GUESSED = "the commit that the session began on is a guess"
_REBASED = "it is from a commit that was rewritten later"


@dataclass
class File:
    #: None if there is no such file.
    text: str | None
    #: Why `text` may be wrong. Empty if it is exact.
    doubt: str
    #: The session changed it, or may have. Others were only read.
    changed: bool = False


class Files:
    def __init__(self, repository: Repository, base: Base) -> None:
        self._repository = repository
        self._known: dict[str, File] = {}
        self._stand_ins = StandIns()
        #: The commit that the checkout stands on.
        self.head = base.sha
        self.head_is_guess = base.is_guess
        #: Edited files that are not the project's.
        self.left_out: set[str] = set()
        #: What may have changed any file, even one that the session never named.
        self.disturbance = ""

    def take(self, event: Event) -> None:
        if isinstance(event, Edited):
            self._edit(event)
        elif isinstance(event, Disturbed):
            self._disturb(event)
        elif isinstance(event, HeadMoved):
            self._move_head(event)
        elif isinstance(event, Copied | Shown) and is_in_project(event.path):
            file = self._file(self._target(event.path))
            if is_same(file.text, event.text):
                file.doubt = ""
            elif isinstance(event, Copied):
                self._replace(file, event.text, doubt="")

    def look_ahead(self, later: Sequence[Event]) -> None:
        """The next copy or commit of a file, before its next edit, tells what it held."""
        waiting = dict(self._known)
        is_undisturbed = True
        for event in later:
            if isinstance(event, Edited):
                waiting.pop(self._target(event.diff.path), None)
            elif isinstance(event, Disturbed):
                if event.reach.restores:
                    return
                is_undisturbed &= not event.reach.any_file
                for named in (*event.reach.written, *event.reach.removed):
                    waiting = {p: file for p, file in waiting.items() if not is_under(p, named)}
            elif isinstance(event, HeadMoved):
                if event.committed is None:
                    return
                for path in waiting.keys() & event.committed:
                    if is_same(waiting[path].text, self._repository.text(event.sha, path)):
                        waiting.pop(path).doubt = ""
            elif isinstance(event, Copied) and self._target(event.path) in waiting:
                self._check(waiting.pop(self._target(event.path)), event, is_undisturbed)

    def _check(self, file: File, later: Copied, is_undisturbed: bool) -> None:
        if is_same(file.text, later.text):
            file.doubt = ""
        elif is_undisturbed and file.doubt:
            doubt = "" if later.is_snapshot else f"{file.doubt}, so this is a later copy"
            self._replace(file, later.text, doubt)
        else:
            self._stand_ins.compare(file.text, later.text)
            if is_undisturbed:
                file.doubt = "it was changed outside the session, during or after this turn"

    def reported(self) -> dict[str, File]:
        """The files that the session changed, and those that it found to differ from the commit."""
        tree = self._repository.tree(self.head)
        return {
            path: File(file.text, self._doubt(path), file.changed)
            for path, file in sorted(self._known.items())
            if file.changed or (path in tree and file.text != self._stored(path))
        }

    def _doubt(self, path: str) -> str:
        file = self._known[path]
        return file.doubt or self._stand_ins.doubt(file.text, self._stored(path))

    def _stored(self, path: str) -> str | None:
        return self._repository.text(self.head, path)

    def _target(self, path: str) -> str:
        """An edit through one of the project's own links changes the file that it leads to."""
        target = self._repository.follow_links(self.head, path)
        return target if is_in_project(target) else path

    def _file(self, path: str) -> File:
        if path not in self._known:
            doubt = _GUESSED if self.head_is_guess else self.disturbance
            self._known[path] = File(self._stored(path), doubt)
        return self._known[path]

    def _replace(self, file: File, copy: str | None, doubt: str) -> None:
        self._stand_ins.compare(file.text, copy)
        file.text, file.doubt = copy and like(file.text, copy), doubt

    def _edit(self, event: Edited) -> None:
        diff = event.diff
        if not is_in_project(diff.path):
            self.left_out.add(diff.path)
            return
        file = self._file(diff.path if diff.action == "delete" else self._target(diff.path))
        file.changed = True
        if diff.moved_from:
            origin = File(None, "")
            if is_in_project(diff.moved_from):
                origin = self._file(diff.moved_from)
            file.text, file.doubt = origin.text, origin.doubt
        try:
            file.text = applied(file.text, diff, deletes_line_end=event.deletes_line_end)
        except DoesNotApply:
            file.doubt = f"an edit in {turn_name(event.turn)} no longer applies"
            return
        if diff.action != "update":
            file.doubt = ""

    def _disturb(self, event: Disturbed) -> None:
        doubt, reach = f"{event.cause} may have changed it", event.reach
        tree, any_file = self._repository.tree(self.head), reach.any_file
        for named in filter(is_in_project, reach.written):
            if any(path.startswith(f"{named}/") for path in (*self._known, *tree)):
                any_file = True
            else:
                file = self._file(self._target(named))
                file.doubt, file.changed = doubt, True
        for named in filter(is_in_project, reach.removed):
            for path in [path for path in {*self._known, *tree} if is_under(path, named)]:
                self._known[path] = File(None, doubt, changed=path in tree)
        if any_file:
            self.disturbance = doubt
            for file in self._known.values():
                file.doubt = file.doubt or doubt

    def _move_head(self, event: HeadMoved) -> None:
        committed = set(filter(is_in_project, event.committed or ()))
        for path in committed:
            self._file(path).changed = True
        unedited = {path for path, file in self._known.items() if file.text == self._stored(path)}
        doubted = set(filter(self._doubt, committed))
        self.head, self.head_is_guess = event.sha, not event.is_original
        for path, file in self._known.items():
            text = self._stored(path)
            if path not in committed:
                # Only a checkout changes files. After a commit, what the session saw still holds.
                follows = event.committed is None or file.doubt == _GUESSED
                if follows and path in unedited:
                    file.text = text
                elif event.committed is None and file.text != text:
                    moved = f"another commit was checked out in {turn_name(event.turn)}"
                    file.doubt = file.doubt or moved
            elif is_same(file.text, text):
                file.doubt = ""
            elif path in doubted or path in unedited:
                file.text, file.doubt = text, "" if event.is_original else _REBASED
            else:
                file.doubt = f"it differs from what was committed in {turn_name(event.turn)}"
