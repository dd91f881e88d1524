"""`memory learn`."""

from __future__ import annotations

import click

from edgar.base.context import Context
from edgar.cli.common import json_option, report, with_context


@click.command()
@click.option("--with", "model", metavar="COMMAND", help="Ask claude, codex, pi or any command.")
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
