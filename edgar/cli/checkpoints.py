"""`checkpoints`."""

from __future__ import annotations

import click

from edgar.base.context import Context
from edgar.base.text import one_line
from edgar.base.when import ago
from edgar.cli.common import confirm, json_option, styled, yes_option
from edgar.cli.options import complete_session, with_sessions
from edgar.cli.output import report
from edgar.transcript.source import agent_of, id_of
from edgar.usecases.sessions import checkpoints as stored


@click.command()
@click.argument("sessions", metavar="[ID...]", nargs=-1, shell_complete=complete_session)
@click.option("--before", metavar="WHEN", help="Only those taken before: 30d, 2w, a date.")
@click.option("--gone", is_flag=True, help="Only those of trashed or deleted sessions.")
@click.option("--prune", is_flag=True, help="Delete those that are listed, after asking.")
@yes_option
@json_option
@with_sessions
def checkpoints(
    context: Context,
    sessions: tuple[str, ...],
    before: str | None,
    gone: bool,
    prune: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """List or prune the files stored at turns' ends.

    `edgar connect --checkpoints` turns them on, and `edgar fork --worktree` uses them.
    """
    chosen = stored.list_checkpoints(context, sessions, before=before, gone=gone)
    if not as_json:
        for entry in chosen:
            click.echo(styled(_row(entry)))
    if not prune:
        nothing = "" if chosen else "None found. "
        message = f"{nothing}{stored.space_taken(context)}"
    elif not chosen or confirm(stored.prune_question(chosen), yes):
        message = stored.prune(context, chosen)
    else:
        chosen, message = [], "Nothing was deleted."
    report(as_json, [entry.as_json() for entry in chosen], message)


def _row(entry: stored.SessionCheckpoints) -> str:
    title = "(gone)" if entry.gone else one_line(entry.title, 36)
    session = f"{id_of(entry.key)[:13]:13}  {agent_of(entry.key):6}"
    return f"{session}  {len(entry.records):4}×  {ago(entry.records[-1].time):>4}  {title}".rstrip()
