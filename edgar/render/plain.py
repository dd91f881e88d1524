"""A session as lines for a terminal or a pipe."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from edgar.base.text import count
from edgar.render.page import LABELS, Piece, pieces
from edgar.transcript.model import Message


class Line(NamedTuple):
    #: It is printable, and may hold line breaks.
    text: str
    role: Literal["turn", "typed", "label", "folded", "plain"]


def transcript_lines(messages: Iterable[Message], *, full: bool) -> Iterator[Line]:
    """Unless `full`, tool calls and their output take one line each, and context none."""
    turn = 0
    for piece in pieces(messages):
        if piece.turn != turn:
            turn = piece.turn
            yield Line(f"\n── Turn {turn} ──", "turn")
        yield from _lines_of(piece, full)


def _lines_of(piece: Piece, full: bool) -> Iterator[Line]:
    kind = piece.block.kind
    if kind == "typed":
        yield Line("> " + piece.text.replace("\n", "\n> "), "typed")
    elif kind == "reply":
        yield Line(f"\n{piece.text}\n", "plain")
    elif piece.label == LABELS["command"]:
        yield Line(piece.text, "label")
    elif full or kind in ("command", "summary") or piece.block.in_conversation:
        yield Line(f"[{piece.label}]", "label")
        yield Line(piece.text, "plain")
    elif kind in ("tool_call", "image"):
        yield Line(f"[{piece.label}]", "folded")
    elif kind != "context":
        yield Line(f"[{piece.label}] {count(len(piece.text.splitlines()), 'line')}", "folded")
