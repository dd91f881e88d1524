"""Mending what has only one right answer, and holding the rest for a person."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from edgar.base.context import Context
from edgar.memory import digests, index
from edgar.memory.checking import Checker
from edgar.memory.git import Renames
from edgar.memory.model import TRUST, Citation, Fact
from edgar.memory.operation import changing
from edgar.memory.store import Store, reading


class Repairs(NamedTuple):
    #: What was mended or, in a dry run, would be. One line each.
    mended: list[str]
    #: What is ambiguous, and so was left.
    held: list[str]
    dry_run: bool

    @property
    def message(self) -> str:
        lines = [f"{'Would mend' if self.dry_run else 'Mended'}: {line}" for line in self.mended]
        return "\n".join(lines + [f"Held: {line}" for line in self.held]) or "Nothing to repair."


class _Plan:
    def __init__(self, store: Store) -> None:
        self.mended: list[str] = []
        self.held: list[str] = []
        self.citations: dict[Fact, list[Citation]] = {}
        #: Each duplicate, and the fact that stays.
        self.duplicates: dict[int, Fact] = {}
        self.reindex = not index.is_sound(store.db)
        if self.reindex:
            self.mended.append("the index of active facts")
        facts = store.facts("active")
        self._find_duplicates(facts)
        checkout = store.context.project.checkout
        self.checker, self._renames = Checker(checkout), Renames(checkout)
        for fact in facts:
            if fact.edition and fact.id not in self.duplicates:
                cited = store.citations(fact)
                followed = [self._follow(fact, citation) for citation in cited]
                if followed != cited:
                    self.citations[fact] = followed

    def _find_duplicates(self, facts: list[Fact]) -> None:
        groups: dict[tuple[str, frozenset[str]], list[Fact]] = defaultdict(list)
        for fact in facts:
            groups[digests.normalised(fact.text), frozenset(fact.paths)].append(fact)
        for group in groups.values():
            survivor, *others = sorted(group, key=_best_first)
            for other in others:
                if (other.kind, other.scope) == (survivor.kind, survivor.scope):
                    self.duplicates[other.id] = survivor
                    self.mended.append(f"fact {other.id}, a duplicate of fact {survivor.id}")
                else:
                    self.held.append(
                        f"facts {survivor.id} and {other.id} say the same, with another kind or "
                        "scope. Forget one."
                    )

    def _follow(self, fact: Fact, citation: Citation) -> Citation:
        if self.checker.look(citation).state != "gone":
            return citation
        names = self._renames.of(citation.path, citation.commit)
        if len(names) == 1:
            note = " (its text still names the old path)" if citation.path in fact.text else ""
            self.mended.append(f"fact {fact.id} cites {citation.path}, now {names[0]}{note}")
            return citation._replace(path=names[0])
        why = f"became {' or '.join(names)}" if names else "is gone, and git shows no rename"
        self.held.append(f"fact {fact.id} cites {citation.path}, which {why}.")
        return citation


def repair(context: Context, *, dry_run: bool = False) -> Repairs:
    """Follow renamed files, drop exact duplicates and rebuild a wrong index."""
    with reading(context) as store:
        plan = _Plan(store)
    if plan.mended and not dry_run:
        with changing(context, "repair") as operation:
            plan = _Plan(operation)
            if plan.reindex:
                index.rebuild(operation.db)
            for id, survivor in plan.duplicates.items():
                operation.add_evidence(survivor.id, operation.evidence(operation.get(id)))
                operation.supersede(id, survivor.id)
            for fact, cited in plan.citations.items():
                operation.cite(fact.id, cited)
                operation.change(
                    fact.id, stale=fact.stale and plan.checker.judge(fact, cited).drifted
                )
    return Repairs(plan.mended, plan.held, dry_run)


def _best_first(fact: Fact) -> tuple[bool, int, bool, int]:
    return (not fact.pinned, -TRUST.index(fact.trust), not fact.edition, fact.id)
