"""`memory check`, `sync` and `repair`."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator, Sequence

import click

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import printable
from edgar.cli.common import (
    json_option,
    page,
    print_json,
    report,
    say,
    styled,
    warn,
    with_context,
    yes_option,
)
from edgar.memory.operation import require_person
from edgar.usecases.memory import checking
from edgar.usecases.memory.checking import Correction, Verdict
from edgar.usecases.memory.outcome import Outcome, mention

_COLOURS = {"verified": "green", "stale": "yellow", "conflicting": "red", "unverified": None}
_LINES_SHOWN = 8
_dry_run = click.option("--dry-run", is_flag=True, help="Say what it would do, and write nothing.")


@click.command()
@json_option
@with_context
def check(context: Context, as_json: bool) -> None:
    """Compare facts with the files that they cite. Writes nothing."""
    verdicts = checking.check(context)
    if as_json:
        print_json([verdict.as_json() for verdict in verdicts])
        return
    tally = Counter(verdict.verdict for verdict in verdicts)
    summary = ", ".join(f"{number:,} {name}" for name, number in tally.items()) or "No facts"
    hint = " `edgar memory sync` goes through the stale ones." if tally["stale"] else ""
    page([*_verdict_lines(verdicts), f"{summary}.{hint}"])


@click.command()
@_dry_run
@yes_option
@json_option
@with_context
def sync(context: Context, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Go through the stale facts, and correct those you accept.

    What is left stale is marked so in the brief. A decision is never rewritten.
    """
    if not dry_run:
        require_person(current_actor(), "sync memory")
    verdicts = checking.check(context)
    corrections = checking.corrections(context, verdicts)
    conflicts = [verdict for verdict in verdicts if verdict.verdict == "conflicting"]
    for line in _verdict_lines(conflicts):
        click.echo(line, err=as_json)
    corrected = []
    for correction in corrections:
        click.echo("\n".join(_correction_lines(correction)), err=as_json)
        try:
            if not dry_run and (outcome := _ask(context, correction, yes)):
                click.echo(f"{printable(outcome.message)}\n", err=as_json)
                corrected.append(correction.fact.id)
        except EdgarError as error:
            warn(str(error))
        except EOFError:
            break
    message = "Nothing was changed." if dry_run else checking.mark_stale(context).message
    value = {
        "stale": [correction.as_json() for correction in corrections],
        "conflicting": [verdict.as_json() for verdict in conflicts],
        "corrected": corrected,
    }
    report(as_json, value, message if corrections or conflicts else "No fact is stale.")


@click.command()
@_dry_run
@json_option
@with_context
def repair(context: Context, dry_run: bool, as_json: bool) -> None:
    """Follow renamed files, drop duplicates and mend the index."""
    from edgar.usecases.memory.repairing import repair as run_repair

    repairs = run_repair(context, dry_run=dry_run)
    if as_json:
        print_json(repairs._asdict())
    else:
        say(repairs.message)


def _ask(context: Context, correction: Correction, yes: bool) -> Outcome | None:
    """Raises EOFError to leave the rest as they are."""
    if yes:
        # Where nothing is left to cite there is no correction, only a person's judgement.
        whole = all(now for _, now in correction.changes)
        return checking.correct(context, correction, "holds") if whole else None
    while True:
        click.echo("Does it still hold? (e edit, f forget, q quit) [y/N] ", err=True, nl=False)
        line = sys.stdin.readline()
        answer = line.strip().lower()
        if not sys.stdin.isatty() or not line:
            click.echo(err=True)
        if not line or answer in ("q", "quit"):
            raise EOFError
        if answer in ("", "n", "no", "s", "skip"):
            return None
        if answer in ("y", "yes"):
            return checking.correct(context, correction, "holds")
        if answer in ("f", "forget"):
            return checking.correct(context, correction, "forget")
        if answer in ("e", "edit") and (text := _new_words(correction.fact.text)):
            return checking.correct(context, correction, "holds", text)


def _new_words(text: str) -> str | None:
    if not sys.stdin.isatty():
        return sys.stdin.readline().strip()
    from edgar.shell.review import edit_in_place

    return edit_in_place(text)


def _verdict_lines(verdicts: Sequence[Verdict]) -> Iterator[str]:
    for fact, verdict, reason, _ in verdicts:
        yield styled(f"{verdict:12}", fg=_COLOURS[verdict]) + mention(fact, 60)
        yield styled(f"{'':12}{reason}", dim=True)


def _correction_lines(correction: Correction) -> Iterator[str]:
    yield from _verdict_lines([correction.verdict])
    for was, now in correction.changes:
        before, after = was.content.split("\n"), now.content.split("\n") if now else []
        for mark, colour, lines, others in (
            ("-", "red", before, after),
            ("+", "green", after, before),
        ):
            differing = [line for line in lines if line and line not in others]
            for line in differing[:_LINES_SHOWN]:
                yield styled(f"  {mark} {line[:200]}", fg=colour)
        yield styled(f"  It would cite {now.place}." if now else f"  It would drop {was.place}.")
