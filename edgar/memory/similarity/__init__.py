"""Whether two facts say nearly the same thing, or its opposite, judged without a model.

What matters is where they differ. "The default branch is main" and "… is trunk" differ in the
value, so they compete. "Unit tests are slow" and "Integration tests are slow" differ in the
subject, so they do not. Negation is left out, which makes a rule and its opposite alike.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from edgar.memory.similarity import lexicon
from edgar.memory.similarity.reading import LABEL, NUMBER, Word, is_one_of, read

#: From this relatedness on, a new fact waits for a person.
NEAR = 0.5
#: The cosine of two facts' embeddings that counts as NEAR.
NEAR_COSINE = 0.52

_SETTERS = frozenset(lexicon.SETTERS.split())
_BEFORE_A_VALUE = _SETTERS | frozenset(lexicon.PREPOSITIONS.split())


class Comparison(NamedTuple):
    #: From 0 (nothing in common) to 1 (the same words).
    score: float
    #: The words show that they are about different things, however alike they sound.
    distinct: bool = False


def terms(text: str) -> list[str]:
    """The normalised terms of a fact. Two related facts share at least one."""
    words = read(text)
    rivals = [word.family for word in words if word.family.startswith("rivals")]
    return list(dict.fromkeys([*(word.term for word in words), *rivals]))


def relatedness(a: str, b: str, cosine: float = 0.0) -> float:
    """From 0 to 1. A model's cosine counts unless the words show different subjects."""
    score, distinct = compare(a, b)
    return score if distinct else max(score, cosine * NEAR / NEAR_COSINE)


def compare(a: str, b: str) -> Comparison:
    left, right = read(a), read(b)
    common = {word.term for word in left} & {word.term for word in right}
    shared = _weight([word for word in left if word.term in common])
    only_left, only_right = ([w for w in side if w.term not in common] for side in (left, right))
    contested = {w.family for w in only_left} & {w.family for w in only_right} - {""}
    rest_left, rest_right = (
        [word for word in side if word.family not in contested] for side in (only_left, only_right)
    )
    alike = shared + 1.5 * len(contested - {NUMBER}) + 0.75 * (NUMBER in contested and shared > 0)
    less, more = sorted((_weight(rest_left), _weight(rest_right)))
    if not alike:
        return Comparison(0.0)
    # What only one of them adds counts for less than what each says in its own way.
    overlap = alike / (alike + 1.6 * less + 0.45 * (more - less))
    overlap *= 0.95 if contested else 1

    if any(family.startswith((LABEL, "subjects")) for family in contested):
        return Comparison(overlap * 0.45, distinct=True)
    if not less:
        too_little = alike < 2 and more >= 2
        return Comparison(min(overlap, 0.45) if too_little else overlap)
    gaps = _Gap.of(left, rest_left), _Gap.of(right, rest_right)
    if not contested and shared >= 1 and _differ_in_value(*gaps):
        return Comparison(max(overlap, 0.55))
    if _differ_in_subject(*gaps, bool(contested)):
        return Comparison(overlap * 0.45, distinct=True)
    if (
        shared >= 1
        and more <= 3
        and any(is_one_of(w, lexicon.CHANGES) for w in (*rest_left, *rest_right))
    ):
        return Comparison(max(overlap, 0.55))
    return Comparison(overlap)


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
        qualifies = self.behind and not self.behind[0].after and not first.is_name
        if first.after in _SETTERS:
            return not (qualifies and len(self.behind) > 1)
        if not self.before or (not first.after and is_one_of(self.before[-1], lexicon.ADDITIVE)):
            return False
        if first.after in _BEFORE_A_VALUE:
            return first.is_name or not self.behind
        return first.is_name and not self.behind


def _differ_in_value(a: _Gap, b: _Gap) -> bool:
    if not (a.is_only and b.is_only):
        return False
    if a.behind and b.behind and is_one_of(a.behind[0], "own") and is_one_of(b.behind[0], "own"):
        return True  # "Ann owns the parser" names its value first.
    same_frame = (a.words[0].after in _SETTERS) == (b.words[0].after in _SETTERS)
    names = a.words[0].is_name and b.words[0].is_name
    return (
        a.is_value and b.is_value and (names or (same_frame and len(a.words) + len(b.words) <= 4))
    )


def _differ_in_subject(a: _Gap, b: _Gap, contested: bool) -> bool:
    """Each has its own word in the same place of the same sentence."""
    same_before = [w.term for w in a.before[-1:]] == [w.term for w in b.before[-1:]]
    same_behind = [w.term for w in a.behind[:1]] == [w.term for w in b.behind[:1]]
    if a.before and b.before and a.words[0].after != b.words[0].after:
        return False
    if same_before and same_behind and (a.is_only == b.is_only or contested):
        return _weight([*a.before, *a.behind]) < 8 or not a.before
    both_open = not a.before and not b.before and bool(a.behind and b.behind)
    return contested and both_open and a.behind[0].after == b.behind[0].after != ""


def _weight(words: Sequence[Word]) -> float:
    return sum({word.term: word.weight for word in words}.values())
