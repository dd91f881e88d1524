"""The `[y/N]` review in a terminal."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections import Counter

from prompt_toolkit import PromptSession, print_formatted_text
from prompt_toolkit.formatted_text import FormattedText
from prompt_toolkit.utils import get_cwidth

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import count, one_line, printable
from edgar.base.when import ago
from edgar.base.words import CJK
from edgar.usecases.memory import reviewing
from edgar.usecases.memory.outcome import mention, proposer
from edgar.usecases.memory.reviewing import Decision, Outdated, ReviewFilter, ReviewItem

_DIM = "ansibrightblack"
_ANSWERS = {
    **dict.fromkeys(("y", "yes"), "yes"),
    **dict.fromkeys(("n", "no", ""), "no"),
    **dict.fromkeys(("s", "skip"), "skip"),
    **dict.fromkeys(("e", "edit"), "edit"),
    **dict.fromkeys(("b", "both"), "both"),
    **dict.fromkeys(("q", "quit"), "quit"),
}
#: Brackets as well as colour, so that the diff reads without it.
_DIFF = {"same": ("", "{}"), "removed": ("ansired", "[-{}-]"), "added": ("ansigreen", "{{+{}+}}")}


def run_review(
    context: Context, only: ReviewFilter | None = None, *, batch: bool | None = None
) -> None:
    """Ask about each waiting fact; or, with `batch`, once about taking or rejecting them all."""
    queue = reviewing.review_queue(context, only)
    if not queue:
        print("Nothing to review.")
    elif not (sys.stdin.isatty() and sys.stdout.isatty()):
        print(f"{count(len(queue), 'proposal')} left pending: a review needs a terminal.")
    elif batch is not None:
        _review_batch(context, only, take=batch)
    else:
        answers: Counter[str] = Counter()
        for number, fact in enumerate(queue, 1):
            answer = _review_one(context, fact.id, f"{number} of {len(queue)}")
            if answer == "quit":
                break
            answers[answer] += 1
        left = len(reviewing.review_queue(context, only))
        _say(("", f"\n{answers['yes']} accepted, {answers['no']} rejected, {left} still pending."))


def edit_in_place(text: str) -> str | None:
    """Let the person change a text. None if they cancel, or leave nothing."""
    several_lines = "\n" in text
    _say((_DIM, f"{'Esc then Enter' if several_lines else 'Enter'} keeps it; Ctrl-C goes back."))
    try:
        return (
            PromptSession[str]().prompt("> ", default=text, multiline=several_lines).strip() or None
        )
    except (KeyboardInterrupt, EOFError):
        return None


def _review_one(context: Context, id: int, position: str) -> str:
    while item := reviewing.review_item(context, id):
        _show(item, position)
        try:
            return _settle(context, item)
        except Outdated as error:
            _say(("ansiyellow", str(error)))
    return "skip"


def _settle(context: Context, item: ReviewItem) -> str:
    keys = {"s": "skip", "e": "edit", "b": "keep both", "q": "quit"}
    if item.request:
        del keys["e"]
    if not item.against:
        del keys["b"]
    yes, no = ("forget it", "it stays") if item.request else ("keep", "reject")
    legend = " · ".join([f"y {yes}", f"n {no}", *(f"{key} {what}" for key, what in keys.items())])
    wording = item.fact.text
    while True:
        _say((_DIM, legend))
        answer = _ANSWERS.get(_ask(reviewing.question(item)), "unknown")
        if answer not in ("yes", "no") and answer[0] not in keys:
            continue
        if answer in ("skip", "quit"):
            return answer
        text = None
        if answer == "edit":
            if (text := edit_in_place(wording)) is None:
                continue
            wording = text
        decision: Decision = "no" if answer == "no" else "both" if answer == "both" else "yes"
        try:
            _say(("", reviewing.decide(context, item, decision, text).message))
        except Outdated:
            raise
        except EdgarError as error:
            if text is None:
                raise
            _say(("ansired", str(error)))  # Too long, say. `e` brings their words back.
            continue
        return "no" if answer == "no" else "yes"


def _review_batch(context: Context, only: ReviewFilter | None, take: bool) -> None:
    items = reviewing.review_batch(context, only)
    for number, item in enumerate(items, 1):
        _show(item, f"{number} of {len(items)}")
    print()
    if _ask(f"{'Take' if take else 'Reject'} all {len(items):,}?") in ("y", "yes"):
        _say(("", reviewing.decide_batch(context, items, take).message))
    else:
        print("Nothing was changed.")


def _show(item: ReviewItem, position: str) -> None:
    fact, origin = item.fact, item.origin
    where = "all projects" if fact.scope == "global" else "this project"
    what = "a request to forget" if item.request else f"{fact.kind} for {where}"
    age = ago(origin.created)
    print()
    _say(("bold", position), (_DIM, f" · [{fact.id}] · {what}"))
    _say((_DIM, f"by {proposer(origin)}, {'just now' if age == 'now' else f'{age} ago'}"))
    _paragraph("  ", ("bold", fact.text))
    if item.request and item.request.reason:
        _note("Because", one_line(item.request.reason))
    for quote, session, turn in item.evidence:
        _note("You typed", f"“{one_line(quote, 400)}” ({session}@{turn})")
    for citation in item.citations:
        _note("Cites", citation.place)
    for old in item.against:
        wider = (
            " (a global fact: all projects lose it)" if old.scope != fact.scope == "project" else ""
        )
        _note("Replaces", mention(old, 400) + wider)
    if diff := item.diff:
        runs = [(_DIFF[mark][0], _DIFF[mark][1].format(text)) for mark, text in diff]
        _paragraph(f"  {'Change':10}", *runs)
    for other in item.also_near[:3]:
        _note("Much like", mention(other, 200))


def _note(label: str, text: str) -> None:
    _paragraph(f"  {label:10}", ("", text))


def _paragraph(label: str, *runs: tuple[str, str]) -> None:
    """Print styled text beside a label, wrapped between words."""
    room = max(shutil.get_terminal_size().columns - len(label), 20)
    new_line = ("", "\n" + " " * len(label))
    pieces, column = [(_DIM, label)], 0
    for style, text in runs:
        for word in re.findall(rf"\s|[^\s{CJK}]{{1,{room}}}|.", text.replace("\t", " ")):
            width = get_cwidth(word)
            if word == "\n" or column + width > room:
                pieces.append(new_line)
                column = 0
                if word.isspace():
                    continue
            pieces.append((style, word))
            column += width
    _say(*pieces)


def _say(*runs: tuple[str, str]) -> None:
    plain = os.environ.get("NO_COLOR")
    print_formatted_text(FormattedText([("" if plain else s, printable(t)) for s, t in runs]))


def _ask(question: str) -> str:
    try:
        return PromptSession[str]().prompt(f"{question} [y/N] ").strip().lower()
    except (KeyboardInterrupt, EOFError):
        return "q"
