"""One of Cindy's scope folders, with a shard for each memory."""

from __future__ import annotations

import json
import re
from pathlib import Path

from edgar.agents.note_files import KIND_BY_NOTE_TYPE, field, markdown_files, parse_note, peek
from edgar.agents.own_memory import Collector, NoteFormat

_SHARD = r"(?:user|feedback|project|reference|digest)_[a-z0-9_-]{1,64}\.md"
_INDEX = "MEMORY.md"


class CindyNotes(NoteFormat):
    title = "Cindy"
    index_files = (_INDEX,)

    def recognises_folder(self, folder: Path) -> bool:
        return any(self.recognises_file(path, peek(path)) for path in markdown_files(folder)[:50])

    def concerns_project(self, collector: Collector, folder: Path) -> bool:
        try:
            worked_in = field(json.loads(peek(folder / "meta.json")), "absPath")
        except (ValueError, RecursionError):  # The file is optional: the folder's name tells too.
            worked_in = ""
        if worked_in:
            return collector.wants(worked_in)
        return folder.name == re.sub(r"[/\\:]", "-", str(collector.project.root)).lstrip("-")

    def read_folder(self, collector: Collector, folder: Path) -> None:
        for path in markdown_files(folder):
            text = None if path.name == _INDEX else collector.read(path)
            if text is not None:
                self.read_file(collector, path, text)

    def recognises_file(self, path: Path, text: str) -> bool:
        # Other programs use the same file names, but give a note a `name` and no `title`.
        is_shard = re.fullmatch(_SHARD, path.name.lower())
        return bool(is_shard and field(parse_note(text).fields, "title"))

    def read_file(self, collector: Collector, path: Path, text: str) -> None:
        fields, source = parse_note(text, strict=True).fields, collector.location(path)
        type, description = field(fields, "type"), field(fields, "description")
        if type == "digest":
            collector.skip(source, "is a digest that a model wrote")
        elif type and description:
            collector.take(description, source, KIND_BY_NOTE_TYPE.get(type, "fact"))
        else:
            collector.skip(source, "has no front matter with a type and a description")
