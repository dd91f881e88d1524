"""One of Cindy's scope folders, with a shard for each memory."""

from __future__ import annotations

import json
import re
from pathlib import Path

from edgar.memory.importers.claude import KIND_BY_TYPE
from edgar.memory.importers.harvest import Harvest, field, front_matter, markdown_files, peek

_SHARD = r"(?:user|feedback|project|reference|digest)_[a-z0-9_-]{1,64}\.md"


def recognises(folder: Path) -> bool:
    return any(is_shard(path, peek(path)) for path in markdown_files(folder)[:50])


def is_shard(path: Path, text: str) -> bool:
    # Claude Code names its notes alike, but gives them a `name` for a `title`.
    return bool(re.fullmatch(_SHARD, path.name.lower()) and field(front_matter(text)[0], "title"))


def is_ours(harvest: Harvest, folder: Path) -> bool:
    try:
        worked_in = field(json.loads(peek(folder / "meta.json")), "absPath")
    except (ValueError, RecursionError):
        worked_in = ""
    if worked_in:
        return harvest.is_ours(worked_in)
    return folder.name == re.sub(r"[/\\:]", "-", str(harvest.project.root)).lstrip("-")


def gather(harvest: Harvest, folder: Path) -> None:
    for path in markdown_files(folder):
        if path.name != "MEMORY.md" and (text := harvest.read(path)) is not None:
            gather_shard(harvest, path, text)


def gather_shard(harvest: Harvest, path: Path, text: str) -> None:
    fields, source = front_matter(text, strict=True)[0], harvest.place(path)
    type, description = field(fields, "type"), field(fields, "description")
    if type == "digest":
        harvest.skip(source, "is a digest that a model wrote")
    elif type and description:
        harvest.take(description, source, KIND_BY_TYPE.get(type, "fact"))
    else:
        harvest.skip(source, "has no front matter with a type and a description")
