"""Narrowing sessions down by `name:value`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from edgar.agents import AGENTS
from edgar.base.errors import UsageError
from edgar.base.project import find_project
from edgar.base.text import well_formed
from edgar.base.when import parse_since
from edgar.search.index import Index
from edgar.search.sessions import Session

#: (name, value, wanted)
Filter = tuple[str, str, bool]
Test = Callable[[Session], object]

STATES: dict[str, Test] = {
    "pinned": lambda session: session.pinned,
    "archived": lambda session: session.archived,
    "private": lambda session: session.private,
    "kept": lambda session: session.kept,
    "adopted": lambda session: session.adopted,
    "fork": lambda session: session.parent,
    "subagent": lambda session: session.subagent_of,
}


def narrow(
    sessions: Iterable[Session],
    filters: Iterable[Filter],
    index: Index,
    cwd: Path,
    *,
    lenient: bool = False,
) -> list[Session]:
    """Two values for agent, project or branch are alternatives. All other filters must hold.

    `lenient` passes over a value that means nothing yet, such as a half-typed date.
    """
    chosen = list(sessions)
    groups: dict[object, list[Test]] = {}
    for place, (name, value, wanted) in enumerate(filters):
        try:
            test = _test(name, well_formed(value), index, cwd)
        except UsageError:
            if lenient:
                continue
            raise
        if wanted:
            groups.setdefault(name if name in _ALTERNATIVES else place, []).append(test)
        else:
            chosen = [session for session in chosen if not test(session)]
    for tests in groups.values():
        chosen = [session for session in chosen if any(test(session) for test in tests)]
    return chosen


_ALTERNATIVES = ("agent", "project", "branch")


def _test(name: str, value: str, index: Index, cwd: Path) -> Test:
    lower = value.lower()
    if name == "agent":
        agents = [lower] if lower in AGENTS else [a for a in AGENTS if a.startswith(lower)]
        return lambda session: session.agent in agents
    if name == "root":  # A project's root, exactly. It cannot be typed.
        return lambda session: session.project == value
    if name == "project":
        return _project_test(value, cwd)
    if name == "branch":
        return lambda session: any(fnmatchcase(b, value) for b in session.branches.split("\n"))
    if name == "since":
        start = parse_since(value)
        return lambda session: session.updated >= start
    if name == "tag":
        return lambda session: any(tag.lower() == lower.lstrip("#") for tag in session.tags)
    if name == "file":
        return _file_test(value, index)
    return STATES.get(lower, lambda session: False)


def _project_test(value: str, cwd: Path) -> Test:
    folder = os.path.normpath(os.path.join(cwd, os.path.expanduser(value)))
    is_name = not any(mark in value for mark in "/\\") and value not in (".", "..", "~")
    root = str(find_project(folder).root) if not is_name or os.path.isdir(folder) else None
    name = value.lower() if is_name else None
    return lambda s: s.project in (root, value) or s.cwd == folder or s.project_name.lower() == name


def _file_test(value: str, index: Index) -> Test:
    wanted = value.replace("\\", "/").removeprefix("./").rstrip("/")
    patterns = (wanted, f"*/{wanted}", f"{wanted}/*", f"*/{wanted}/*")
    rows = index.rows("SELECT number, edits.path, cwd FROM edits JOIN sessions USING (number)")
    numbers = set()
    for number, path, cwd in rows:
        whole = path if path.startswith("/") or path[1:2] == ":" else f"{cwd}/{path}"
        if f"/{wanted.lstrip('/')}/" in f"/{whole}/" or (
            "*" in wanted and any(fnmatchcase(whole, pattern) for pattern in patterns)
        ):
            numbers.add(number)
    return lambda session: session.number in numbers
