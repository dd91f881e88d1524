"""The clauses of a person's prompts that state a rule, or may be part of a habit."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from edgar.memory.learning.asking import Ask, Force, Place, ask_in, is_question
from edgar.memory.learning.clauses import clauses, requests
from edgar.memory.learning.gist import Gist
from edgar.memory.learning.grammar import EXPLETIVE, IS_ORDER
from edgar.memory.learning.rules import stated
from edgar.memory.learning.typed import Typed, own_sentences


class Saying(NamedTuple):
    """One time that a person asked for something."""

    ask: Ask
    gist: Gist
    prompt: Typed
    sentence: str
    #: No earlier run has read it.
    is_new: bool

    @property
    def is_stated(self) -> bool:
        return self.ask.force is Force.STATED


def asks_of(text: str) -> Iterator[tuple[str, Ask]]:
    """Each with the sentence that holds it."""
    is_rider = False
    for sentence in own_sentences(text):
        for request in requests(EXPLETIVE.sub("", sentence)):
            rules = stated(request)
            for rule in rules:
                yield sentence, Ask(rule.text, Force.STATED, kind=rule.kind)
            for number, clause in enumerate(() if rules else clauses(request)):
                ask = ask_in(clause, Place(is_rider, number > 0, is_question(sentence)))
                if ask:
                    yield sentence, ask
                is_rider = is_rider or len(clause.split()) > 2 or bool(IS_ORDER.match(clause))
