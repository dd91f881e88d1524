"""Proposals from prompts, with no model."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from edgar.memory.boundary import Proposal
from edgar.memory.learning.asking import Force
from edgar.memory.learning.gist import Gist, Vocabulary
from edgar.memory.learning.habits import ALIKE, Sayings, habits
from edgar.memory.learning.sayings import Saying, asks_of
from edgar.memory.learning.typed import Typed

MOST_QUOTES = 3


class Known(NamedTuple):
    """A fact of any status. What a person turned down is known too."""

    text: str
    quotes: tuple[str, ...] = ()


def find(
    new: Collection[Typed],
    earlier: Iterable[Typed],
    known: Collection[Known],
    any_purged: Callable[[set[str]], bool] = lambda texts: False,
) -> list[Proposal]:
    """What the new prompts state, and the habits that they add to."""
    prompts = dict.fromkeys(earlier, False) | dict.fromkeys(new, True)
    asked = [(prompt, *found) for prompt in prompts for found in asks_of(prompt.text)]
    known_texts = [text for fact in known for text in (fact.text, *fact.quotes)]
    vocabulary = Vocabulary([*(ask.text for _, _, ask in asked), *known_texts])
    sayings = [
        Saying(ask, vocabulary.gist(ask.text), prompt, sentence, prompts[prompt])
        for prompt, sentence, ask in asked
    ]
    pool = Sayings(sayings, vocabulary)
    for fact in known:
        for gist in _gists(fact, vocabulary):
            pool.claim(gist)
    groups = [*_stated(pool), *habits(pool)]
    return [
        _proposal(group)
        for group in groups
        if any(saying.is_new for saying in group)
        and not any_purged({saying.ask.text for saying in group})
    ]


def _gists(fact: Known, vocabulary: Vocabulary) -> set[Gist]:
    """Its own, and those of its quotes, whose sessions may be gone by now."""
    own = vocabulary.gist(fact.text)
    asks = [
        ask for quote in fact.quotes for _, ask in asks_of(quote) if ask.force is not Force.REPROACH
    ]
    quoted = [vocabulary.gist(ask.text) for ask in asks]
    return {
        own,
        *(
            gist
            for gist in quoted
            if vocabulary.overlap(own, gist) >= ALIKE and not own.opposes(gist)
        ),
    }


def _stated(pool: Sayings) -> Iterator[list[Saying]]:
    for saying in pool.all:
        if saying.is_stated and saying.gist.terms and saying not in pool.claimed:
            # A plain order in much the same words is no evidence for a rule.
            yield [saying, *(s for s in pool.like(saying.gist) if s.ask.force <= Force.REPROACH)]
            pool.claim(saying.gist)


def _proposal(group: list[Saying]) -> Proposal:
    by_occasion: dict[str, Saying] = {}
    for saying in [group[0], *sorted(group, key=lambda saying: saying.ask.force)]:
        by_occasion.setdefault(saying.prompt.occasion, saying)
    quoted = list(by_occasion.values())[:MOST_QUOTES]
    evidence = tuple(saying.prompt.quote(saying.sentence) for saying in quoted)
    return Proposal(group[0].ask.text, group[0].ask.kind, evidence=evidence)
