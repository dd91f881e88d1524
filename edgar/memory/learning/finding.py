"""Proposals from prompts, with no model."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from edgar.memory.boundary import Proposal
from edgar.memory.learning.rules import Lasting, lasting
from edgar.memory.learning.typed import Typed, own_sentences
from edgar.memory.similarity import prepare, terms

MOST_QUOTES = 3
_NEGATION = r"(?i)\b(?:no|not|never|avoid|stop|without|nie|nicht|jamais|nunca)\b|n['’]?t\b|不|ない"


class _Saying(NamedTuple):
    """One time that a person said something lasting."""

    lasting: Lasting
    prompt: Typed
    sentence: str


def find(new: Collection[Typed], earlier: Iterable[Typed], known: Iterable[str]) -> list[Proposal]:
    """What the new prompts say to last. Earlier ones only count towards repetition."""
    by_gist: dict[str, list[_Saying]] = {}
    said = _sayings(new)
    if not said:
        return []
    for saying in said:
        by_gist.setdefault(_gist(saying.lasting.text), []).append(saying)
    if any(saying.lasting.sessions > 1 for saying in said):
        for saying in _sayings(earlier):
            gist = _gist(saying.lasting.text)
            if gist in by_gist:
                by_gist[gist].append(saying)
    known = list(known)
    prepare(known)
    for text in known:
        by_gist.pop(_gist(text), None)
    return list(filter(None, map(_proposal, by_gist.values())))


def _sayings(prompts: Iterable[Typed]) -> list[_Saying]:
    found = []
    for prompt in prompts:
        for sentence in own_sentences(prompt.text):
            meant_to_last = lasting(sentence)
            if meant_to_last:
                found.append(_Saying(meant_to_last, prompt, sentence))
    prepare(saying.lasting.text for saying in found)
    return found


def _proposal(sayings: list[_Saying]) -> Proposal | None:
    """Propose the wording that needs the fewest sessions, if it was said in that many."""
    sayings = sorted(sayings, key=lambda saying: saying.lasting.sessions)
    best = sayings[0].lasting
    by_session: dict[str, _Saying] = {}
    for saying in sayings:
        by_session.setdefault(saying.prompt.session_key, saying)
    if len(by_session) < best.sessions or not terms(best.text):
        return None
    quoted = list(by_session.values())[:MOST_QUOTES]
    evidence = tuple(saying.prompt.quote(saying.sentence) for saying in quoted)
    return Proposal(best.text, best.kind, evidence=evidence)


def _gist(text: str) -> str:
    """Equal for sentences that differ only in small words."""
    sign = "-" if re.search(_NEGATION, text) else "+"
    return " ".join([sign, *terms(text)])
