"""Redacting one string: run every finder, and replace what they find."""

from __future__ import annotations

from collections import Counter

from edgar.redact.assignments import find_assignments
from edgar.redact.mark import REDACTED
from edgar.redact.phrases import find_phrases
from edgar.redact.spans import Span
from edgar.redact.tokens import find_tokens

# Removing one secret can reveal another that was joined to it. The bound keeps time linear.
_MOST_PASSES = 6
_SHORTEST_TEXT = 6
_PROSE = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ \n.,;?!()_`*/"


def redact(text: str, found: Counter[str] | None = None) -> str:
    """Return the text without its secrets, and count them by kind in `found`."""
    for _ in range(_MOST_PASSES):
        spans = _find_secrets(text)
        if not spans:
            break
        text = replace_spans(text, spans, found)
    return text


def redact_all(texts: list[str], found: Counter[str] | None = None) -> list[str]:
    """Redact each text by itself."""
    return [redact(text, found) for text in texts]


def _find_secrets(text: str) -> list[Span]:
    if len(text) < _SHORTEST_TEXT:
        return []
    # Each character becomes one byte, so that positions are equal in the text and its copies.
    data = text.encode("ascii", "replace")
    spans = find_tokens(text, data)
    # The other rules need a digit, a quote or a sign such as `=`, except those for passwords.
    if not data.translate(None, _PROSE) and text.isascii() and "pass" not in text.lower():
        return spans
    lowered = data.lower().decode()
    return spans + find_phrases(text, lowered) + find_assignments(text, lowered)


def replace_spans(text: str, spans: list[Span], found: Counter[str] | None) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, kind in sorted(spans, key=lambda span: span.start):
        if start >= done:
            pieces += text[done:start], REDACTED
            if found is not None:
                found[kind] += 1
        done = max(done, end)
    return "".join(pieces) + text[done:]
