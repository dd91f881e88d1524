"""Noticing that a transcript was scrubbed, so that what it holds of a file is not the file."""

from __future__ import annotations

import re
from collections import Counter

from edgar.redact.mark import REDACTED
from edgar.transcript.anonymous import EMAIL_MARK

#: What edgar and other tools put in place of a secret or an address.
_MARKS = (REDACTED, EMAIL_MARK, "REDACTED")
_EXAMPLE_ADDRESS = r"(?<![\w.+-])[\w.+-]{1,64}@example\.(?:com|org|net)\b"


class StandIns:
    def __init__(self) -> None:
        self._suspects = list(_MARKS)

    def compare(self, expected: str | None, recorded: str | None) -> None:
        """Real files have example addresses too. One is suspect only if no edit explains it."""
        if expected and recorded:
            gained = _addresses(recorded) - _addresses(expected)
            self._suspects += [address for address in gained if address not in self._suspects]

    def doubt(self, text: str | None, committed: str | None) -> str:
        for suspect in self._suspects:
            if _lines_with(suspect, text) - _lines_with(suspect, committed):
                return f"the transcript may have `{suspect}` in place of the real text"
        return ""


def _lines_with(suspect: str, text: str | None) -> set[str]:
    if not text or suspect not in text:
        return set()
    return {line for line in text.splitlines() if suspect in line}


def _addresses(text: str) -> Counter[str]:
    return Counter(re.findall(_EXAMPLE_ADDRESS, text) if "@example." in text else ())
