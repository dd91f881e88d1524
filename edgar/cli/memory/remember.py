"""`memory add` and `memory propose`."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from typing import Any

import click

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import decode
from edgar.cli.common import json_option, with_context
from edgar.cli.output import report
from edgar.memory.model import KINDS, MAX_LONG_CHARACTERS
from edgar.usecases.memory import adding

_WITH_TEXT = ("--cite", "--path", "--topic")


class _TakesProse(click.Command):
    """A quoted sentence is the fact, even if it starts like an option: "--force is banned"."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A leading space hides it from the parser, and a fact is stripped of those.
        shielded = [
            f" {word}" if re.match(r"-[^\s=]*\s", word) and before not in _WITH_TEXT else word
            for before, word in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, shielded)


def _fact_options(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in (
        with_context,
        json_option,
        click.option(
            "--cite",
            "cites",
            metavar="PATH[:LINES]",
            multiple=True,
            help="A file, or lines of one, that it rests on. See `check`.",
        ),
        click.option(
            "--path",
            "paths",
            metavar="GLOB",
            multiple=True,
            help="Only for these files. An agent gets it when it works on one.",
        ),
        click.option("--topic", default="", help="The heading that it stands under."),
        click.option("--kind", type=click.Choice(KINDS), metavar="KIND", help=", ".join(KINDS)),
        click.option("--global", "everywhere", is_flag=True, help="For all projects."),
        click.argument("words", metavar="TEXT", nargs=-1, required=True),
    ):
        command = decorate(command)
    return command


@click.command(cls=_TakesProse)
@_fact_options
def add(context: Context, words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Remember a fact.

    It is active at once, unless an active fact says nearly the same or the opposite: then it
    waits for `review`. A TEXT of - is read from standard input.
    """
    added = adding.add(context, _text(words), **options)
    report(as_json, added.as_json(), added.message)


@click.command(cls=_TakesProse)
@_fact_options
@click.option("--replaces", metavar="ID", help="The active fact that it would replace.")
def propose(context: Context, words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Leave a fact for a person to review."""
    added = adding.propose(context, _text(words), **options)
    report(as_json, added.as_json(), added.message)


def _text(words: tuple[str, ...]) -> str:
    if words != ("-",):
        return " ".join(words)
    most = 16 * MAX_LONG_CHARACTERS
    data = sys.stdin.buffer.read(most + 1)
    if len(data) > most:
        raise EdgarError(f"No fact can be over {MAX_LONG_CHARACTERS:,} characters.", "Shorten it.")
    return decode(data, "Standard input")
