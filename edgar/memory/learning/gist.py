"""What a request is about, in a form that other words and typos leave the same."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from edgar.base.words import CJK, STOP_WORDS, stems
from edgar.memory import similarity
from edgar.memory.learning.grammar import pattern

#: Words of asking, of degree and of time, which say nothing about the subject.
_EMPTY_WORDS = """
always never not no don dont didn didnt doesn doesnt isn isnt aren arent shouldn shouldnt youre must
need needs want please pls let lets make making sure ensure remember forget forgot go ahead now
again still only ever instead rather without avoid stop one up out off thing things anything
everything something get got use using used really actually there thus far done new
"""
_EMPTY = STOP_WORDS | frozenset(_EMPTY_WORDS.split())
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_TURN = pattern(
    r"(\b(?:not|no|never|avoid|stop|without|instead of|rather than|nie|nicht|jamais|nunca"
    r"|(?:do|does|should|must|ca)n't)\b|不|ない)|\bbut\b|[,;]"
)
_SHORTEST_TYPO = 5
#: A word is taken as spelled right once it has been typed this often.
_WELL_KNOWN = 3
#: A word counts for less once it has been typed this often, and is one word in 200.
_EVERYDAY = 10


class Gist(NamedTuple):
    """The stems of a request. In "use tabs, not spaces", `tab` is wanted and `space` unwanted."""

    wanted: frozenset[str]
    unwanted: frozenset[str]
    #: The first term, which in an order is its verb.
    head: str

    @property
    def terms(self) -> frozenset[str]:
        return self.wanted | self.unwanted

    def opposes(self, other: Gist) -> bool:
        agreed = (self.wanted & other.wanted) | (self.unwanted & other.unwanted)
        return len(self.terms & other.terms) > 2 * len(agreed)


class Vocabulary:
    """The words of one person's prompts. It needs no dictionary to tell a typo."""

    def __init__(self, texts: Iterable[str]) -> None:
        counts = Counter(word for text in texts for word in _words(text))
        self._stems = _stems(counts)
        uses: Counter[str] = Counter()
        for word, count in counts.items():
            uses[self._stems[word]] += count
        # A word that the person uses all the time says little about what a request is for.
        self._weights = {
            stem: min(1, math.sqrt(max(_EVERYDAY, uses.total() / 200) / count))
            for stem, count in uses.items()
        }
        well_known = {word for word in counts if uses[self._stems[word]] >= _WELL_KNOWN}
        lacking_a_letter = {less: word for word in sorted(well_known) for less in _less(word)}
        self._typos: dict[str, str] = {}
        order = {word: place for place, (word, _) in enumerate(counts.most_common())}
        for word in counts:
            if uses[self._stems[word]] == 1 and len(word) >= _SHORTEST_TYPO and word.isalpha():
                near = [
                    other for other in _swapped(word) if order.get(other, math.inf) < order[word]
                ]
                near += [other for other in _less(word) if other in well_known]
                meant = near[0] if near else lacking_a_letter.get(word)
                if meant:
                    self._typos[word] = meant

    def overlap(self, one: Gist, other: Gist) -> float:
        """From 0 to 1: the weight of the shared terms, as a part of the average weight."""
        mine, theirs = one.terms, other.terms
        return 2 * self._weight(mine & theirs) / (self._weight(mine) + self._weight(theirs) or 1)

    def most_telling(self, gist: Gist) -> frozenset[str]:
        """Its rarest terms, but for the verb."""
        terms = gist.terms - {gist.head} or gist.terms
        most = max((self._weights.get(term, 1) for term in terms), default=0)
        return frozenset(term for term in terms if self._weights.get(term, 1) == most)

    def _weight(self, terms: frozenset[str]) -> float:
        return math.fsum(self._weights.get(term, 1) for term in terms)

    def has_typo(self, text: str) -> bool:
        return any(word in self._typos for word in _words(text))

    def gist(self, text: str) -> Gist:
        """The text must be one of those that the vocabulary was made from, or a part of one."""
        wanted: set[str] = set()
        unwanted: set[str] = set()
        side, start = wanted, 0
        for turn in _TURN.finditer(text):
            side.update(self._terms(text[start : turn.start()]))
            side, start = unwanted if turn[1] else wanted, turn.end()
        side.update(self._terms(text[start:]))
        return Gist(frozenset(wanted), frozenset(unwanted), next(self._terms(text), ""))

    def _terms(self, text: str) -> Iterator[str]:
        for word in _words(text):
            meant = self._typos.get(word, word)
            if meant not in _EMPTY:
                yield self._stems.get(meant, meant)


def _stems(words: Collection[str]) -> dict[str, str]:
    """Synonyms such as "edit" and "modify" get one stem."""
    similarity.prepare(words)
    stemmed = stems(words)
    for word in words:
        terms = similarity.terms(word)
        if len(terms) == 1 and word.isascii():
            stemmed[word] = terms[0]
    return stemmed


def _words(text: str) -> list[str]:
    return _WORD.findall(re.sub(r"as (?:you|we) go\b", "gradually", text.lower()))


def _less(word: str) -> list[str]:
    """The word with one letter left out. People seldom get the first one wrong."""
    return [word[:at] + word[at + 1 :] for at in range(1, min(len(word), 30))]


def _swapped(word: str) -> list[str]:
    places = range(min(len(word), 30) - 1)
    return [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in places]
