"""What VS Code and the editors that are built on it store alike."""

from __future__ import annotations

import re
from pathlib import Path
from urllib.parse import unquote

from edgar.agents.finding import read_settings
from edgar.transcript.model import as_object, as_text


def path_of(uri: object) -> str:
    """The path in a URI, which is stored as text or as an object. The path may be a remote one."""
    if isinstance(uri, dict):
        path = as_text(uri.get("fsPath") or uri.get("path")) or path_of(uri.get("external"))
    else:
        address = re.match(r"(?s)[\w+.-]+://[^/]*(.*)", as_text(uri))
        path = unquote(address[1]) if address else as_text(uri)
    on_a_drive = re.match(r"(?s)/([A-Za-z]:(?:/.*)?)$", path)
    return on_a_drive[1].replace("/", "\\") if on_a_drive else path


def workspace_folder(storage: Path) -> str:
    """The project of a folder in `workspaceStorage`. For a workspace file, that file's folder."""
    described = read_settings(storage / "workspace.json")
    if "folder" in described:
        return path_of(described["folder"])
    file = re.match(r"(?s)(.*)[/\\].*\.code-workspace$", path_of(described.get("workspace")))
    return file[1] if file else ""


def inside(value: object, *keys: str) -> object:
    """What lies at the end of those keys, or None."""
    for key in keys:
        value = as_object(value).get(key)
    return value
