"""`resume`."""

from __future__ import annotations

import click

from edgar.agents.registry import programs
from edgar.base.context import Context
from edgar.cli.common import json_option
from edgar.cli.options import session_argument, with_sessions
from edgar.cli.output import report, warn


@click.command()
@session_argument
@click.option("--in", "agent", type=click.Choice(programs()), help="The agent to continue in.")
@click.option("--cwd", metavar="DIR", help="Continue in DIR instead of the session's folder.")
@click.option("--print", "only_print", is_flag=True, help="Print the command; do not start it.")
@json_option
@with_sessions
def resume(
    context: Context,
    session: str,
    agent: str | None,
    cwd: str | None,
    only_print: bool,
    as_json: bool,
) -> None:
    """Continue ID, or ID@TURN, in its own agent or another.

    An untouched session goes back to its agent as it is. Anything else is first written as a new
    session for Claude Code, Codex or Pi. --json implies --print.
    """
    from edgar.usecases.sessions.resuming import launch, prepare_resume

    launching = not (only_print or as_json)
    prepared = prepare_resume(context, session, agent, cwd, launching=launching)
    for line in (prepared.message, *prepared.notes):
        warn(line)
    if launching:
        click.get_current_context().exit(launch(prepared))
    report(as_json, prepared.as_json(), prepared.command_line)
