"""The brief, and the facts for a file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from edgar.base.context import Context
from edgar.base.named_files import relative_to
from edgar.memory.brief import Brief, compose, count_uses, notes_for_path
from edgar.memory.database import open_to_read
from edgar.memory.view import View

if TYPE_CHECKING:
    from edgar.agents.agent import Agent

__all__ = ["Brief", "brief", "brief_for_path", "preview"]


def brief(
    context: Context,
    budget: int | None = None,
    max_bytes: int | None = None,
    agent: Agent | None = None,
) -> Brief:
    """What an agent gets at its start. `max_bytes`, in UTF-8, wins over identity and budget."""
    made = preview(context, budget, max_bytes, agent)
    if made.included:
        count_uses(context.home, made.included, context.project)
    return made


def preview(
    context: Context,
    budget: int | None = None,
    max_bytes: int | None = None,
    agent: Agent | None = None,
) -> Brief:
    """The same brief, without counting a use."""
    budget = context.config.brief_budget if budget is None else budget
    if max_bytes is None and agent and agent.hooks:
        max_bytes = agent.hooks.brief_bytes
    with open_to_read(context.home) as db:
        view = View(db, context)
        return compose(view, budget, max_bytes, loaded_by(view, agent))


def brief_for_path(context: Context, file: str, agent: Agent | None = None) -> Brief:
    """The facts that are for this file, which the opening brief leaves out."""
    path = path_in_checkout(context, file)
    with open_to_read(context.home) as db:
        view = View(db, context)
        loaded = loaded_by(view, agent)
        found = notes_for_path(view, path) if path else []
    given = [note for note in found if note.id not in loaded]
    lines = "".join(note.line for note in given)
    return Brief(
        text=f"# Memory\nNotes that the user approved for {path}:\n{lines}" if given else "",
        included=[note.id for note in given],
        omitted=0,
        used=len(lines),
        budget=context.config.brief_budget,
        identity_cut=False,
        already_loaded=[note.id for note in found if note.id in loaded],
    )


def path_in_checkout(context: Context, file: str) -> str | None:
    """With forward slashes. None for a file outside the project."""
    return relative_to(str(context.project.checkout), str(context.cwd), file)


def loaded_by(view: View, agent: Agent | None) -> set[int]:
    if agent is None:
        return set()
    from edgar.memory.loaded import already_loaded

    context = view.context
    return already_loaded(view, lambda: agent.loaded_files(context.cwd, context.project.checkout))
