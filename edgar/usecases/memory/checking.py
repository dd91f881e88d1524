"""Checking facts against the repository, and correcting the stale ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.base.text import count
from edgar.memory import gate, review
from edgar.memory.boundary import fact_text
from edgar.memory.checking import Checker, Verdict
from edgar.memory.git import Renames, head_commit
from edgar.memory.model import Citation, Fact
from edgar.memory.operation import changing, require_person
from edgar.memory.store import reading
from edgar.usecases.memory.outcome import Outcome, mention
from edgar.usecases.memory.reviewing import Outdated

__all__ = ["Correction", "Verdict", "check", "correct", "corrections", "mark_stale"]


class Correction(NamedTuple):
    """A stale fact, and what it would cite if the person says that it still holds."""

    verdict: Verdict
    #: Each citation that broke, with what stands there now; None where nothing is left.
    changes: Sequence[tuple[Citation, Citation | None]]

    @property
    def fact(self) -> Fact:
        return self.verdict.fact

    def as_json(self) -> dict[str, object]:
        changes = [{"was": a.as_json(), "now": b and b.as_json()} for a, b in self.changes]
        return {**self.verdict.as_json(), "changes": changes}


def check(context: Context) -> list[Verdict]:
    """A verdict for each active fact. Writes nothing, and runs nothing."""
    with reading(context) as store:
        cited = [(f, store.citations(f) if f.edition else []) for f in store.facts("active")]
    checker = Checker(context.project.checkout)
    return [checker.judge(fact, citations) for fact, citations in cited]


def corrections(context: Context, verdicts: Sequence[Verdict]) -> list[Correction]:
    """One for each stale fact. A conflicting decision gets none: it is never rewritten."""
    checker, renames = Checker(context.project.checkout), Renames(context.project.checkout)
    return [_correction(checker, renames, v) for v in verdicts if v.verdict == "stale"]


def correct(
    context: Context, shown: Correction, answer: Literal["holds", "forget"], text: str | None = None
) -> Outcome:
    """Cite the code as it is now, with new words if `text` is given; or forget the fact.

    Rereads the fact and its files first, and raises `Outdated` if either has changed.
    """
    checkout = context.project.checkout
    with changing(context, "sync") as operation:
        fact = operation.get(shown.fact.id)
        checker = Checker(checkout)
        verdict = checker.judge(fact, operation.citations(fact))
        now = _correction(checker, Renames(checkout), verdict)
        if fact.status != "active" or verdict.verdict != "stale" or now.changes != shown.changes:
            raise Outdated(
                f"Fact {fact.id} or what it cites changed meanwhile, so it was left alone. "
                "Run `edgar memory sync` again."
            )
        if answer == "forget":
            review.forget(operation, fact.id)
            return Outcome(f"Forgot {mention(fact)}", [operation.get(fact.id)])
        commit = head_commit(checkout)
        renewed = {old: new and new._replace(commit=commit) for old, new in now.changes}
        cited = [renewed.get(finding.citation, finding.citation) for finding in verdict.findings]
        operation.cite(fact.id, [citation for citation in cited if citation])
        fact = operation.get(fact.id)
        if text is not None and fact_text(text, fact.kind) != fact.text:
            new = gate.revise(operation, fact, text, fact.project)
            return Outcome(f"Fact {new.id} replaces fact {fact.id}.", [new])
        places = ", ".join(citation.place for citation in cited if citation) or "nothing"
        return Outcome(f"Fact {fact.id} now cites {places}.", [fact])


def mark_stale(context: Context) -> Outcome:
    """End a sync: have the brief mark the facts that are stale now, and only those."""
    require_person(current_actor(), "sync memory")
    verdicts = check(context)
    wrong = [v for v in verdicts if v.drifted != v.fact.stale and not _cited_elsewhere(v)]
    if wrong:
        with changing(context, "sync") as operation:
            for fact in operation.by_ids(verdict.fact.id for verdict in wrong):
                if fact.status == "active":
                    verdict = Checker(context.project.checkout).judge(
                        fact, operation.citations(fact)
                    )
                    operation.change(fact.id, stale=verdict.drifted)
    left = [verdict.fact for verdict in verdicts if verdict.drifted]
    said = f"{count(len(left), 'fact')} left stale, and marked so in the brief."
    return Outcome(said if left else "No fact is stale.", left)


def _cited_elsewhere(verdict: Verdict) -> bool:
    """A global fact that cites another project's files can only be judged there."""
    return bool(verdict.fact.edition) and not verdict.findings


def _correction(checker: Checker, renames: Renames, verdict: Verdict) -> Correction:
    changes = []
    for finding in verdict.findings:
        old = finding.citation
        if finding.state == "gone" and len(names := renames.of(old.path, old.commit)) == 1:
            changes.append((old, checker.as_it_is_now(checker.look(old._replace(path=names[0])))))
        elif finding.state in ("changed", "gone"):
            changes.append((old, checker.as_it_is_now(finding)))
    return Correction(verdict, changes)
