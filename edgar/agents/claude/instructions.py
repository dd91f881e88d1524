"""The instruction files that Claude Code reads by itself."""

from __future__ import annotations

import os
from collections.abc import Container
from fnmatch import fnmatchcase
from pathlib import Path

from edgar.agents.finding import walk
from edgar.agents.instructions import (
    LoadedFiles,
    down_to,
    files_in,
    setting,
    texts_in,
    with_includes,
)

NAMES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
_DEEPEST_RULE = 5


def settings_files(home: Path, folder: Path) -> list[Path]:
    """The last one wins."""
    return [
        home / "settings.json",
        folder / ".claude/settings.json",
        folder / ".claude/settings.local.json",
    ]


def global_files(home: Path) -> list[Path]:
    return [*files_in(home, ["CLAUDE.md"]), *_rules(home)]


def loaded_files(home: Path, folder: Path, checkout: Path) -> Container[str]:
    """AGENTS.md is not among them: whether it is read depends on the version and the account."""
    if os.environ.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
        return ()
    settings = dict.fromkeys([*settings_files(home, checkout), *settings_files(home, folder)])
    excluded = texts_in(setting(settings, "claudeMdExcludes"))
    start = Path(os.path.realpath(folder))

    def allowed(files: list[Path]) -> list[Path]:
        return [f for f in files if not any(_is_excluded(f, pattern) for pattern in excluded)]

    def in_folder(other: Path) -> list[Path]:
        # An include from outside the starting folder needs a yes, which we cannot see.
        files = allowed([*files_in(other, NAMES), *_rules(other / ".claude")])
        return allowed(with_includes(files, inside=start))

    at_start = allowed(with_includes(allowed(global_files(home))))
    at_start += [file for above in down_to(start) for file in in_folder(above)]
    return LoadedFiles(at_start, start, in_folder)


def _rules(folder: Path) -> list[Path]:
    found = walk(folder / "rules", _DEEPEST_RULE)
    return sorted(Path(entry.path) for entry in found if entry.name.endswith(".md"))


def _is_excluded(file: Path, pattern: str) -> bool:
    """This excludes more than the client's own matching does, and never less."""
    loose = pattern.replace("**/", "*").partition("{")[0] + ("*" if "{" in pattern else "")
    return any(fnmatchcase(path.as_posix(), loose) for path in (file, file.resolve()))
