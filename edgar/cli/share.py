"""`save`, `export` and `adopt`."""

from __future__ import annotations

import click

from edgar.base.context import Context
from edgar.cli.common import json_option
from edgar.cli.options import session_argument, with_sessions
from edgar.cli.output import report, warn
from edgar.usecases.sessions import adopting, sharing

output_option = click.option("--output", "-o", metavar="FILE", help="Where to write it.")
force_option = click.option("--force", is_flag=True, help="Replace FILE if it exists.")


@click.command()
@session_argument
@output_option
@force_option
@json_option
@with_sessions
def save(context: Context, session: str, output: str | None, force: bool, as_json: bool) -> None:
    """Write a session as one redacted file that others can adopt."""
    _report(sharing.save_session(context, session, output, force=force), as_json)


@click.command()
@session_argument
@click.option(
    "--format",
    "file_format",
    type=click.Choice(sharing.EXPORT_FORMATS),
    help="By default html if FILE ends so, else md.",
)
@output_option
@force_option
@json_option
@with_sessions
def export(
    context: Context,
    session: str,
    file_format: str | None,
    output: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write a session as redacted Markdown or HTML, to read."""
    _report(sharing.export_session(context, session, file_format, output, force=force), as_json)


@click.command()
@click.argument("file", type=click.Path(readable=False))
@click.option("--skip-damaged", is_flag=True, help="Take the whole lines of a damaged saved file.")
@json_option
@with_sessions
def adopt(context: Context, file: str, skip_damaged: bool, as_json: bool) -> None:
    """Make a saved file or a transcript a session of this project."""
    created = adopting.adopt_file(context, file, skip_damaged=skip_damaged)
    report(as_json, created.as_json(), created.message)
    if as_json:
        warn(created.message)


def _report(written: sharing.Written, as_json: bool) -> None:
    report(as_json, written.as_json(), written.message)
    if as_json:
        warn(written.cautions)
