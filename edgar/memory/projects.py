"""Which stored projects are this one, after moves, new clones and changes of remote."""

from __future__ import annotations

import sqlite3
from pathlib import Path

from edgar.base.project import Project
from edgar.base.text import well_formed


def known_as(db: sqlite3.Connection, project: Project) -> list[int]:
    """The numbers of the stored projects with this remote, or in this folder."""
    remote, born = project.remote, _born(project)
    rows = db.execute(
        "SELECT id, remote, born FROM projects WHERE root = ?", (_name(project.root),)
    )
    # With another remote it is the same repository only if it is still the same clone.
    here = {id: was for id, was, then in rows if not was or not remote or then == born}
    found = set(here)
    for name in {remote, *here.values()} - {None}:
        found.update(
            id for (id,) in db.execute("SELECT id FROM projects WHERE remote = ?", (name,))
        )
    return sorted(found)


def register(db: sqlite3.Connection, project: Project) -> int:
    """Return the number under which this project's new facts go."""
    follow_remote(db, project)
    for id in set(known_as(db, project)) & set(stored_at(db, project.root)):
        return id
    row = (_name(project.root), project.remote, _born(project))
    return db.execute("INSERT INTO projects VALUES (NULL, ?, ?, ?)", row).lastrowid or 0


def follow_remote(db: sqlite3.Connection, project: Project) -> None:
    """Note a remote that was added or changed, so that the next move is recognised by it."""
    if project.remote:
        db.executemany(
            "UPDATE projects SET remote = ?1 WHERE id = ?2 AND remote IS NOT ?1",
            [(project.remote, id) for id in known_as(db, project)],
        )


def stored_at(db: sqlite3.Connection, root: Path) -> list[int]:
    return [id for (id,) in db.execute("SELECT id FROM projects WHERE root = ?", (_name(root),))]


def _name(root: Path) -> str:
    return well_formed(str(root))


def _born(project: Project) -> str | None:
    """Tell one clone from a later one in the same folder, by a file that git writes only once."""
    try:
        return (
            str((project.git_dir / "description").stat().st_mtime_ns) if project.git_dir else None
        )
    except OSError:
        return None
