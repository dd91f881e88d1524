"""A session as lines for a terminal or a pipe."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from edgar.base.text import count
from edgar.render.page import LABELS, pieces
from edgar.transcript.model import Message


def transcript_lines(messages: Iterable[Message], *, full: bool) -> Iterator[tuple[str, str]]:
    """Yield printable text with its role: turn, typed, label, folded or plain."""
    turn = 0
    for piece in pieces(messages):
        if piece.turn != turn:
            yield f"\n── Turn {(turn := piece.turn)} ──", "turn"
        kind = piece.block.kind
        if kind == "typed":
            yield "> " + piece.text.replace("\n", "\n> "), "typed"
        elif kind == "reply":
            yield f"\n{piece.text}\n", "plain"
        elif piece.label == LABELS["command"]:
            yield piece.text, "label"
        elif full or kind in ("command", "summary"):
            yield f"[{piece.label}]", "label"
            yield piece.text, "plain"
        elif kind in ("tool_call", "image"):
            yield f"[{piece.label}]", "folded"
        elif kind != "context":
            yield f"[{piece.label}] {count(len(piece.text.splitlines()), 'line')}", "folded"
