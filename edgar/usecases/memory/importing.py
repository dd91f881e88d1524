"""Bringing in what other programs remember. It all waits for review."""

from __future__ import annotations

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from edgar.base.context import Context
from edgar.base.errors import EdgarError, explain
from edgar.base.text import count
from edgar.memory import importers, semantic
from edgar.memory.boundary import clean
from edgar.memory.importers.harvest import Harvest, Skip
from edgar.memory.model import Fact
from edgar.memory.store import reading
from edgar.usecases.memory.adding import propose_batch

_PLACES_SHOWN = 3


class Imported(NamedTuple):
    #: What the path turned out to be: "Markdown", "Claude Code" and so on.
    format: str
    pending: list[Fact]
    repeats: int
    #: Texts that a person rejected or forgot before.
    banned: int
    skipped: list[Skip]
    message: str

    def as_json(self) -> dict[str, object]:
        return {
            **self._asdict(),
            "pending": [fact.as_json() for fact in self.pending],
            "skipped": [skip._asdict() for skip in self.skipped],
        }


class Importable(NamedTuple):
    path: str
    format: str
    facts: int
    #: How many of those memory does not have in any status.
    new: int
    #: Why it cannot be read, if it cannot.
    problem: str | None


class Importables(NamedTuple):
    found: list[Importable]
    message: str


def import_path(
    context: Context,
    path: str | os.PathLike[str],
    *,
    everywhere: bool = False,
    any_project: bool = False,
) -> Imported:
    """Propose the facts of a file or a store, as one operation. The source is only read."""
    source = Path(os.path.abspath(context.cwd / os.path.expanduser(path)))
    harvest = Harvest(context.project, any_project=any_project)
    format = importers.gather(harvest, source)
    semantic.prepare(context)
    batch = propose_batch(
        context,
        "import",
        [p._replace(everywhere=p.everywhere or everywhere) for p in harvest.proposals],
    )
    skipped = harvest.skipped + [Skip(item.source or "", why) for item, why in batch.refused]
    read = f"Read {count(len(harvest.proposals), 'fact')} from {harvest.place(source)} ({format})."
    lines = [read, batch.message, *_skipped_words(skipped)]
    if batch.pending:
        lines.append("To take them together: `edgar memory review --from import --take-all`.")
    return Imported(format, batch.pending, batch.repeats, batch.banned, skipped, "\n".join(lines))


def find_importable(context: Context) -> Importables:
    """What other programs hold for this project. Nothing is imported."""
    found, lines = [], []
    for path in importers.usual_places(context.project):
        harvest = Harvest(context.project)
        place = harvest.place(path)
        try:
            format = importers.gather(harvest, path)
        except (EdgarError, OSError) as error:
            if path.is_file():
                found.append(Importable(str(path), "", 0, 0, explain(error)))
                lines.append(f"Cannot read {explain(error)}")
            continue
        if texts := {clean(proposal.text) for proposal in harvest.proposals}:
            with reading(context) as store:
                new = sum(all(twin.undone for twin in store.twins(text)) for text in texts)
            found.append(Importable(str(path), format, len(texts), new, None))
            typed = place if place.startswith("~") else os.path.relpath(path, context.cwd)
            typed = shlex.quote(str(path)) if " " in typed else typed
            lines.append(
                f"edgar memory import {typed}  # {format}: {count(len(texts), 'fact')}, {new} new"
            )
    if not found:
        lines.append("Found nothing to import for this project. Name a file or a store's folder.")
    return Importables(found, "\n".join(lines))


def _skipped_words(skipped: list[Skip]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for source, reason in skipped:
        by_reason.setdefault(reason, []).append(os.path.basename(source))
    lines = ["Left out:"] if skipped else []
    for reason, places in by_reason.items():
        more = f" and {len(places) - _PLACES_SHOWN:,} more" * (len(places) > _PLACES_SHOWN)
        lines.append(f"  {', '.join(places[:_PLACES_SHOWN])}{more}: {reason}")
    return lines
