"""edgar-harness's database, which holds the facts of all projects."""

from __future__ import annotations

import hashlib
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from edgar.base.errors import EdgarError
from edgar.memory.connection import is_memory
from edgar.memory.importers.collecting import Collection

#: Where the database may lie under a folder that a person names.
FILE_NAMES = ("memory.db", ".edgar/memory.db")


def usual_file() -> Path:
    return Path(os.path.expanduser("~/.edgar/memory.db"))


def read_database(collection: Collection, path: Path) -> None:
    ours = _scopes(collection)
    for id, scope, text, status, provenance in _rows(path):
        source = f"{collection.location(path)}#{id}"
        if status not in ("active", "pending"):
            collection.skip(source, f"is {status} there")
        elif scope != "global" and scope not in ours and not collection.any_project:
            collection.skip_other_project(source)
        else:
            kind = "lesson" if provenance == "error-template" else "fact"
            collection.take(text if isinstance(text, str) else "", source, kind, scope == "global")


def _scopes(collection: Collection) -> set[str]:
    """A scope is the hash of the folder that the program started in, which may be a subfolder."""
    roots = {collection.project.root, collection.project.checkout}
    for marker in (".edgar", "*/.edgar", "*/*/.edgar"):
        roots |= {found.parent for found in collection.project.checkout.glob(marker)}
    return {f"project:{hashlib.sha256(os.fsencode(root)).hexdigest()[:12]}" for root in roots}


def _rows(path: Path) -> list[Any]:
    """Read a copy: even a read-only connection creates files beside a database in WAL mode."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "memory.db")
        shutil.copyfile(path, copy)
        with suppress(FileNotFoundError):  # There is no log while the program is not running.
            shutil.copyfile(f"{os.path.realpath(path)}-wal", f"{copy}-wal")
        try:
            with closing(sqlite3.connect(copy)) as db:
                db.text_factory = lambda data: data.decode(errors="replace")
                if is_memory(db):
                    raise EdgarError(
                        f"{path} is edgar's own memory.", "Use `edgar memory restore`."
                    )
                if not db.execute(
                    "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = 'facts'"
                ).fetchone():
                    raise sqlite3.DatabaseError("no table of facts")
                query = "SELECT id, scope, text, status, provenance FROM facts ORDER BY id"
                return db.execute(query).fetchall()
        except sqlite3.Error as error:
            raise EdgarError(
                f"{path} is damaged, or is not edgar-harness's memory.db ({error}).",
                "Name another file.",
            ) from None
