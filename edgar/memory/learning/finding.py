"""Proposals from prompts, with no model."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from edgar.memory.boundary import Proposal
from edgar.memory.learning.rules import Lasting, lasting
from edgar.memory.learning.typed import Typed, own_sentences
from edgar.memory.similarity import terms

MOST_QUOTES = 3
_NEGATION = r"(?i)\b(?:no|not|never|avoid|stop|without|nie|nicht|jamais|nunca)\b|n['’]?t\b|不|ない"


def find(new: Collection[Typed], earlier: Iterable[Typed], known: Iterable[str]) -> list[Proposal]:
    """What the new prompts say to last. Earlier ones only count towards repetition."""
    said: dict[tuple[str, ...], list[tuple[Lasting, Typed, str]]] = {}
    for prompt in new:
        for sentence in own_sentences(prompt.text):
            if found := lasting(sentence):
                said.setdefault(_gist(found.text), []).append((found, prompt, sentence))
    if any(found.sessions > 1 for times in said.values() for found, _, _ in times):
        for prompt in earlier:
            for sentence in own_sentences(prompt.text):
                if (found := lasting(sentence)) and (gist := _gist(found.text)) in said:
                    said[gist].append((found, prompt, sentence))
    for text in known if said else ():
        said.pop(_gist(text), None)

    proposals = []
    for gist, times in said.items():
        times.sort(key=lambda time: time[0].sessions)
        best = times[0][0]
        by_session = {prompt.session: (prompt, words) for _, prompt, words in reversed(times)}
        if len(gist) > 1 and len(by_session) >= best.sessions:
            cited = list(by_session.values())[::-1][:MOST_QUOTES]
            evidence = tuple(prompt.quote(words) for prompt, words in cited)
            proposals.append(Proposal(best.text, best.kind, evidence=evidence))
    return proposals


def _gist(text: str) -> tuple[str, ...]:
    """Equal for sentences that differ only in small words."""
    return ("not" if re.search(_NEGATION, text) else "", *terms(text))
