"""What a dialogue needs from the front end that it runs in."""

from __future__ import annotations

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
        """Show the card, and ask until one of the options is given."""

    def reword(self, text: str) -> str | None:
        """Let the person change a text. Returns None if they cancel or leave it empty."""

    def run_editor(self, path: Path) -> int:
        """Returns the editor's exit code."""
