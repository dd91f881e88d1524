"""The cards that show a fact: for review, and with its history."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from edgar.base.text import one_line
from edgar.base.when import ago
from edgar.memory.model import Citation, Evidence, Fact
from edgar.render.cards import Card, CardRow, Span, row
from edgar.usecases.memory.outcome import mention, proposer

if TYPE_CHECKING:
    from edgar.usecases.memory.history import Details, Entry
    from edgar.usecases.memory.reviewing import ReviewItem

# The brackets say what the colours say, so that a diff reads without colour.
_DIFF_FORMS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
_SIMILAR_SHOWN = 3


def scope_words(fact: Fact) -> str:
    return "all projects" if fact.scope == "global" else "this project"


def text_row(fact: Fact, most_characters: int | None = None) -> CardRow:
    text = fact.text[:most_characters]
    spans: list[Span] = [(text or "(purged)", "heading")]
    hidden = len(fact.text) - len(text)
    if hidden:
        note = f"\n…and {hidden:,} more characters. `edgar memory show {fact.id}` has them."
        spans.append((note, "warning"))
    return CardRow("", spans)


def review_card(item: ReviewItem, open_key: str = "", most_characters: int | None = None) -> Card:
    """`open_key` is the key that opens the evidence, in a front end that has one."""
    fact, age = item.fact, ago(item.origin.created)
    when = "just now" if age == "now" else f"{age} ago"
    rows = [
        text_row(fact, most_characters),
        row("", f"by {proposer(item.origin)}, {when}", "muted"),
    ]
    if item.request and item.request.reason:
        rows.append(row("Because", one_line(item.request.reason)))
    rows += _source_rows(item.evidence, item.citations, open_key)
    rows += _replacement_rows(item)
    rows += [row("Much like", mention(other, 200)) for other in item.also_near[:_SIMILAR_SHOWN]]
    subject = "a request to forget" if item.request else f"{fact.kind} for {scope_words(fact)}"
    return Card(f"Fact {fact.id} · {subject}", rows)


def short_review_card(item: ReviewItem) -> Card:
    """The fact and what it would replace, for a list of many on one screen."""
    verb = "Forget " if item.request else ""
    rows = [CardRow("", [(verb, "warning"), (mention(item.fact, 2000), "")])]
    rows += [row("", f"    replaces {mention(old)}", "muted") for old in item.against]
    return Card("", rows)


def background_rows(details: Details, open_key: str = "", person: str = "you") -> Iterator[CardRow]:
    """Yield what a fact rests on, and what has happened to it. `person` names the person."""
    from edgar.usecases.memory.history import describe

    fact, request = details.fact, details.request
    yield from _source_rows(details.evidence, details.citations, open_key)
    for old in details.replaces:
        yield row("Replaces", mention(old, 300))
    if fact.superseded_by:
        yield row("Now", f"[{fact.superseded_by}]")
    if request:
        yield row("Request", one_line(f"to forget it, by {proposer(request)}. {request.reason}"))
    for number, entry in enumerate(details.history):
        change = next(change for change in entry.changes if change.fact.id == fact.id)
        spans = log_spans(entry, describe(change), person)
        yield CardRow("History" if number == 0 else " ", spans)


def log_spans(entry: Entry, effect: str, person: str = "you") -> list[Span]:
    who = person if entry.actor == "person" else one_line(entry.actor)
    return [
        (f"{clock(entry.time)} ", "muted"),
        (f"{entry.action} by {who}", ""),
        (f": {effect}", "muted"),
    ]


def clock(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def _source_rows(
    evidence: Iterable[Evidence], citations: Iterable[Citation], open_key: str
) -> Iterator[CardRow]:
    for typed in evidence:
        if open_key:
            where = f" turn {typed.turn}, {open_key} opens it"
        else:
            where = f" ({one_line(typed.session)}@{typed.turn})"
        yield CardRow("You typed", [(f"“{one_line(typed.quote, 400)}”", ""), (where, "muted")])
    for citation in citations:
        commit = f" at {citation.commit[:8]}" if citation.commit else ""
        yield CardRow("Cites", [(one_line(citation.location), ""), (commit, "muted")])


def _replacement_rows(item: ReviewItem) -> Iterator[CardRow]:
    for old in item.against:
        spans: list[Span] = [(mention(old, 400), "")]
        if old.scope == "global" and item.fact.scope == "project":
            spans.append((" (a global fact: all projects lose it)", "warning"))
        yield CardRow("Replaces", spans)
    diff = [(_DIFF_FORMS[mark].format(text), mark) for mark, text in item.diff]
    if diff:
        yield CardRow("Change", [(text, "" if mark == "same" else mark) for text, mark in diff])
