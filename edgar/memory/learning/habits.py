"""Grouping the sayings that ask for the same thing in other words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from edgar.memory.learning.asking import Ask, Force
from edgar.memory.learning.gist import Gist, Vocabulary
from edgar.memory.learning.sayings import Saying

#: The overlap from which two sayings are the same request.
ALIKE = 0.6
#: A prompt of this length that comes again word for word may have been sent again after a failure.
_RESENT = 80
#: An order with fewer terms, such as "commit and push", is a step and no way of working.
_FEWEST_TERMS = {Force.POINTED: 2, Force.MEANS: 2, Force.RIDER: 3}
#: What one session adds to a habit, by the most insistent thing said in it.
_POINTS = {
    Force.STATED: 6,
    Force.POINTED: 6,
    Force.REPROACH: 6,
    Force.MEANS: 4,
    Force.RIDER: 3,
    Force.PLAIN: 2,
}
#: Two pointed requests reach it, or three that name a means, or four riders.
_HABIT = 12
#: A group that has more than this part in common with another is the same habit.
_MOST_SHARED = 1 / 3
_INSISTENT = (Force.STATED, Force.POINTED)


class Sayings:
    """All of them, and which of them a fact or a proposal accounts for."""

    def __init__(self, sayings: Sequence[Saying], vocabulary: Vocabulary) -> None:
        self.all, self.vocabulary = sayings, vocabulary
        self.claimed: set[Saying] = set()
        self._with_gist: dict[Gist, list[Saying]] = defaultdict(list)
        for saying in sayings:
            self._with_gist[saying.gist].append(saying)
        self._with_term: dict[str, list[Gist]] = defaultdict(list)
        for gist in self._with_gist:
            for term in gist.terms:
                self._with_term[term].append(gist)

    def like(self, gist: Gist) -> list[Saying]:
        """Those that ask for the same, closest first."""
        shared = Counter(chain.from_iterable(self._with_term[t] for t in sorted(gist.terms)))
        fewest = min(2, len(gist.terms))
        overlaps = {g: self.vocabulary.overlap(gist, g) for g, n in shared.items() if n >= fewest}
        near = sorted((g for g in overlaps if overlaps[g] >= ALIKE), key=lambda g: -overlaps[g])
        return [s for other in near for s in self._with_gist[other] if self._agrees(s, gist)]

    def claim(self, gist: Gist) -> None:
        """Claim a request with its variants, so that none comes back as a habit of its own."""
        alike = self.like(gist)
        self.claimed.update(alike)
        for variant in {saying.gist for saying in alike if saying.ask.force in _INSISTENT}:
            self.claimed.update(saying for saying in self.like(variant) if not saying.is_stated)

    def _agrees(self, saying: Saying, gist: Gist) -> bool:
        said, force = saying.gist, saying.ask.force
        if force is not Force.REPROACH and gist.opposes(said):
            return False
        if force is Force.STATED:
            # "Always use tabs in scripts" is news after "use spaces in scripts".
            return said.terms <= gist.terms or gist.terms <= said.terms
        if force in (Force.RIDER, Force.PLAIN) and said.head != gist.head:
            return False
        return force is Force.POINTED or bool(said.terms & self.vocabulary.most_telling(gist))


def habits(sayings: Sayings) -> Iterator[list[Saying]]:
    """Each is a group of sayings, with the best wording first. It claims them."""
    wordings: dict[Ask, Saying] = {}
    for saying in filter(_may_be_wording, sayings.all):
        wordings.setdefault(saying.ask, saying)
    groups = [list(dict.fromkeys([s, *sayings.like(s.gist)])) for s in wordings.values()]
    for group in sorted(filter(_is_habit, groups), key=lambda g: _rank(g, sayings.vocabulary)):
        taken = sayings.claimed.intersection(group)
        if group[0] not in taken and len(taken) <= _MOST_SHARED * len(group):
            yield group
            sayings.claim(group[0].gist)


def _may_be_wording(saying: Saying) -> bool:
    return saying.ask.is_wording and len(saying.gist.terms) >= _FEWEST_TERMS.get(
        saying.ask.force, 1
    )


def _is_habit(group: list[Saying]) -> bool:
    wording = group[0]
    points: dict[str, int] = defaultdict(int)
    for saying in group:
        occasion = saying.prompt.occasion
        points[occasion] = max(points[occasion], _POINTS[saying.ask.force])
    if len(wording.prompt.text) >= _RESENT and len({s.prompt.text for s in group}) == 1:
        points.popitem()
    return sum(points.values()) >= _HABIT


def _rank(group: list[Saying], vocabulary: Vocabulary) -> tuple[int, bool, float]:
    """First the wording that sounds most like a rule, has no typo, and is the most typical."""
    wording = group[0]
    closest = {s.prompt.occasion: vocabulary.overlap(wording.gist, s.gist) for s in reversed(group)}
    return wording.ask.force, vocabulary.has_typo(wording.ask.text), -sum(closest.values())
