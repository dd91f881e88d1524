"""`blame`."""

from __future__ import annotations

import shutil
from collections.abc import Iterator

import click

from edgar.base.context import Context
from edgar.cli.common import json_option, page, styled
from edgar.cli.options import with_sessions
from edgar.cli.output import print_json
from edgar.usecases.sessions import blame_text
from edgar.usecases.sessions.blame_credits import credit_json
from edgar.usecases.sessions.blaming import CommitBlame, FileBlame, blame


@click.command("blame")
@click.argument("path", metavar="[PATH[:LINE]]", required=False, type=click.Path(readable=False))
@click.option("--commit", metavar="REV", help="Ask about a commit instead of a file.")
@json_option
@with_sessions
def blame_command(context: Context, path: str | None, commit: str | None, as_json: bool) -> None:
    """Find the session, turn and request that wrote some code.

    \b
      edgar blame src/cart.py:42      one line; 42-60 is a range
      edgar blame src/cart.py         the whole file
      edgar blame --commit HEAD~2     a commit

    It goes by the content of edits, and by the commits that sessions made.
    """
    found = blame(context, path, commit)
    if as_json:
        print_json([credit_json(credit) for credit in found.credits])
    else:
        page(_lines(context, found))


def _lines(context: Context, found: FileBlame | CommitBlame) -> Iterator[str]:
    yield styled(blame_text.summary(found), bold=bool(found.credits))
    width = max(20, shutil.get_terminal_size().columns - 3)
    # One answer has room for more of its request.
    for entry in blame_text.entries(context, found, width * (4 if len(found.credits) == 1 else 1)):
        yield f"{styled(entry.name, fg='yellow')}  {styled(entry.about, dim=True)}"
        if entry.request:
            yield styled(f"  {entry.request}")
