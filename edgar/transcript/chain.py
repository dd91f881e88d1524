"""Resolving a file that continues another: forks of forks, to any depth.

A scan's `base` names the earlier file (`agent`, `key`) and cuts it in one of three ways:
`sha256` of its first `bytes`, of whose view `messages` are taken (edgar's forks);
`at_turn` (edgar-harness's forks); or `ordinal` (Codex).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress

from edgar.base.errors import EdgarError
from edgar.transcript.file import TranscriptFile
from edgar.transcript.history import History
from edgar.transcript.model import Json

#: Given a file, returns each copy of the file that it continues, unread, the best first.
FindBase = Callable[[TranscriptFile], Iterable[TranscriptFile]]

_REMEMBERED_HISTORIES = 16
_LOOP = "form a loop"


class Chain:
    """Remembers the last few ancestors, so that resolving a line of forks in order is linear."""

    def __init__(self, find_base: FindBase) -> None:
        self._find_base = find_base
        self._resolved: dict[tuple[object, ...], History] = {}

    def history(self, file: TranscriptFile) -> History:
        """Return the view of a file that has been read."""
        links: list[tuple[TranscriptFile, int | None, tuple[object, ...], str]] = []
        seen = {file.source.path}
        most_finishes: int | None = None
        memo_key: tuple[object, ...] = ()
        inherited: History | None = None
        while True:
            base, problem, earlier = file.scan.base, "", None
            link = file, most_finishes, memo_key
            if base is not None:
                most_finishes = _finish_limit(base, most_finishes)
                memo_key = (base["key"], base.get("sha256"), base.get("ordinal"), most_finishes)
                if (inherited := self._resolved.get(memo_key)) is None:
                    earlier, problem = self._read_base(file, base, seen)
            links.append((*link, problem))
            if earlier is None:
                break
            file = earlier
        for file, most_finishes, memo_key, problem in reversed(links):
            inherited = _start(file, inherited, problem, most_finishes).extend(most_finishes)
            # What a loop leaves out depends on where it was entered.
            if memo_key and not any(_LOOP in problem for problem in inherited.problems):
                self._remember(memo_key, inherited)
        assert inherited is not None
        return inherited

    def _remember(self, key: tuple[object, ...], history: History) -> None:
        self._resolved[key] = history
        if len(self._resolved) > _REMEMBERED_HISTORIES:
            del self._resolved[next(iter(self._resolved))]

    def _read_base(
        self, file: TranscriptFile, base: Json, seen: set[str]
    ) -> tuple[TranscriptFile | None, str]:
        changed = None
        for copy in self._find_base(file):
            if copy.source.path in seen:
                return None, f"The forks of {base['key']} {_LOOP}, so history is missing."
            with suppress(OSError, EdgarError):
                if "sha256" in base and copy.digest(base["bytes"]) != base["sha256"]:
                    changed = changed or copy
                    continue
                copy.read(base.get("bytes"), base.get("ordinal"))
                seen.add(copy.source.path)
                return copy, ""
        if changed is not None:
            with suppress(OSError, EdgarError):
                changed.read()
                seen.add(changed.source.path)
                return changed, (
                    f"The parent {base['key']} was rewritten after this fork was made, "
                    "so the inherited turns may differ from what was forked."
                )
        return None, f"The parent {base['key']} is missing, and the inherited turns with it."


def _finish_limit(base: Json, limit: int | None) -> int | None:
    if "sha256" in base or "at_turn" not in base:
        return None
    at_turn: int = base["at_turn"]
    return at_turn if limit is None else min(limit, at_turn)


def _start(
    file: TranscriptFile, earlier: History | None, problem: str, limit: int | None
) -> History:
    base = file.scan.base
    problems = (problem,) if problem else ()
    if earlier is None or base is None:
        return History(file, problems=problems)
    size, finishes = len(earlier), earlier.finishes
    if "sha256" in base:
        size = earlier.end_of_turn(base["turn"]) if problem else base["messages"]
        finishes = base["at_turn"]
        if limit is not None and limit < finishes:
            size = sum(ref.finishes < limit for ref in earlier.refs[:size])
    elif (wanted := _finish_limit(base, limit)) is not None and wanted > finishes:
        problems = (
            f"The fork is at turn {wanted}, which is out of range: "
            f"its parent {base['key']} has {finishes} finished.",
        )
    return History(file, earlier.refs[:size], finishes, (*earlier.problems, *problems)[:5])


def pin(history: History, chain: Chain, fresh: Callable[[], TranscriptFile]) -> Json:
    """Describe a cut history so that it can be found again, however its file grows.

    `fresh` returns the history's file again, unread.
    """
    file, scan = history.file, history.file.scan
    size = max([scan.head_end, *(ref.end for ref in history.refs[history.inherited :])])
    if size + 1 < scan.offset:
        # What follows the cut can shape it (an undo, a late tool result). Then pin it all.
        shorter = fresh()
        shorter.read(size)
        refs = chain.history(shorter).refs[: len(history)]
        if [(r.place, r.flags) for r in refs] != [(r.place, r.flags) for r in history.refs]:
            size = scan.offset
    return {
        "agent": file.source.agent,
        "key": file.source.key,
        "turn": history.turns,
        "messages": len(history),
        "bytes": size,
        "sha256": file.digest(size),
    }
