"""Memory out as Markdown or JSON, and back in from JSON or a backup."""

from __future__ import annotations

import os
from contextlib import closing
from pathlib import Path

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import count
from edgar.memory import markdown, transfer
from edgar.memory.database import database_path, open_to_read, open_to_write
from edgar.memory.operation import require_person
from edgar.usecases.memory.finding import list_facts
from edgar.usecases.memory.outcome import Outcome


def export_markdown(context: Context, *, scope: str | None = None) -> str:
    """The active facts. `scope` keeps only "project" or "global" ones."""
    return markdown.as_markdown(list_facts(context, ["active"], scope=scope))


def export_into(
    context: Context, file: str | os.PathLike[str], *, scope: str | None = None
) -> Outcome:
    """Keep the active facts in one marked section of a file such as AGENTS.md."""
    facts = list_facts(context, ["active"], scope=scope)
    path = _path(context, file)
    if not markdown.write_section(path, markdown.as_markdown(facts)):
        return Outcome(f"{path} is up to date.", facts)
    said = f"Wrote {count(len(facts), 'fact')} to {path}."
    if scope is None and (shared := sum(fact.scope == "global" for fact in facts)):
        said += f" Global ones among them: {shared}; `--scope project` leaves those out."
    return Outcome(said, facts)


def export_all(context: Context) -> dict[str, object]:
    """Every project's facts, with their statuses and history, for `restore`."""
    require_person(current_actor(), "export all of memory")
    with open_to_read(context.home) as db:
        return transfer.dump(db)


def restore(context: Context, file: str | os.PathLike[str]) -> Outcome:
    """Fill an empty memory from an export or a backup, wholly or not at all."""
    require_person(current_actor(), "restore memory")
    with closing(transfer.load(_path(context, file))) as source, open_to_write(context.home) as db:
        if held := db.execute("SELECT count(*) FROM facts").fetchone()[0]:
            raise EdgarError(
                f"Memory already holds {count(held, 'fact')}, and only an empty one can be "
                f"restored into. Move {database_path(context.home)} aside, or use another --home."
            )
        transfer.copy_into(source, db)
        restored = db.execute("SELECT count(*) FROM facts").fetchone()[0]
        unknown = db.execute("SELECT DISTINCT root FROM projects WHERE remote IS NULL").fetchall()
    lines = [f"Restored {count(restored, 'fact')}, with their history."]
    lines += [
        f"{root} is not here. In its new folder, run `edgar memory relink {root}`."
        for (root,) in unknown
        if not os.path.isdir(root)
    ]
    return Outcome("\n".join(lines))


def _path(context: Context, file: str | os.PathLike[str]) -> Path:
    return context.cwd / os.path.expanduser(file)
