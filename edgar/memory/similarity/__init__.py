"""Whether two facts say nearly the same thing, or its opposite, judged without a model.

What matters is where they differ. "The default branch is main" and "… is trunk" differ in the
value, so they compete. "Unit tests are slow" and "Integration tests are slow" differ in the
subject, so they do not. Negation is left out, which makes a rule and its opposite alike.

Facts from instruction files have more to go by. Items of one list share a lead-in, which says
little. Other labels, or other commands for other purposes, show other subjects.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from edgar.memory.similarity import lexicon, outline
from edgar.memory.similarity.reading import Word, is_one_of, prepare, read
from edgar.memory.similarity.wording import APART, COMPETING, NEAR, Comparison, Pair, compare_words

__all__ = ["NEAR", "prepare", "relatedness", "terms"]

#: The cosine of two facts' embeddings that counts as NEAR.
NEAR_COSINE = 0.52
#: The name of a setting, such as "Default branch", has at most so many words.
_LONGEST_SETTING = 3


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
    left, right = _parts(a), _parts(b)
    lead_in = ""
    while len(left) > 1 and len(right) > 1 and _is_same_label(left[0], right[0]):
        lead_in, left, right = left[0], left[1:], right[1:]
    comparison = compare_words(_words(lead_in, left), _words(lead_in, right))
    if len(left) + len(right) > 2 and _are_rival_choices(left, right):
        return Comparison(max(comparison.score, COMPETING))
    a, b = " ".join(left), " ".join(right)
    is_list = bool(lead_in) and not _is_setting(lead_in)
    is_about_other_things = _have_other_labels(left, right) or _have_other_purposes(a, b)
    if is_about_other_things or (is_list and _are_uses_of_one_program(a, b)):
        return Comparison(comparison.score * APART, distinct=True)
    if lead_in and not is_list and outline.program_of(a) and outline.program_of(b):
        return Comparison(max(comparison.score, COMPETING))
    # A model finds any two items alike that share a long lead-in.
    return comparison._replace(distinct=comparison.distinct or is_list)


@lru_cache(4096)
def _parts(text: str) -> Sequence[str]:
    """A label such as "Important" names no subject, so it is left out."""
    *labels, rest = outline.parts(text)
    return [*(label for label in labels if not _is_emphasis(label)), rest]


def _is_emphasis(label: str) -> bool:
    return all(is_one_of(word, lexicon.EMPHASIS) for word in read(label))


def _is_same_label(a: str, b: str) -> bool:
    return {word.term for word in read(a)} == {word.term for word in read(b)}


def _is_setting(label: str) -> bool:
    """A short label in the singular has one value. Any other may head a list."""
    words = read(label)
    is_plural = re.search(r"[^su]s\W*$", label)
    if is_plural and not is_one_of(words[0], "run"):  # "Run the tests" is one task.
        return False
    return len(words) <= _LONGEST_SETTING and not any(word.after for word in words[1:])


def _are_uses_of_one_program(a: str, b: str) -> bool:
    """Whether they are as `make docs` and `make clean` are, and not one command with more flags."""
    if not outline.program_of(a) or outline.program_of(a) != outline.program_of(b):
        return False
    pair = Pair(read(a), read(b))
    return bool(pair.less) and not pair.contested


def _words(lead_in: str, parts: Sequence[str]) -> Sequence[Word]:
    """The words of a fact. A lead-in that both facts have counts as one word, however long."""
    words = read(": ".join(parts))
    if not lead_in:
        return words
    lead = read(lead_in)
    # Whether a number is a value shows only behind the lead-in.
    families = {word.term: word.family for word in read(": ".join([lead_in, *parts]))}
    words = tuple(word._replace(family=families.get(word.term, word.family)) for word in words)
    if words and len(parts) == 1 and _is_setting(lead_in):
        return [*lead, words[0]._replace(after=words[0].after or "is"), *words[1:]]
    return [lead[-1], *words]


def _are_rival_choices(left: Sequence[str], right: Sequence[str]) -> bool:
    """Whether they are as "Use tabs: …" and "Use spaces: …" are, whatever their reasons."""
    a, b = read(left[0]), read(right[0])
    are_choices = all(words and words[0].after in lexicon.SETTERS.split() for words in (a, b))
    return are_choices and bool(Pair(a, b).contested) and compare_words(a, b).score >= NEAR


def _have_other_labels(left: Sequence[str], right: Sequence[str]) -> bool:
    """Whether they are as "Lint: …" and "Build: …" are."""
    if len(left) == 1 or len(right) == 1:
        return False
    if not (read(outline.prose_of(left[0])) or read(outline.prose_of(right[0]))):
        return True  # Both labels are code, in which any difference makes another name.
    a, b = read(left[0]), read(right[0])
    # "Deploy on Fridays: …" is a rule with its reason, and so can have a rival.
    is_rule = any(word.after for word in a) and any(word.after for word in b)
    if is_rule and len(left) == len(right) and compare_words(a, b).score >= NEAR:
        return False
    pair = Pair(a, b)
    if not (pair.less or pair.contested):
        # One label is narrower. That matters where each gives a command of its own.
        commands = left[-1], right[-1]
        return bool(pair.more) and all(map(outline.program_of, commands)) and len(set(commands)) > 1
    # One may only have a label more in front, as in "Style: Quotes: …" and "Quotes: …".
    return not any(_is_same_label(left[0], label) for label in right[1:-1]) and not any(
        _is_same_label(right[0], label) for label in left[1:-1]
    )


def _have_other_purposes(a: str, b: str) -> bool:
    """Whether each has its own code, and the prose around it differs too."""
    code_a, code_b = outline.code_in(a), outline.code_in(b)
    if not code_a or not code_b or code_a & code_b:
        return False
    code = Pair(read(" ".join(sorted(code_a))), read(" ".join(sorted(code_b))))
    if any(family.startswith("rivals") for family in code.contested):
        return False
    prose = Pair(read(outline.prose_of(a)), read(outline.prose_of(b)))
    own = [*prose.own_left, *prose.own_right]
    if any(is_one_of(word, lexicon.CHANGES) for word in own):
        return False
    is_narrower = any(word.family or is_one_of(word, lexicon.NARROWING) for word in own)
    return bool(prose.less) or prose.more >= 2 or is_narrower
