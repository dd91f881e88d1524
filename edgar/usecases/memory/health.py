"""Memory's part of `edgar doctor`. Only reads."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import count
from edgar.memory import backups, drafts, index
from edgar.memory.database import Damaged, database_path
from edgar.memory.model import DAY
from edgar.memory.store import Store, reading


class Finding(NamedTuple):
    ok: bool
    message: str
    #: What to do about it. Empty when all is well.
    remedy: str = ""


def health(context: Context) -> list[Finding]:
    path = database_path(context.home)
    if not os.path.exists(path):
        if found := backups.list_backups(context.home):
            remedy = f"Run `edgar memory restore {found[0]}`."
            return [Finding(False, f"{path} is missing, but it has backups.", remedy)]
        return [Finding(True, f"Nothing is remembered yet. Memory will be kept in {path}.")]
    try:
        with reading(context) as store:
            return list(_examine(store))
    except EdgarError as error:
        cause, _, remedy = str(error).rpartition(". ")
        return [Finding(False, f"{cause}.", remedy)]


def _examine(store: Store) -> Iterator[Finding]:
    home = store.context.home
    path = database_path(home)
    # Newer SQLites check FTS5 here too, and `repair` can mend that.
    if (verdict := store.value("PRAGMA integrity_check")) != "ok" and "FTS5" not in verdict:
        raise Damaged(" ".join(verdict.split())[:100])
    facts = store.value("SELECT count(*) FROM facts WHERE status = 'active'")
    yield Finding(True, f"{path} is sound, with {count(facts, 'active fact')} in all projects.")
    if not index.is_sound(store.db):
        yield Finding(False, "The index of facts is out of step.", "Run `edgar memory repair`.")
    if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        yield Finding(False, "Memory can be read but not changed.", f"Make {path.parent} writable.")

    found = backups.list_backups(home)
    changed = store.value("SELECT max(time) FROM operations") or 0
    if changed > max(map(os.path.getmtime, found), default=0) + DAY:
        remedy = f"Check that {backups.backup_folder(home)} can be written to and has room."
        yield Finding(False, "The latest changes to memory have no backup.", remedy)
    elif found:
        yield Finding(True, f"{count(len(found), 'backup')}, the latest {found[0]}.")

    for draft in drafts.kept(home):
        remedy = "Run `edgar memory edit --resume` in its project, or delete the file."
        yield Finding(False, f"The edit in {draft} has not been applied.", remedy)
    rows = store.db.execute(
        "SELECT root, count(*) FROM facts JOIN projects p ON p.id = project "
        "WHERE status = 'active' AND remote IS NULL GROUP BY root"
    )
    for root, held in rows:
        if not os.path.isdir(root):
            remedy = f"If it moved, run `edgar memory relink {root}` in its new folder."
            yield Finding(False, f"{root} is gone, and has {count(held, 'fact')}.", remedy)
