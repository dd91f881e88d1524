"""A codies-memory vault: an agent's global one, or one of the projects' vaults in it."""

from __future__ import annotations

import re
from pathlib import Path

from edgar.base.project import plain_remote
from edgar.memory.importers.harvest import (
    OTHER_PROJECT,
    Harvest,
    field,
    front_matter,
    markdown_files,
    parse_yaml,
    peek,
)
from edgar.memory.importers.prose import statements, take_statement
from edgar.memory.model import MAX_CHARACTERS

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


def recognises(folder: Path) -> bool:
    if (folder / "registry/projects.yaml").is_file() or (folder / "identity/user.md").is_file():
        return True
    vaults = (folder, *folder.glob("projects/*"))
    return any(is_record(peek(path)) for vault in vaults for path in _records(vault)[:3])


def is_record(text: str) -> bool:
    fields = front_matter(text)[0]
    return bool(re.match(_RECORD, field(fields, "id")) and field(fields, "type"))


def is_ours(harvest: Harvest, folder: Path) -> bool:
    return folder.parent.name != "projects" or _is_this_project(harvest, folder)


def gather(harvest: Harvest, folder: Path) -> None:
    _gather_vault(harvest, folder)
    _gather_identity(harvest, folder / "identity")
    for vault in sorted(folder.glob("projects/*")):
        if harvest.any_project or _is_this_project(harvest, vault):
            _gather_vault(harvest, vault)
        elif _records(vault):
            harvest.skip(harvest.place(vault), OTHER_PROJECT)


def gather_record(harvest: Harvest, path: Path, text: str) -> None:
    (fields, body), source = front_matter(text), harvest.place(path)
    type, status, body = field(fields, "type"), field(fields, "status"), body.strip()
    if not type:
        harvest.skip(source, "has no front matter with a type")
    elif type not in _KIND_BY_TYPE:
        harvest.skip(source, "is a log or a reflection")
    elif status in ("archived", "superseded") or (type, status) == ("thread", "completed"):
        harvest.skip(source, f"is {status} there")
    elif field(fields, "gate") == "discard" or field(fields, "trust") == "historical":
        harvest.skip(source, "is discarded or historical there")
    else:
        everywhere = field(fields, "scope") == "global" or path.parent.parent.name == "_general"
        title = field(fields, "title")
        said = _with_title(title, body)
        if len(said) > MAX_CHARACTERS and type != "inbox":
            harvest.skip(source, "has a body too long for a fact; its title is taken")
            said = title
        harvest.take(said, source, _KIND_BY_TYPE[type], everywhere)


def _with_title(title: str, body: str) -> str:
    """A title is often the point, but that of an inbox item is only how its body starts."""
    if " ".join(title.rstrip(".…").lower().split()) in " ".join(body.lower().split()):
        return body
    return f"{title.rstrip('.')}: {body}" if body else title


def _records(vault: Path) -> list[Path]:
    return [path for name in _FOLDERS for path in markdown_files(vault / name)]


def _gather_vault(harvest: Harvest, vault: Path) -> None:
    for path in _records(vault):
        if (text := harvest.read(path)) is not None:
            gather_record(harvest, path, text)


def _gather_identity(harvest: Harvest, folder: Path) -> None:
    for path in markdown_files(folder):
        if path.name != "user.md":
            harvest.skip(harvest.place(path), "describes the agent (import it by its own path)")
        elif text := harvest.read(path):
            for statement in statements(text):
                take_statement(harvest, path, statement._replace(headings=("preferences",)), True)


def _is_this_project(harvest: Harvest, vault: Path) -> bool:
    project = harvest.project
    if vault.name in ("_general", peek(project.checkout / ".codies-memory").strip()):
        return True
    registry = parse_yaml(peek(vault.parent.parent / "registry/projects.yaml"))
    listed = registry.get("projects") if isinstance(registry, dict) else None
    entry = next((e for e in listed or () if field(e, "slug") == vault.name), None)
    folder, remote = field(entry, "working_dir"), field(entry, "git_remote")
    if remote and plain_remote(remote) == project.remote:
        return True
    return harvest.is_ours(folder) if folder else vault.name == project.root.name.lower()
