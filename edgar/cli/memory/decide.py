"""`memory review` and `memory edit`."""

from __future__ import annotations

import sys

import click

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import count
from edgar.cli.common import confirm, json_option, warn, with_context, yes_option
from edgar.cli.memory.output import print_facts, print_outcome
from edgar.memory.model import KINDS
from edgar.usecases.memory import editing, reviewing
from edgar.usecases.memory.outcome import mention

_FORGOTTEN_SHOWN = 10


@click.command()
@click.option("--from", "origin", default="", metavar="WHO", help="An agent, session or source.")
@click.option("--kind", type=click.Choice(KINDS), metavar="KIND", help="Only this kind.")
@click.option("--match", "text", default="", metavar="TEXT", help="Only facts with this text.")
@click.option("--take-all", "batch", flag_value="take", help="Show them all, then ask once.")
@click.option("--reject-all", "batch", flag_value="reject", help="The same, to reject them.")
@click.option("--yes", "-y", is_flag=True, hidden=True)
@json_option
@with_context
def review(
    context: Context,
    origin: str,
    kind: str | None,
    text: str,
    batch: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Say yes or no to each pending fact.

    \b
    y keeps it, n or Enter rejects it, s skips, e edits it first,
    b keeps it and the fact it would replace, q leaves the rest pending.

    It needs a terminal. Without one, or with --json, it only lists what waits.
    """
    only = reviewing.ReviewFilter(origin, kind or "", text)
    if yes:
        warn("--yes never answers a review.")
    if sys.stdin.isatty() and sys.stdout.isatty() and not as_json:
        from edgar.shell.review import run_review

        run_review(context, only, batch=None if not batch else batch == "take")
        return
    waiting = reviewing.review_queue(context, only)
    print_facts(as_json, waiting, "Nothing to review.")
    if not as_json:
        left = f"{count(len(waiting), 'proposal')} left pending: a review needs a terminal."
        warn(left if waiting else "Nothing to review.")


@click.command()
@click.option("--resume", is_flag=True, help="Open the edit that could not be applied last.")
@yes_option
@json_option
@with_context
def edit(context: Context, resume: bool, yes: bool, as_json: bool) -> None:
    """Edit the active facts in $VISUAL or $EDITOR."""
    draft = editing.begin_edit(context, resume=resume)
    try:
        plan = _edit_until_understood(draft)
        agreed = bool(plan.problems) or _agrees(plan, yes)
    except EdgarError as error:
        kept = editing.abandon_edit(draft).message
        raise EdgarError(f"{error} {kept}") from None
    outcome = editing.apply_edit(context, plan) if agreed else editing.abandon_edit(draft)
    print_outcome(as_json, outcome)


def _edit_until_understood(draft: editing.Draft) -> editing.Plan:
    from edgar.base.editor import run_editor

    while True:
        if code := run_editor(draft.path):
            raise EdgarError(f"The editor ended with exit code {code}.")
        plan = editing.plan_edit(draft)
        if not plan.problems or not sys.stdin.isatty():
            return plan
        for problem in plan.problems:
            warn(problem)
        if not confirm("Open the editor again?", yes=False):
            raise EdgarError("The file was not understood.")


def _agrees(plan: editing.Plan, yes: bool) -> bool:
    if not plan.question or yes:
        return True
    lines = [f"  {mention(fact)}" for fact in plan.forgets[:_FORGOTTEN_SHOWN]]
    more = ["  …"] if len(plan.forgets) > _FORGOTTEN_SHOWN else []
    return confirm("\n".join([*lines, *more, plan.question]), yes=False)
