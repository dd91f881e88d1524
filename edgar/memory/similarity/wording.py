"""Comparing two rows of words by where they differ: in a value, or in the subject."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from edgar.memory.similarity import lexicon, negation
from edgar.memory.similarity.reading import LABEL, NUMBER, Word, is_one_of

#: From this relatedness on, a new fact waits for a person.
NEAR = 0.5
#: The least score of facts that compete, and the factor that keeps distinct ones under NEAR.
COMPETING, APART = 0.55, 0.45
#: Facts that differ in more words than this are not just each other's negation.
_MOST_FORMS = 3

_SETTERS = frozenset(lexicon.SETTERS.split())
_BEFORE_A_VALUE = _SETTERS | frozenset(lexicon.PREPOSITIONS.split())


class Comparison(NamedTuple):
    #: From 0 (nothing in common) to 1 (the same words).
    score: float
    #: The words show that they are about different things, however alike they sound.
    distinct: bool = False


def _with_negations_undone(left: Sequence[Word], right: Sequence[Word]) -> Sequence[Word]:
    """`left`, in which a word that differs from one of `right` only by negation is that word."""
    is_negated = any(word.is_negated for word in left) != any(word.is_negated for word in right)
    known = {word.term for word in left}
    others = [word for word in right if word.term not in known]
    shared = {word.term for word in right}

    def undone(word: Word) -> Word:
        for other in others:
            a, b = word.spelling, other.spelling
            is_opposite = negation.is_negated_form(a, b) or negation.is_negated_form(b, a)
            if is_opposite or (is_negated and negation.are_forms_of_one_word(a, b)):
                return other._replace(after=word.after)
        return word

    return [word if word.term in shared else undone(word) for word in left]


def compare_words(left: Sequence[Word], right: Sequence[Word]) -> Comparison:
    pair = Pair(left, right)
    if pair.less and pair.more <= _MOST_FORMS:
        pair = Pair(_with_negations_undone(left, right), right)
    if not pair.alike:
        return Comparison(0.0)
    overlap = pair.overlap
    if pair.names_other_subjects:
        return Comparison(overlap * APART, distinct=True)
    if not pair.less:
        too_little = pair.alike < 2 and pair.more >= 2
        return Comparison(min(overlap, APART) if too_little else overlap)
    if pair.differs_in_value:
        return Comparison(max(overlap, COMPETING))
    if pair.differs_in_subject:
        return Comparison(overlap * APART, distinct=True)
    return Comparison(max(overlap, COMPETING) if pair.announces_change else overlap)


class Pair:
    """The words of two facts, sorted into shared ones, rival ones and each fact's own."""

    def __init__(self, left: Sequence[Word], right: Sequence[Word]) -> None:
        self.left, self.right = left, right
        common = {word.term for word in left} & {word.term for word in right}
        self.shared = _weight([word for word in left if word.term in common])
        only_left, only_right = _without(left, common), _without(right, common)
        #: The families in which the two facts have different words.
        self.contested = _families(only_left) & _families(only_right)
        self.own_left = [word for word in only_left if word.family not in self.contested]
        self.own_right = [word for word in only_right if word.family not in self.contested]
        #: The smaller and the larger weight of a fact's own words.
        self.less, self.more = sorted((_weight(self.own_left), _weight(self.own_right)))
        self.alike = self.shared + 1.5 * len(self.contested - {NUMBER})
        if NUMBER in self.contested and self.shared:
            self.alike += 0.75

    @property
    def overlap(self) -> float:
        # What only one of them adds counts for less than what each says in its own way.
        overlap = self.alike / (self.alike + 1.6 * self.less + 0.45 * (self.more - self.less))
        return overlap * 0.95 if self.contested else overlap

    @cached_property
    def gaps(self) -> tuple[_Gap, _Gap]:
        return _Gap.of(self.left, self.own_left), _Gap.of(self.right, self.own_right)

    @property
    def names_other_subjects(self) -> bool:
        return any(family.startswith((LABEL, "subjects")) for family in self.contested)

    @property
    def differs_in_value(self) -> bool:
        a, b = self.gaps
        if self.contested or self.shared < 1 or not (a.is_only and b.is_only):
            return False
        return (a.is_owner and b.is_owner) or _are_values_alike(a, b)

    @property
    def differs_in_subject(self) -> bool:
        """Each has its own word at the same point of the same sentence."""
        a, b = self.gaps
        if a.before and b.before and a.words[0].after != b.words[0].after:
            return False
        if a.neighbours == b.neighbours and (a.is_only == b.is_only or self.contested):
            return _weight([*a.before, *a.behind]) < 8 or not a.before
        return bool(self.contested) and a.link == b.link != ""

    @property
    def announces_change(self) -> bool:
        own = (*self.own_left, *self.own_right)
        is_close = self.shared >= 1 and self.more <= 3
        return is_close and any(is_one_of(word, lexicon.CHANGES) for word in own)


class _Gap(NamedTuple):
    """The first stretch of words that only one of the facts has."""

    words: Sequence[Word]
    before: Sequence[Word]
    behind: Sequence[Word]
    #: No other word sets the fact apart.
    is_only: bool

    @classmethod
    def of(cls, side: Sequence[Word], own: Sequence[Word]) -> _Gap:
        start = end = side.index(own[0])
        apart = set(own)
        while end < len(side) and side[end] in apart and (end == start or not side[end].after):
            end += 1
        return cls(side[start:end], side[:start], side[end:], end - start == len(own))

    @property
    def is_value(self) -> bool:
        """It follows "is" or "use", or ends the fact as a name or behind a preposition."""
        first = self.words[0]
        if first.after in _SETTERS:
            describes_next = len(self.behind) > 1 and not self.behind[0].after
            return first.is_name or not describes_next
        if not self.before or self.is_one_of_many:
            return False
        if first.after in _BEFORE_A_VALUE:
            return first.is_name or not self.behind
        return first.is_name and not self.behind

    @property
    def is_one_of_many(self) -> bool:
        """It is the object of a verb such as "add", with at most an adjective between them."""
        if self.words[0].after:
            return False
        verbs = self.before[-1:] if len(self.before) > 2 or self.before[-1].after else self.before
        return any(is_one_of(verb, lexicon.ADDITIVE) for verb in verbs)

    @property
    def is_owner(self) -> bool:
        """A fact such as "Ann owns the parser" names its value first."""
        return bool(self.behind) and is_one_of(self.behind[0], "own")

    @property
    def neighbours(self) -> tuple[str, str]:
        """The terms just before it and just behind it."""
        return self.before[-1].term if self.before else "", self.behind[
            0
        ].term if self.behind else ""

    @property
    def link(self) -> str:
        """If it opens the fact, the grammar word that links it to the rest."""
        return self.behind[0].after if self.behind and not self.before else ""


def _are_values_alike(a: _Gap, b: _Gap) -> bool:
    if not (a.is_value and b.is_value):
        return False
    if a.words[0].is_name and b.words[0].is_name:
        return True
    same_frame = (a.words[0].after in _SETTERS) == (b.words[0].after in _SETTERS)
    return same_frame and len(a.words) + len(b.words) <= 4


def _without(words: Sequence[Word], terms: set[str]) -> list[Word]:
    return [word for word in words if word.term not in terms]


def _families(words: Sequence[Word]) -> set[str]:
    return {word.family for word in words if word.family}


def _weight(words: Sequence[Word]) -> float:
    return sum({word.term: word.weight for word in words}.values())
