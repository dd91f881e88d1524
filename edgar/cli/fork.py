"""`fork`."""

from __future__ import annotations

import click

from edgar.base.context import Context
from edgar.base.errors import Remedy
from edgar.cli.common import json_option
from edgar.cli.options import session_argument, with_sessions
from edgar.cli.output import report
from edgar.cli.wording import WORDING
from edgar.usecases.sessions import forking


@click.command()
@session_argument
@click.option("--title", default="", metavar="TEXT", help="Name the fork.")
@click.option(
    "--worktree",
    metavar="DIR",
    help="Make a git worktree there, with the files as they were after that turn.",
)
@json_option
@with_sessions
def fork(context: Context, session: str, title: str, worktree: str | None, as_json: bool) -> None:
    """Branch a session at ID@TURN, or at its last turn.

    The parent is not copied or changed, and your working files are not rewound. With --worktree
    the fork gets files of its own, each reported as exact or uncertain, and resumes among them.
    """
    created = forking.fork_session(context, session, title=title, worktree=worktree)
    hint = f"Continue it with `edgar resume {created.id}`.\n{WORDING[Remedy.UNDO_SESSION]}"
    report(as_json, created.as_json(), f"{created.report}\n{hint}")
