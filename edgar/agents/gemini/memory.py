"""Gemini CLI's instruction files, and its private notes about a project."""

from pathlib import Path

from edgar.agents.gemini.instructions import names_in
from edgar.agents.instructions import text_of
from edgar.agents.note_files import markdown_files
from edgar.agents.own_memory import OwnMemory


def own_memory(home: Path, checkout: Path) -> OwnMemory:
    names = list(dict.fromkeys(["GEMINI.md", *names_in(home, checkout)]))
    markers = home.glob("tmp/*/.project_root")
    ours = [marker.parent for marker in markers if text_of(marker).strip() == str(checkout)]
    return OwnMemory(
        project_instructions=names,
        global_instructions=[home / name for name in names],
        other_instructions=[file for folder in ours for file in markdown_files(folder / "memory")],
    )
