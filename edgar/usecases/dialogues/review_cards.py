"""The cards of the review: for one pending fact, and for several at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from edgar.base.text import one_line
from edgar.base.when import ago
from edgar.memory.source_lines import SourceLine
from edgar.render.cards import Card, CardRow, Span, row
from edgar.usecases.dialogues.fact_cards import scope_words, source_rows, text_row
from edgar.usecases.memory.outcome import mention, proposer
from edgar.usecases.memory.reviewing import ReviewItem, Waiting
from edgar.usecases.memory.surroundings import Surroundings

# The brackets say what the colours say, so that a diff reads without colour.
_DIFF_FORMS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
_SIMILAR_SHOWN = 3
_OWN_LINES_SHOWN = 3
_LINE_CHARACTERS = 66


def review_card(item: ReviewItem, around: Surroundings, open_key: str = "") -> Card:
    """`open_key` is the key that opens the evidence, in a front end that has one."""
    fact, age = item.fact, ago(item.origin.created)
    when = "just now" if age == "now" else f"{age} ago"
    rows = [text_row(fact), row("", f"by {proposer(item.origin)}, {when}", "muted")]
    if fact.topic:
        rows.append(row("Under", fact.topic))
    if fact.paths:
        rows.append(row("Only for", ", ".join(fact.paths)))
    if item.request and item.request.reason:
        rows.append(row("Because", one_line(item.request.reason)))
    rows += _replaced_rows(item)
    background = [
        *_change_rows(item),
        *(row("Much like", mention(other, 200)) for other in item.also_near[:_SIMILAR_SHOWN]),
        *source_rows(item.evidence, item.citations, open_key),
        *_surrounding_rows(around),
    ]
    subject = "a request to forget" if item.request else f"{fact.kind} for {scope_words(fact)}"
    return Card(f"Fact {fact.id} · {subject}", rows, background)


def several_card(title: str, queue: Sequence[Waiting]) -> Card:
    """Each fact in full, under its source and heading."""
    rows = []
    for group, members in groupby(queue, lambda waiting: waiting.group):
        rows.append(row("", group.title, "heading"))
        for waiting in members:
            fact = waiting.fact
            notes = [] if fact.kind == "fact" else [fact.kind]
            if fact.scope == "global":
                notes.append("for all projects")
            if fact.paths:
                notes.append(f"only for {', '.join(fact.paths)}")
            note = f" ({'; '.join(notes)})" if notes else ""
            rows.append(CardRow(f"[{fact.id}]", [(fact.text, ""), (note, "warning")], 7))
    return Card(title, rows)


def _replaced_rows(item: ReviewItem) -> Iterator[CardRow]:
    for old in item.against:
        spans: list[Span] = [(mention(old, 400), "")]
        if old.scope == "global" and item.fact.scope == "project":
            spans.append((" (a global fact: all projects lose it)", "warning"))
        yield CardRow("Replaces", spans)


def _change_rows(item: ReviewItem) -> Iterator[CardRow]:
    diff = [(_DIFF_FORMS[mark].format(text), mark) for mark, text in item.diff]
    if diff:
        yield CardRow("Change", [(text, "" if mark == "same" else mark) for text, mark in diff])


def _surrounding_rows(around: Surroundings) -> Iterator[CardRow]:
    if around.problem:
        yield row("Source", around.problem, "muted")
    for of_fact, run in groupby(around.lines, lambda line: line.of_fact):
        lines = list(run)
        # The fact's own text is on the card already, so its middle lines can go.
        if of_fact and len(lines) > _OWN_LINES_SHOWN:
            lines = [lines[0], lines[1]._replace(text="…"), lines[-1]]
        yield from map(_line_row, lines)
    if around.turn and around.turn.request:
        yield row(f"Turn {around.turn.number}", around.turn.request, "muted")
    if around.turn and around.turn.reply:
        yield row("Reply", around.turn.reply, "muted")


def _line_row(line: SourceLine) -> CardRow:
    label = f"{line.number:>5} {'>' if line.of_fact else '│'}"
    text = line.text.expandtabs(2)
    if len(text) > _LINE_CHARACTERS:
        text = text[: _LINE_CHARACTERS - 1] + "…"
    return CardRow(label, [(text, "" if line.of_fact else "muted")], len(label) + 1)
