"""`save` and `export`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from edgar.base.context import Context
from edgar.base.errors import UsageError
from edgar.cli.common import json_option, option_group
from edgar.cli.options import session_argument, with_sessions
from edgar.cli.output import report, warn
from edgar.usecases.sessions import sharing

_share_options = option_group(
    click.option("--output", "-o", metavar="FILE", help="Where to write it; - is standard output."),
    click.option("--force", is_flag=True, help="Replace FILE if it exists."),
    click.option("--turns", metavar="A-B", help="Only these turns, such as 3, 2-5 or 4-."),
    click.option("--no-tools", is_flag=True, help="Leave out tool calls and their output."),
    click.option(
        "--anonymise",
        "--anonymize",
        is_flag=True,
        help="Replace home folders and e-mail addresses.",
    ),
    click.option("--preview", is_flag=True, help="List what would be redacted; write nothing."),
    json_option,
)


@click.command()
@session_argument
@_share_options
@with_sessions
def save(context: Context, session: str, **options: Any) -> None:
    """Write a session as one redacted file that others can adopt."""
    _write(partial(sharing.save_session, context, session), **options)


@click.command()
@session_argument
@click.option(
    "--format",
    "file_format",
    type=click.Choice(sharing.EXPORT_FORMATS),
    help="By default html if FILE ends so, else md.",
)
@_share_options
@with_sessions
def export(context: Context, session: str, file_format: str | None, **options: Any) -> None:
    """Write a session as redacted Markdown or HTML, to read."""
    _write(partial(sharing.export_session, context, session, file_format), **options)


def _write(
    write: Callable[..., sharing.Written],
    *,
    output: str | None,
    force: bool,
    turns: str | None,
    no_tools: bool,
    anonymise: bool,
    preview: bool,
    as_json: bool,
) -> None:
    write = partial(write, force=force, share=sharing.Share(turns, not no_tools, anonymise))
    if output == "":
        raise UsageError("The name after -o is empty.", "Name a file, or leave -o out.")
    if preview:
        written = sharing.preview(write)
        report(as_json, written.as_json(), written.preview)
    elif output == "-":
        if as_json:
            raise UsageError("`-o -` and --json both need standard output.", "Leave one out.")
        warn(write(sys.stdout.buffer).cautions())
    else:
        written = write(output)
        report(as_json, written.as_json(), written.message)
        if as_json:
            warn(written.cautions())
