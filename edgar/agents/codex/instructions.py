"""The instruction files that Codex reads by itself."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from edgar.agents.instructions import down_to, files_in, real_paths, text_of, texts_in
from edgar.base import log

NAMES = ("AGENTS.override.md", "AGENTS.md")
#: It cuts the project's files off once they add up to this.
_USUAL_MOST_BYTES = 32 * 1024


def loaded_files(home: Path, folder: Path, checkout: Path) -> set[str]:
    """One file in each folder down to the starting one. It reads none below, and no includes."""
    config = _config(home, checkout)
    files = files_in(home, NAMES)[:1]
    room = config.get("project_doc_max_bytes", _USUAL_MOST_BYTES)
    if (
        not isinstance(room, int)
        or "project_root_markers" in config
        or _distrusts(config, checkout)
    ):
        return real_paths(files)
    for above in down_to(folder, checkout):
        for file in files_in(above, _names(config))[:1]:
            room -= os.path.getsize(file)
            files += [file] if room >= 0 else []
    return real_paths(files)


def names_in(home: Path, checkout: Path) -> list[str]:
    return _names(_config(home, checkout))


def _names(config: dict[str, Any]) -> list[str]:
    return [*NAMES, *texts_in([config.get("project_doc_fallback_filenames")])]


def _distrusts(config: dict[str, Any], checkout: Path) -> bool:
    projects = config.get("projects")
    project = projects.get(str(checkout)) if isinstance(projects, dict) else None
    return isinstance(project, dict) and project.get("trust_level") == "untrusted"


def _config(home: Path, checkout: Path) -> dict[str, Any]:
    """The settings about instructions. Most files have none, and are not parsed."""
    config: dict[str, Any] = {}
    for file in (home / "config.toml", checkout / ".codex/config.toml"):
        text = text_of(file)
        if any(word in text for word in ("project_doc", "project_root_markers", "untrusted")):
            import tomllib

            try:
                config = {**config, **tomllib.loads(text)}
            except ValueError as error:
                log.fault(f"Reading the settings in {file}", error)
    return config
