"""A codies-memory vault: an agent's global one, or one of the projects' vaults in it."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from edgar.agents.note_files import field, markdown_files, parse_note, parse_yaml, peek
from edgar.agents.own_memory import Collector, NoteFormat
from edgar.base.project import Project, plain_remote

_KIND_BY_TYPE = {
    "inbox": "fact",
    "project": "fact",
    "thread": "thread",
    "decision": "decision",
    "lesson": "lesson",
    "skill": "reference",
    "playbook": "reference",
}
_FOLDERS = (
    *("decisions", "lessons", "threads", "inbox", "project", "sessions", "reflections", "dreams"),
    *("procedural/lessons", "procedural/skills", "procedural/playbooks"),
)
_RECORD = r"[A-Z]{2}-(?:G?\d{4}|\d{8})\b"


class CodiesNotes(NoteFormat):
    title = "codies-memory"
    hidden_folder = ".memory"

    def usual_folders(self, project: Project) -> list[Path]:
        return sorted(Path(os.path.expanduser("~/.memory")).glob("*"))

    def recognises_folder(self, folder: Path) -> bool:
        if (folder / "registry/projects.yaml").is_file() or (folder / "identity/user.md").is_file():
            return True
        vaults = (folder, *folder.glob("projects/*"))
        samples = (path for vault in vaults for path in _records(vault)[:3])
        return any(self.recognises_file(path, peek(path)) for path in samples)

    def concerns_project(self, collector: Collector, folder: Path) -> bool:
        return folder.parent.name != "projects" or _is_wanted(collector, folder)

    def read_folder(self, collector: Collector, folder: Path) -> None:
        self._read_vault(collector, folder)
        _read_identity(collector, folder / "identity")
        for vault in sorted(folder.glob("projects/*")):
            if collector.any_project or _is_wanted(collector, vault):
                self._read_vault(collector, vault)
            elif _records(vault):
                collector.skip_other_project(collector.location(vault))

    def recognises_file(self, path: Path, text: str) -> bool:
        fields = parse_note(text).fields
        return bool(re.match(_RECORD, field(fields, "id")) and field(fields, "type"))

    def read_file(self, collector: Collector, path: Path, text: str) -> None:
        note, source = parse_note(text), collector.location(path)
        reason = _why_left_out(note.fields)
        if reason:
            collector.skip(source, reason)
            return
        type, title = field(note.fields, "type"), field(note.fields, "title")
        fact = _with_title(title, note.body.strip())
        is_global = field(note.fields, "scope") == "global" or path.parent.parent.name == "_general"
        collector.take(fact, source, _KIND_BY_TYPE[type], is_global, title)

    def _read_vault(self, collector: Collector, vault: Path) -> None:
        for path in _records(vault):
            text = collector.read(path)
            if text is not None:
                self.read_file(collector, path, text)


def _why_left_out(fields: dict[str, Any]) -> str | None:
    type, status = field(fields, "type"), field(fields, "status")
    if not type:
        return "has no front matter with a type"
    if type not in _KIND_BY_TYPE:
        return "is a log or a reflection"
    if status in ("archived", "superseded") or (type, status) == ("thread", "completed"):
        return f"is {status} there"
    if field(fields, "gate") == "discard" or field(fields, "trust") == "historical":
        return "is discarded or historical there"
    return None


def _with_title(title: str, body: str) -> str:
    """A title is often the point, but that of an inbox item is only how its body starts."""
    if " ".join(title.rstrip(".…").lower().split()) in " ".join(body.lower().split()):
        return body
    return f"{title.rstrip('.')}: {body}" if body else title


def _records(vault: Path) -> list[Path]:
    return [path for name in _FOLDERS for path in markdown_files(vault / name)]


def _read_identity(collector: Collector, folder: Path) -> None:
    for path in markdown_files(folder):
        if path.name != "user.md":
            reason = "describes the agent (import it by its own path)"
            collector.skip(collector.location(path), reason)
            continue
        for statement in collector.statements(collector.read(path) or ""):
            preference = statement._replace(headings=("preferences",))
            collector.take_statement(path, preference, everywhere=True)


def _is_wanted(collector: Collector, vault: Path) -> bool:
    project = collector.project
    if vault.name in ("_general", peek(project.checkout / ".codies-memory").strip()):
        return True
    registry = parse_yaml(peek(vault.parent.parent / "registry/projects.yaml"))
    listed = registry.get("projects") if isinstance(registry, dict) else None
    entry = next((e for e in listed or () if field(e, "slug") == vault.name), None)
    folder, remote = field(entry, "working_dir"), field(entry, "git_remote")
    if remote and plain_remote(remote) == project.remote:
        return True
    return collector.wants(folder) if folder else vault.name == project.root.name.lower()
