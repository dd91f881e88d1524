"""How the memory commands ask their questions."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from edgar.cli.common import confirm
from edgar.cli.wording import WORDING
from edgar.render.cards import Card
from edgar.shell.prompts import Prompts


class CommandLine(Prompts):
    """With `as_json`, standard output is left to the JSON. With `yes`, it agrees unasked."""

    def __init__(self, *, as_json: bool, yes: bool = False) -> None:
        super().__init__(WORDING, sys.stderr if as_json else sys.stdout)
        self._yes = yes

    def agrees(self, question: str, cards: Sequence[Card] = ()) -> bool:
        if self._yes:
            return True
        if self.is_interactive:
            return super().agrees(question, cards)
        for card in cards:
            self.show(card)
        return confirm(question, yes=False)
