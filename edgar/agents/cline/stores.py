"""Finding Cline's sessions, and the editor tasks that Cline and Roo Code store alike."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from edgar.agents.agent import Agent
from edgar.agents.finding import entries, existing_ends
from edgar.agents.storage import FolderOfFiles
from edgar.transcript.source import Source, Storage, file_revision

MESSAGES = ".messages.json"
#: A task's files: what the screen showed, what the model was sent, and Roo Code's summary.
SCREEN = "ui_messages.json"
SENT = "api_conversation_history.json"
HISTORY_ITEM = "history_item.json"

_RECORDS = "edgar.agents.cline.records"
TASK_RECORDS = "edgar.agents.cline.task_records"
SESSION_FILES = FolderOfFiles(f"{_RECORDS}:from_session", f"{_RECORDS}:session_paths")
TASK_FILES = FolderOfFiles(f"{TASK_RECORDS}:from_cline_task", f"{TASK_RECORDS}:task_folder")


def task_paths(folder: Path, extension: str) -> Iterator[str]:
    """A folder under `[roots]` may lie above that of the tasks, as far up as the editor's."""
    below = existing_ends(folder, Path("User", "globalStorage", extension, "tasks"))
    for tasks in below or [folder]:
        yield from (os.path.join(entry.path, SCREEN) for entry in entries(tasks))


def task_sources(agent: Agent, path: str, storage: Storage) -> list[Source]:
    folder = os.path.dirname(path)
    found = agent.file_source(path, os.path.basename(folder), storage=storage)
    return [with_side_files(s, f"{folder}/{SENT}", f"{folder}/{HISTORY_ITEM}") for s in found]


def with_side_files(source: Source, *paths: str) -> Source:
    """The source, with a revision that also changes when one of those files does."""
    sides = (number for side in filter(None, map(file_revision, paths)) for number in side[:2])
    revision = source.revision
    return source._replace(revision=revision._replace(detail=(*revision.detail, *sides)))
