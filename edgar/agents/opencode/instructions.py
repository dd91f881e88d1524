"""The instruction files that OpenCode reads by itself."""

from __future__ import annotations

import os
from pathlib import Path

from edgar.agents.instructions import LoadedFiles, down_to, files_in, setting, texts_in

_SETTINGS = ("opencode.json", "opencode.jsonc")


def listed_in_settings(config: Path, checkout: Path) -> list[str]:
    """Paths and patterns, made absolute. Web addresses are left out."""
    files = [*files_in(config, _SETTINGS), *files_in(checkout, _SETTINGS)]
    listed = texts_in(setting(files, "instructions"))
    return [str(checkout / os.path.expanduser(name)) for name in listed if "://" not in name]


def loaded_files(config: Path, folder: Path, checkout: Path) -> LoadedFiles:
    """CLAUDE.md only stands in for a missing AGENTS.md. A pattern would need a search."""
    reads_claude = not any(name.startswith("OPENCODE_DISABLE_CLAUDE_CODE") for name in os.environ)
    names = ["AGENTS.md", "CLAUDE.md"] if reads_claude else ["AGENTS.md"]
    at_start = files_in(config, ["AGENTS.md"])
    if reads_claude and not at_start:
        at_start = files_in(Path(os.path.expanduser("~/.claude")), ["CLAUDE.md"])
    if os.environ.get("OPENCODE_DISABLE_PROJECT_CONFIG"):
        return LoadedFiles(at_start, folder, lambda _: ())
    at_start += map(Path, listed_in_settings(config, checkout))
    for name in names:
        found = [file for above in down_to(folder, checkout) for file in files_in(above, [name])]
        if found:
            at_start += found
            break
    return LoadedFiles(at_start, folder, lambda subfolder: files_in(subfolder, names)[:1])
