"""Editor buffers on disk. One that could not be applied stays, so that no words are lost."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path

from edgar.base import log
from edgar.base.files import write_file
from edgar.base.home import Home
from edgar.memory.model import Fact
from edgar.memory.store import Store

#: What the merge must know of each fact as it was shown. Its text never changes.
_MERGED_FIELDS = ("project", "pinned", "trust", "kind", "position")


def draft_folder(home: Home) -> Path:
    return home.data / "drafts"


def create(store: Store, buffer: str, shown: Iterable[Fact]) -> Path:
    path = draft_folder(store.context.home) / f"memory-{os.urandom(4).hex()}.md"
    facts = {fact.id: {name: getattr(fact, name) for name in _MERGED_FIELDS} for fact in shown}
    basis = {"folder": str(store.context.project.root), "facts": facts}
    try:
        write_file(_basis(path), json.dumps(basis).encode())
        write_file(path, buffer.encode())
    except OSError:
        discard(path)
        raise
    return path


def unapplied(home: Home) -> list[Path]:
    """The drafts that are open or could not be applied, newest first."""
    return sorted(draft_folder(home).glob("memory-*.md"), key=os.path.getmtime, reverse=True)


def shown_in(store: Store, path: Path) -> dict[int, Fact] | None:
    """The facts as a draft showed them. None if it is another project's, or has no record."""
    try:
        basis = json.loads(_basis(path).read_bytes())
        if basis["folder"] != str(store.context.project.root):
            return None
        facts = store.by_ids(map(int, basis["facts"]))
        return {f.id: f._replace(status="active", **basis["facts"][str(f.id)]) for f in facts}
    except (OSError, ValueError, KeyError, TypeError) as error:
        log.fault(f"Reading what the draft {path} started from", error)
        return None


def discard(path: Path) -> None:
    """Remove a draft, and the backups and swap files that an editor left beside it."""
    for file in path.parent.glob(f"*{path.stem}*"):
        if not file.is_dir():
            file.unlink(missing_ok=True)


def _basis(path: Path) -> Path:
    return path.with_suffix(".json")
