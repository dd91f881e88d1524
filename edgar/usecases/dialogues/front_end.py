"""What a dialogue needs from the front end that it runs in."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from edgar.base.errors import EdgarError, Remedy
from edgar.render.cards import Card


class Option(NamedTuple):
    """One answer to a question."""

    #: At a prompt, the whole name can be typed in place of a key.
    name: str
    #: The first is the one that is shown. An empty key stands for Enter.
    keys: tuple[str, ...]
    meaning: str
    #: It counts only once all the card's rows have been on screen.
    needs_reading: bool = False


class Selection(NamedTuple):
    """An answer, and the facts that it is for."""

    option: Option
    ids: frozenset[int]


#: Every question can be left this way, and also by Escape, Ctrl-C or the end of the input.
QUIT = Option("quit", ("q",), "quit")


def legend(options: Sequence[Option]) -> str:
    return " · ".join(f"{option.keys[0]} {option.meaning}" for option in options)


def option_for(answer: str, options: Sequence[Option]) -> Option | None:
    return next((option for option in options if answer in (option.name, *option.keys)), None)


class FrontEnd(Protocol):
    """Each method blocks until the person has answered."""

    @property
    def is_interactive(self) -> bool:
        """False when the answers come from a pipe."""

    def say(self, message: str, hints: Sequence[Remedy] = ()) -> None: ...

    def complain(self, error: EdgarError) -> None:
        """Report a failure that the dialogue goes on from."""

    def show(self, card: Card) -> None: ...

    def agrees(self, question: str, cards: Sequence[Card] = ()) -> bool:
        """Show the cards and ask `[y/N]`."""

    def choose(self, card: Card, question: str, options: Sequence[Option]) -> Option:
        """Show the card, and ask until one of the options is given deliberately."""

    def reword(self, text: str) -> str | None:
        """Let the person change a text. Returns None if they cancel or leave it empty."""

    def run_editor(self, path: Path) -> int:
        """Returns the editor's exit code."""


class PromptFrontEnd(FrontEnd, Protocol):
    """A front end in which an answer is a line of text."""

    def choose_some(
        self, card: Card, question: str, options: Sequence[Option], ids: Sequence[int]
    ) -> Selection:
        """Like `choose`, but ids may follow the answer, as in `n 4 7-9`. No ids means all."""


def selection_for(answer: str, options: Sequence[Option], ids: Sequence[int]) -> Selection | None:
    """None if the answer is no option, or names a fact that is not among the ids."""
    word, *parts = re.findall(r"[0-9]{1,18}(?:-[0-9]{1,18})?|[^\s,0-9]+", answer) or [""]
    option, chosen = option_for(word, options), set[int]()
    for part in parts:
        ends = [int(end) if end.isdecimal() else None for end in part.split("-")]
        first, last = ends[0], ends[-1]
        if first is None or last is None or first not in ids or last not in ids or first > last:
            return None
        chosen.update(id for id in ids if first <= id <= last)
    return Selection(option, frozenset(chosen or ids)) if option else None
