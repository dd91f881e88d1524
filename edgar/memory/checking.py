"""Comparing what facts cite with the repository as it is. Only reads, and only inside it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from edgar.base.errors import EdgarError
from edgar.memory import citations
from edgar.memory.model import Citation, Fact

State = Literal["intact", "changed", "gone", "unreadable"]

_MAX_LINES_COMPARED = 20_000


class Finding(NamedTuple):
    citation: Citation
    state: State
    reason: str


class Verdict(NamedTuple):
    fact: Fact
    verdict: Literal["verified", "stale", "conflicting", "unverified"]
    reason: str
    findings: Sequence[Finding]

    @property
    def drifted(self) -> bool:
        return self.verdict in ("stale", "conflicting")

    def as_json(self) -> dict[str, object]:
        fact = self.fact
        return {"id": fact.id, "verdict": self.verdict, "reason": self.reason, "text": fact.text}


class Checker:
    """One look at the working files: it remembers those that it read last."""

    def __init__(self, checkout: Path) -> None:
        self.checkout = checkout
        self.lines = lru_cache(32)(lambda path: citations.read_lines(checkout, path))

    def judge(self, fact: Fact, cited: Sequence[Citation]) -> Verdict:
        findings = [self.look(citation) for citation in cited]
        if broken := [f for f in findings if f.state in ("changed", "gone")]:
            conflict = fact.kind == "decision"
            return Verdict(fact, "conflicting" if conflict else "stale", _why(broken), findings)
        if not findings:
            return Verdict(fact, "unverified", "it cites nothing in this project", findings)
        if unread := [f for f in findings if f.state == "unreadable"]:
            return Verdict(fact, "unverified", _why(unread), findings)
        return Verdict(fact, "verified", _why(findings), findings)

    def look(self, citation: Citation) -> Finding:
        if not citations.inside(self.checkout, citation.path):
            return Finding(citation, "gone", f"{citation.path} is gone from the project")
        if not citation.fingerprint:
            return Finding(citation, "intact", f"{citation.path} exists")
        try:
            lines = self.lines(citation.path)
        except (EdgarError, OSError):
            return Finding(citation, "unreadable", f"{citation.path} cannot be read")
        if lines is None:
            return Finding(citation, "gone", f"{citation.path} is no longer a file")
        starts = citations.find(citation, lines)
        if (citation.first or 1) in starts and (citation.first or len(lines) == citation.length):
            return Finding(citation, "intact", f"{citation.place} is unchanged")
        if citation.first and starts and len(starts) >= citation.copies:
            start = min(starts, key=lambda line: abs(line - (citation.first or 1)))
            return Finding(citation, "intact", f"{citation.place} moved to line {start}")
        return Finding(citation, "changed", f"{citation.place} has changed")

    def as_it_is_now(self, finding: Finding) -> Citation | None:
        """Cite what has become of changed lines. None if nothing is left of them."""
        old = finding.citation
        if finding.state != "changed":
            return None if finding.state == "gone" else old
        lines = self.lines(old.path) or []
        if old.first is None:
            return citations.cite_lines(old.path, lines, None, None)
        first = _likeliest_start(old, lines)
        if first is None:
            return None
        return citations.cite_lines(old.path, lines, first, min(first + old.length - 1, len(lines)))


def _likeliest_start(old: Citation, lines: list[str]) -> int | None:
    """Where the line most like one of the first cited lines stands, nearest first."""
    from difflib import SequenceMatcher

    was = old.first or 1
    wanted = [(n, text.strip()) for n, text in enumerate(old.content.split("\n")) if text.strip()]
    nearby = sorted(range(len(lines)), key=lambda n: abs(n + 1 - was))[:_MAX_LINES_COMPARED]
    best, start = 0.5, None
    for offset, text in wanted[:3]:
        matcher = SequenceMatcher(None, "", text[:200])
        for n in nearby:
            matcher.set_seq1(lines[n].strip()[:200])
            promising = matcher.real_quick_ratio() > best and matcher.quick_ratio() > best
            if promising and (ratio := matcher.ratio()) > best:
                best, start = ratio, max(n + 1 - offset, 1)
    return start or (was if was <= len(lines) else None)


def _why(findings: Sequence[Finding]) -> str:
    return "; ".join(finding.reason for finding in findings)
