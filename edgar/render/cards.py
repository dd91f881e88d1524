"""A card is something to look at before deciding, in a form that any front end can draw."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

#: Text and the name of its style, paired as Rich pairs them. Each front end chooses the colours.
Span = tuple[str, str]

LABEL_WIDTH = 11


class CardRow(NamedTuple):
    #: A row with an empty label takes the whole width.
    label: str
    spans: Sequence[Span]
    label_width: int = LABEL_WIDTH

    @property
    def padded_label(self) -> str:
        return self.label.ljust(self.label_width) if self.label else ""


class Card(NamedTuple):
    title: str
    rows: Sequence[CardRow]
    #: These follow the rows. They help, but a yes does not need them to have been read.
    background: Sequence[CardRow] = ()


BLANK_ROW = CardRow("", ())


def row(label: str, text: str, style: str = "") -> CardRow:
    return CardRow(label, [(text, style)])


def list_card(lines: Sequence[str]) -> Card:
    return Card("", [row("", line) for line in lines])
