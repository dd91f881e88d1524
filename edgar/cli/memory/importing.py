"""`memory import`."""

from __future__ import annotations

import click

from edgar.base.context import Context
from edgar.cli.common import json_option, report, with_context
from edgar.cli.wording import with_hints


@click.command("import")
@click.argument("path", required=False)
@click.option("--global", "everywhere", is_flag=True, help="Propose them for all projects.")
@click.option("--any-project", is_flag=True, help="Take what it holds for other projects too.")
@json_option
@with_context
def import_(
    context: Context, path: str | None, everywhere: bool, any_project: bool, as_json: bool
) -> None:
    """Propose the facts of CLAUDE.md, AGENTS.md or another memory.

    PATH is a Markdown file, edgar-harness's memory.db, or a memory folder of Claude Code, Codex,
    Cindy, codies-memory or Kiyo. It is only read, and its facts wait for review.

    Without PATH, lists what there is to import for this project.
    """
    from edgar.usecases.memory.importing import find_importable, import_path

    if path is None:
        found, message = find_importable(context)
        report(as_json, [source._asdict() for source in found], message)
    else:
        imported = import_path(context, path, everywhere=everywhere, any_project=any_project)
        report(as_json, imported.as_json(), with_hints(imported.message, imported.hints))
