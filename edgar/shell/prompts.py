"""Running dialogues at a plain prompt, for `edgar shell` and for the command line."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from edgar.base.errors import EdgarError, Remedy, Wording, with_hints
from edgar.base.text import printable
from edgar.render.cards import Card, CardRow, row
from edgar.usecases.dialogues.front_end import QUIT, Option, legend, option_for

#: Rich's style for each style that a card names.
_STYLES = {
    "heading": "bold",
    "muted": "dim",
    "warning": "yellow",
    "removed": "red",
    "added": "green",
}
#: Output that goes to a pipe is not wrapped.
_PIPE_WIDTH = 10**6


class Prompts:
    """A `FrontEnd` that prints to a stream, and reads its answers from standard input."""

    def __init__(self, wording: Wording, output: TextIO) -> None:
        self._wording = wording
        self._output = output
        self._last_card: Card | None = None

    @property
    def is_interactive(self) -> bool:
        return sys.stdin.isatty()

    def say(self, message: str, hints: Sequence[Remedy] = ()) -> None:
        if message:
            text = with_hints(message, hints, self._wording)
            print(printable(text), file=self._output, flush=True)

    def complain(self, error: EdgarError) -> None:
        print(f"edgar: {printable(error.worded(self._wording))}", file=sys.stderr)

    def show(self, card: Card) -> None:
        self._last_card = card
        if card.title:
            self._print_rows([row("", f"\n{card.title}", "muted")], indent="")
        if card.rows:
            self._print_rows(card.rows, indent="  ")

    def agrees(self, question: str, cards: Sequence[Card] = ()) -> bool:
        for card in cards:
            self.show(card)
        return self._ask(question) in ("y", "yes")

    def choose(self, card: Card, question: str, options: Sequence[Option]) -> Option:
        if card is not self._last_card:
            self.show(card)
        while True:
            self._print_rows([row("", legend(options), "muted")], indent="")
            answer = self._ask(question)
            option = QUIT if answer is None else option_for(answer, options)
            if option:
                return option

    def reword(self, text: str) -> str | None:
        several_lines = "\n" in text
        if self.is_interactive:
            key = "Esc then Enter" if several_lines else "Enter"
            self._print_rows([row("", f"{key} keeps it; Ctrl-C goes back.", "muted")], indent="")
        return self._read("> ", text, several_lines) or None

    def run_editor(self, path: Path) -> int:
        from edgar.base.editor import run_editor

        return run_editor(path)

    def _ask(self, question: str) -> str | None:
        answer = self._read(f"{printable(question)} [y/N] ")
        return None if answer is None else answer.lower()

    def _read(self, prompt: str, text: str = "", several_lines: bool = False) -> str | None:
        """Returns None after Ctrl-C, or at the end of the input."""
        if not self.is_interactive:
            print(prompt, file=sys.stderr)
            line = sys.stdin.readline()
            return line.strip() if line else None
        from prompt_toolkit import PromptSession
        from prompt_toolkit.output import create_output

        # The prompt goes to the terminal even when standard output is a file.
        session = PromptSession[str](output=create_output(always_prefer_tty=True))
        try:
            return session.prompt(prompt, default=text, multiline=several_lines).strip()
        except (KeyboardInterrupt, EOFError):
            return None

    def _print_rows(self, rows: Sequence[CardRow], indent: str) -> None:
        from rich.console import Console
        from rich.text import Text

        from edgar.render.wrapping import wrap_beside

        console = Console(file=self._output)
        width = console.width if self._output.isatty() else _PIPE_WIDTH
        for card_row in rows:
            label = Text(indent + card_row.padded_label, _STYLES["muted"])
            spans = [(printable(text), _STYLES.get(style, "")) for text, style in card_row.spans]
            for line in wrap_beside(label, Text.assemble(*spans), width):
                line.rstrip()
                console.print(line, soft_wrap=True)
