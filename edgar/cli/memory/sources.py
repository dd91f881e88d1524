"""`memory learn` and `memory import`, which propose facts from what is already written."""

from __future__ import annotations

import click

from edgar.base.context import Context
from edgar.base.errors import with_hints
from edgar.cli.common import json_option, with_context
from edgar.cli.output import report
from edgar.cli.wording import WORDING


@click.command()
@click.option(
    "--with", "model", metavar="COMMAND", help="Ask an agent by its name, or any command."
)
@click.option("--again", is_flag=True, help="Also read the prompts that earlier runs have read.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=600,
    metavar="SECONDS",
    help="How long the command may take (600).",
)
@json_option
@with_context
def learn(context: Context, model: str | None, again: bool, timeout: int, as_json: bool) -> None:
    """Propose facts from what you have typed to your agents.

    Reads this project's new prompts for standing instructions, corrections and things that you
    had to say in several sessions. Each proposal quotes you, and waits for review.

    No model is used, unless --with names one: it is sent those prompts and the current facts.
    """
    from edgar.usecases.memory import learn as learning

    learned = learning.learn(context, model, again=again, timeout=timeout)
    report(as_json, learned.as_json(), learned.message)


@click.command("import")
@click.argument("path", required=False)
@click.option("--global", "everywhere", is_flag=True, help="Propose them for all projects.")
@click.option("--any-project", is_flag=True, help="Take what it holds for other projects too.")
@json_option
@with_context
def import_(
    context: Context, path: str | None, everywhere: bool, any_project: bool, as_json: bool
) -> None:
    """Propose the facts of an instruction file or another memory.

    PATH is a Markdown file such as AGENTS.md, or the memory of an agent or of another memory tool.
    It is only read, and its facts wait for review. A folder brings all the instructions in it.
    Importing a file again proposes only what has changed in it.

    Without PATH, lists what there is to import for this project.
    """
    from edgar.usecases.memory.importing import find_importable, import_path

    if path is None:
        found, message = find_importable(context)
        report(as_json, [source._asdict() for source in found], message)
    else:
        imported = import_path(context, path, everywhere=everywhere, any_project=any_project)
        report(as_json, imported.as_json(), with_hints(imported.message, imported.hints, WORDING))
