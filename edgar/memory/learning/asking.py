"""Which clauses ask for a way of working, and how often one must recur to be a habit."""

from __future__ import annotations

from difflib import get_close_matches
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from edgar.memory.learning.clauses import as_fact, trimmed
from edgar.memory.learning.grammar import (
    BARE_PLURAL,
    CONTRAST,
    IS_ORDER,
    MODAL,
    NOT,
    OF_THE_MOMENT,
    OPENER,
    VERB,
    VERBS,
    masked,
    pattern,
    without,
)

_POLITE = pattern(
    r"(?:(?:can|could|would|will) (?:you|we)|let's|(?:i|we)(?: really| just| only)?"
    r"(?: want| need|'d like| would like)(?: you)? to|try (?:to|and)) (?:(?:please|also|just) )*"
)
_REMINDER = pattern(
    r"(?:(?:make|making|be) sure (?:to|(?:that )?you)|remember to|(?:don't|do not) forget to"
    r"|you (?:need to|have to|must|should|forgot to)(?! not| be| have)) "
)
_UNWANTED = pattern(r"^(?:i|we) (?:don't|do not) want (?:you )?to ")
_QUESTION = pattern(r"do(?:n't)? (?:i|we|you|they)\b")
_CONSTRAINT = pattern(
    rf"(?:{NOT}(?! mind| know| see)|avoid|prefer|only|no(?= {BARE_PLURAL}$)"
    r"|you (?:should|must)(?: not|n't)) \S"
)
_MANNER = pattern(
    rf".*(?:{CONTRAST}|(?<!the )(?<!/ )\b(?:before|after) \w|\w \S+ first(?: X+)?$"
    r"|\bas (?:you|we) go\b|\bwithout \w+ing|\byourself\b|\b(?:each|every) time\b)"
)
_MEANS = pattern(rf"use |keep \S+ \S|make sure\b|{VERB}.* (?:(?:with|using|via) \S|\w{{4,}}ly\b)")
#: These make or mend one thing, however often they are typed.
_TASK = pattern(r"(?:add|create|make|build|give) an? |make the |fix |address ")
_NORM = pattern(rf"(?:\S+ ){{1,4}}{MODAL}(?:n't)? .*{CONTRAST}")
_REPROACH = pattern(
    r"(?:i think |looks like )?you(?:'re|'ve)? (?!(?:can|could|may|will|would|know|think)\b)"
    r"|why (?:did|do|are|have|were)(?:n't| not)? (?:you|we) |(?:did|have|are)(?:n't)? you "
)
_SETUP = pattern(
    r"(?:the|our|my) (?:\S+ ){1,4}?(?:is|are|lives?|runs?|uses?|requires?|listens?) \S"
)
_COMPLAINT = pattern(
    r"\b(?:fail\w*|errors?|still|again|slow|not|\w+n't|missing|red|down|done|ready|fine|good|same"
    r"|wrong|broken|looks?|seems?|i|if|when|(?:is|are) \w+(?:ing|ed))\b"
)
#: A sentence with one of these cannot be understood in another session.
_DANGLING = pattern(
    r"\b(?:it|that|them|one(?! by one)(?<!by one)|here|there|so|approach|option|anything|worry"
    r"|rest|remaining|other|same|last|previous)\b|#\d|(?<![\w.])\d{1,3}\b(?![\w.%])"
)


class Force(IntEnum):
    """How plainly a clause asks for a way of working, from most to least."""

    #: "Never squash."
    STATED = 1
    #: "Make sure to rebase", "don't squash", "rebase before you push".
    POINTED = 2
    #: "Why did you squash?" It names what went wrong, and so counts for either side.
    REPROACH = 3
    #: "Build with tox."
    MEANS = 4
    #: An order that is added to another request: "… and update the changelog".
    RIDER = 5
    PLAIN = 6


class Place(NamedTuple):
    """Where a clause stands."""

    #: It follows another request of its prompt.
    is_rider: bool
    #: It follows another clause of its sentence.
    is_inside: bool
    #: Its sentence is a question that asks for an answer, and not for work.
    is_asking: bool


class Ask(NamedTuple):
    """A clause that may be one occasion of a habit."""

    text: str
    force: Force
    #: It can be proposed in these words. Otherwise it only adds to the count of a better wording.
    is_wording: bool = True
    kind: str = "preference"


def is_question(sentence: str) -> bool:
    return sentence.endswith("?") and not _POLITE.match(without(OPENER, sentence)[1])


def ask_in(clause: str, place: Place) -> Ask | None:
    rest = without(OPENER, clause.strip())[1]
    is_polite, rest = without(_POLITE, rest)
    rest = _UNWANTED.sub("don't ", rest)
    is_reminder, rest = without(_REMINDER, without(OPENER, rest)[1])
    rest = trimmed(rest.rstrip("? "))
    if place.is_inside and not place.is_asking:
        rest = _as_order(rest)
    plain = masked(rest)
    if _REPROACH.match(plain) and not _CONSTRAINT.match(plain):
        return Ask(rest, Force.REPROACH, is_wording=False)
    if " " not in rest or _QUESTION.match(plain):
        return None
    if place.is_asking and not is_polite and (place.is_inside or "?" in clause):
        return None
    is_wording = _stands_alone(plain)
    if is_wording and _SETUP.match(plain) and not _COMPLAINT.search(plain):
        return Ask(as_fact(rest), Force.POINTED, kind="fact")
    if not (IS_ORDER.match(plain) or _CONSTRAINT.match(plain) or _NORM.match(plain)):
        if not (is_reminder or _is_mistyped_verb(rest.split()[0])):
            return None
        is_wording = False
    if is_reminder or _CONSTRAINT.match(plain) or _MANNER.match(plain):
        return Ask(as_fact(rest), Force.POINTED, is_wording and not _TASK.match(plain))
    if _MEANS.match(plain):
        return Ask(as_fact(rest), Force.MEANS, is_wording and not _TASK.match(plain))
    force = Force.RIDER if place.is_rider else Force.PLAIN
    return Ask(as_fact(rest), force, is_wording and place.is_rider and not _TASK.match(plain))


def _stands_alone(plain: str) -> bool:
    return not (OF_THE_MOMENT.search(plain) or _DANGLING.search(plain))


def _as_order(clause: str) -> str:
    """Turn "testing as you go" into "test as you go"."""
    word, _, rest = clause.partition(" ")
    if word.endswith("ing"):
        stem = word.removesuffix("ing").lower()
        for verb in (stem, f"{stem}e", stem[:-1]):
            if verb in VERBS:
                return f"{verb} {rest}"
    return clause


@lru_cache(maxsize=4096)
def _is_mistyped_verb(word: str) -> bool:
    return len(word) > 3 and bool(get_close_matches(word.lower(), VERBS, n=1, cutoff=0.8))
