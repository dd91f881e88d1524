"""Comparing what facts cite with the repository as it is. Only reads, and only inside it."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from edgar.base import log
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
        broken = [finding for finding in findings if finding.state in ("changed", "gone")]
        if broken:
            conflict = fact.kind == "decision"
            return Verdict(fact, "conflicting" if conflict else "stale", _why(broken), findings)
        if not findings:
            return Verdict(fact, "unverified", "it cites nothing in this project", findings)
        unread = [finding for finding in findings if finding.state == "unreadable"]
        if unread:
            return Verdict(fact, "unverified", _why(unread), findings)
        return Verdict(fact, "verified", _why(findings), findings)

    def look(self, citation: Citation) -> Finding:
        if not citations.inside(self.checkout, citation.path):
            return Finding(citation, "gone", f"{citation.path} is gone from the project")
        if not citation.fingerprint:
            return Finding(citation, "intact", f"{citation.path} exists")
        try:
            lines = self.lines(citation.path)
        except (EdgarError, OSError) as error:
            log.fault(f"Reading the cited file {citation.path}", error)
            return Finding(citation, "unreadable", f"{citation.path} cannot be read")
        if lines is None:
            return Finding(citation, "gone", f"{citation.path} is no longer a file")
        return _find_again(citation, lines)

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


def _find_again(citation: Citation, lines: list[str]) -> Finding:
    starts, first = citations.find(citation, lines), citation.first
    is_whole_file = 1 in starts and len(lines) == citation.length
    if first in starts or (first is None and is_whole_file):
        return Finding(citation, "intact", f"{citation.location} is unchanged")
    if first and starts and len(starts) >= citation.copies:
        start = min(starts, key=lambda line: abs(line - first))
        return Finding(citation, "intact", f"{citation.location} moved to line {start}")
    return Finding(citation, "changed", f"{citation.location} has changed")


def _likeliest_start(old: Citation, lines: list[str]) -> int | None:
    """Find the line most like one of the first cited lines. Of equal ones, the nearest wins."""
    was = old.first or 1
    wanted = [(n, text.strip()) for n, text in enumerate(old.content.split("\n")) if text.strip()]
    nearby = sorted(range(len(lines)), key=lambda n: abs(n + 1 - was))[:_MAX_LINES_COMPARED]
    best, start = 0.5, None
    for offset, text in wanted[:3]:
        matcher = SequenceMatcher(None, "", text[:200])
        for n in nearby:
            matcher.set_seq1(lines[n].strip()[:200])
            ratio = _ratio_above(matcher, best)
            if ratio > best:
                best, start = ratio, max(n + 1 - offset, 1)
    return start or (was if was <= len(lines) else None)


def _ratio_above(matcher: SequenceMatcher[str], least: float) -> float:
    """The exact ratio is slow, so it is 0 where a quick upper bound is already too low."""
    promising = matcher.real_quick_ratio() > least and matcher.quick_ratio() > least
    return matcher.ratio() if promising else 0


def _why(findings: Sequence[Finding]) -> str:
    return "; ".join(finding.reason for finding in findings)
