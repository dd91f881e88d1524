"""Resolving a transcript that continues another: forks of forks, to any depth."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from edgar.base import log
from edgar.base.errors import EdgarError
from edgar.transcript.file import TranscriptFile
from edgar.transcript.flags import COMMAND, PROMPT
from edgar.transcript.history import History
from edgar.transcript.scan import Base, FinishesBase, NumberedBase, PinnedBase

#: Given a file, returns each copy of the file that it continues, unread, the best first.
FindBase = Callable[[TranscriptFile], Iterable[TranscriptFile]]

_REMEMBERED_HISTORIES = 16
_MOST_PROBLEMS = 5
_RESTORE = "Restore it from a backup or the trash, or trash this session."


class ForkLoop(EdgarError):
    """Forks that name each other as their parents."""


class _Cut(NamedTuple):
    """How a fork asks for its parent's history."""

    base: Base
    most_finishes: int | None


class _Link(NamedTuple):
    file: TranscriptFile
    #: None for the file whose history was asked for.
    cut: _Cut | None
    #: What is wrong with its base.
    problem: EdgarError | None


class Chain:
    """Remembers the last few ancestors, so that resolving a line of forks in order is linear."""

    def __init__(self, find_base: FindBase) -> None:
        self._find_base = find_base
        self._resolved: dict[_Cut, History] = {}

    def history(self, file: TranscriptFile) -> History:
        """Return the view of a file that has been read."""
        links, history = self._walk_up(file)
        for file, cut, problem in reversed(links):
            most_finishes = cut.most_finishes if cut else None
            history = _inherit(file, history, problem, most_finishes).extend(most_finishes)
            # What a loop leaves out depends on where it was entered.
            if cut and not any(isinstance(problem, ForkLoop) for problem in history.problems):
                self._resolved[cut] = history
                if len(self._resolved) > _REMEMBERED_HISTORIES:
                    del self._resolved[next(iter(self._resolved))]
        assert history is not None
        return history

    def _walk_up(self, file: TranscriptFile) -> tuple[list[_Link], History | None]:
        """Return the file and its ancestors, up to one whose history is remembered."""
        links: list[_Link] = []
        seen = {file.source.path}
        cut = None
        while file.scan.base is not None:
            base = file.scan.base
            next_cut = _Cut(base, _finish_limit(base, cut.most_finishes if cut else None))
            if next_cut in self._resolved:
                return [*links, _Link(file, cut, None)], self._resolved[next_cut]
            earlier, problem = self._read_base(file, base, seen)
            links.append(_Link(file, cut, problem))
            if earlier is None:
                return links, None
            seen.add(earlier.source.path)
            file, cut = earlier, next_cut
        return [*links, _Link(file, cut, None)], None

    def _read_base(
        self, file: TranscriptFile, base: Base, seen: set[str]
    ) -> tuple[TranscriptFile | None, EdgarError | None]:
        rewritten = None
        for copy in self._find_base(file):
            if copy.source.path in seen:
                cause = f"The forks of {base.name} form a loop, so history is missing."
                return None, ForkLoop(cause, "Trash one of them.")
            try:
                if not isinstance(base, PinnedBase):
                    copy.read(before=base.before if isinstance(base, NumberedBase) else None)
                    return copy, None
                if copy.sha256(base.size) == base.sha256:
                    copy.read(base.size)
                    return copy, None
                if rewritten is None:
                    copy.read()
                    rewritten = copy
            except (OSError, EdgarError) as error:
                log.fault(f"The parent {copy.source.path} cannot be read", error)
        if rewritten is None:
            cause = f"The parent {base.name} is missing, and the inherited turns with it."
        else:
            cause = (
                f"The parent {base.name} was rewritten after this fork was made, "
                "so the inherited turns may differ from what was forked."
            )
        return rewritten, EdgarError(cause, _RESTORE)

    def pin(self, history: History, unread: TranscriptFile, finishes: int) -> PinnedBase:
        """Describe a cut history so that it can be found again, however its file grows.

        `unread` is the history's file, opened once more.
        """
        file, scan = history.file, history.file.scan
        size = max([scan.head_end, *(ref.end for ref in history.refs[history.inherited :])])
        if size + 1 < scan.offset:
            # What follows the cut can shape it, as an undo or a late result does. Then pin it all.
            unread.read(size)
            refs = self.history(unread).refs[: len(history)]
            if [(r.address, r.flags) for r in refs] != [(r.address, r.flags) for r in history.refs]:
                size = scan.offset
        source, last = file.source, history.refs[-1].address
        return PinnedBase(
            source.agent, source.name, size, file.sha256(size), history.turns, finishes, last
        )


def _finish_limit(base: Base, limit: int | None) -> int | None:
    if not isinstance(base, FinishesBase):
        return None
    return base.finishes if limit is None else min(limit, base.finishes)


def _inherit(
    file: TranscriptFile, earlier: History | None, problem: EdgarError | None, limit: int | None
) -> History:
    """Start a file's history with the part of `earlier` that it inherits."""
    base = file.scan.base
    if earlier is None or base is None:
        return History(file, problems=[problem] if problem else [])
    size, finishes = len(earlier), earlier.finishes
    wanted = _finish_limit(base, limit)
    if isinstance(base, PinnedBase):
        size = earlier.end_of_turn(base.turn) if problem else _pinned_size(earlier, base)
        finishes = base.finishes
        if limit is not None and limit < finishes:
            size = sum(ref.finishes < limit for ref in earlier.refs[:size])
    elif wanted is not None and wanted > finishes:
        problem = EdgarError(
            f"The fork is at turn {wanted}, which is out of range: "
            f"its parent {base.name} has {finishes} finished.",
            _RESTORE,
        )
    problems = [*earlier.problems, problem] if problem else earlier.problems
    return History(file, earlier.refs[:size], finishes, problems[:_MOST_PROBLEMS])


def _pinned_size(earlier: History, base: PinnedBase) -> int:
    """How many messages a fork takes.

    A later reader may find more messages or turns in the same bytes, so no count is trusted where
    the last message itself can be found.
    """
    refs = earlier.refs
    if base.last:
        for position in range(len(refs) - 1, -1, -1):
            if refs[position].address == base.last:
                return position + 1
        return earlier.end_of_turn(base.turn)
    # The first release pinned up to the last message, or else counted turns without commands.
    own = refs[earlier.inherited :]
    if any(ref.end == base.size for ref in own):
        return len(refs)
    starts = [n for n, ref in enumerate(refs) if ref.flags & (PROMPT | COMMAND) == PROMPT]
    return starts[base.turn] if base.turn < len(starts) else len(refs)
