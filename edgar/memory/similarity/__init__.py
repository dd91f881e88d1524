"""Whether two facts say nearly the same thing, or its opposite, judged without a model."""

from __future__ import annotations

import re

from edgar.base.words import CJK, STOP_WORDS

#: From this relatedness on, a new fact waits for a person.
NEAR = 0.5


def terms(text: str) -> list[str]:
    """The normalised terms of a fact. Two related facts share at least one."""
    words = re.findall(rf"[{CJK}]|[^\W_{CJK}]+", text.casefold())
    return list(dict.fromkeys(word for word in words if word not in STOP_WORDS))


def relatedness(a: str, b: str) -> float:
    """From 0 (different subjects) to 1 (the same words)."""
    left, right = set(terms(a)), set(terms(b))
    return len(left & right) / max(len(left | right), 1)
