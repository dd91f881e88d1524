"""The commands that change facts by id, and undo and redo."""

from __future__ import annotations

import click

from edgar.base.context import Context
from edgar.cli.common import json_option, with_context
from edgar.cli.memory.output import print_outcome
from edgar.memory.model import KINDS
from edgar.usecases.memory import changing, history

_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@click.command()
@_ids
@click.option("--both", is_flag=True, help="Keep the fact that it would replace, too.")
@json_option
@with_context
def confirm(context: Context, ids: tuple[str, ...], both: bool, as_json: bool) -> None:
    """Keep a pending fact, or bring back a rejected one."""
    print_outcome(as_json, changing.confirm(context, *ids, keep_both=both), one=len(ids) == 1)


@click.command()
@_ids
@json_option
@with_context
def reject(context: Context, ids: tuple[str, ...], as_json: bool) -> None:
    """Say no to a pending fact, or to a request to forget one."""
    print_outcome(as_json, changing.reject(context, *ids), one=len(ids) == 1)


@click.command()
@_ids
@json_option
@with_context
def forget(context: Context, ids: tuple[str, ...], as_json: bool) -> None:
    """Stop giving a fact to agents. They cannot propose it again."""
    print_outcome(as_json, changing.forget(context, *ids), one=len(ids) == 1)


@click.command()
@_ids
@json_option
@with_context
def pin(context: Context, ids: tuple[str, ...], as_json: bool) -> None:
    """Put a fact first in the brief."""
    print_outcome(as_json, changing.pin(context, *ids), one=len(ids) == 1)


@click.command()
@_ids
@json_option
@with_context
def unpin(context: Context, ids: tuple[str, ...], as_json: bool) -> None:
    """Take a pin away."""
    print_outcome(as_json, changing.unpin(context, *ids), one=len(ids) == 1)


@click.command()
@click.argument("id")
@click.option("--to", "kind", type=click.Choice(KINDS), metavar="KIND", help="Change its kind.")
@click.option("--global", "everywhere", is_flag=True, help="A lesson or preference, everywhere.")
@json_option
@with_context
def promote(context: Context, id: str, kind: str | None, everywhere: bool, as_json: bool) -> None:
    """Raise a fact's trust, or change its kind or reach.

    Trust goes speculative, working, confirmed, canonical, and orders the brief.
    """
    print_outcome(
        as_json, changing.promote(context, id, kind=kind, everywhere=everywhere), one=True
    )


@click.command()
@json_option
@with_context
def undo(context: Context, as_json: bool) -> None:
    """Take back your last change."""
    print_outcome(as_json, history.undo(context))


@click.command()
@json_option
@with_context
def redo(context: Context, as_json: bool) -> None:
    """Make the change that you last undid again."""
    print_outcome(as_json, history.redo(context))
