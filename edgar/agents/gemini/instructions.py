"""The instruction files that Gemini CLI reads by itself."""

from __future__ import annotations

from pathlib import Path

from edgar.agents.instructions import (
    LoadedFiles,
    down_to,
    files_in,
    setting,
    texts_in,
    with_includes,
)


def names_in(home: Path, folder: Path) -> list[str]:
    files = [home / "settings.json", folder / ".gemini/settings.json"]
    return texts_in(setting(files, "context", "fileName")[-1:]) or ["GEMINI.md"]


def loaded_files(home: Path, folder: Path, checkout: Path) -> LoadedFiles:
    names = names_in(home, folder)

    def in_folder(other: Path) -> list[Path]:
        return with_includes(files_in(other, names), inside=checkout)

    at_start = with_includes(files_in(home, names), inside=home.resolve())
    at_start += [file for above in down_to(folder, checkout) for file in in_folder(above)]
    return LoadedFiles(at_start, folder, in_folder)
