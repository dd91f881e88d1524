"""`memory export`, `restore`, `relink` and `purge`."""

from __future__ import annotations

import click

from edgar.base.context import Context
from edgar.base.errors import UsageError
from edgar.cli.common import json_option, with_context, yes_option
from edgar.cli.memory.front_end import CommandLine
from edgar.cli.memory.output import print_outcome
from edgar.cli.output import print_json, report
from edgar.usecases.dialogues.confirmations import purge_fact
from edgar.usecases.memory import changing, exporting


@click.command()
@click.option("--into", metavar="FILE", help="Keep them in a marked section of FILE.")
@click.option("--scope", type=click.Choice(["project", "global"]), help="Only this scope.")
@click.option("--json", "as_json", is_flag=True, help="All of memory, for `restore`.")
@with_context
def export(context: Context, into: str | None, scope: str | None, as_json: bool) -> None:
    """Print the active facts as Markdown, or everything as JSON."""
    if into:
        print_outcome(as_json, exporting.export_into(context, into, scope=scope))
    elif not as_json:
        click.echo(exporting.export_markdown(context, scope=scope), nl=False)
    elif scope:
        raise UsageError("--json exports all of memory.", "Leave --scope out.")
    else:
        print_json(exporting.export_all(context))


@click.command()
@click.argument("file")
@json_option
@with_context
def restore(context: Context, file: str, as_json: bool) -> None:
    """Fill an empty memory from `export --json` or a backup."""
    print_outcome(as_json, exporting.restore(context, file))


@click.command()
@click.argument("old_dir")
@json_option
@with_context
def relink(context: Context, old_dir: str, as_json: bool) -> None:
    """Give this project the memory and sessions of the folder it moved from."""
    print_outcome(as_json, changing.relink(context, old_dir))


@click.command()
@click.argument("id")
@yes_option
@json_option
@with_context
def purge(context: Context, id: str, yes: bool, as_json: bool) -> None:
    """Erase a fact's text for good, from backups too."""
    purged = purge_fact(context, CommandLine(as_json=as_json, yes=yes), id)
    if purged:
        report(as_json, purged.as_json(), purged.message)
    else:
        report(as_json, {"purged": False}, "Nothing was changed.")
