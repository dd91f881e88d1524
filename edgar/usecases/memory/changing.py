"""A person's changes to facts that exist. Each call is one operation."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy
from edgar.base.project import find_project
from edgar.base.text import count
from edgar.memory import gate, near, projects, review
from edgar.memory.boundary import fact_text
from edgar.memory.model import DAY, TRUST, Fact
from edgar.memory.operation import Operation, changing
from edgar.memory.order import first_position
from edgar.memory.schema import GLOBAL
from edgar.memory.view import id_list
from edgar.usecases.memory.adding import identity_warning
from edgar.usecases.memory.outcome import NEXT_START, Outcome, fact_id, mention

PROBATION_DAYS = 7
PORTABLE_KINDS = ("lesson", "preference")
_PIN = "Pin it to put it first in the brief."


def confirm(context: Context, *ids: int | str, keep_both: bool = False) -> Outcome:
    """Make pending facts active, or bring rejected and forgotten ones back."""

    def one(operation: Operation, fact: Fact) -> str:
        if fact.status == "active":
            return f"Fact {fact.id} is already active."
        _require(fact, "confirmed", "pending", "rejected", "forgotten")
        waited = fact.status in ("pending", "rejected")
        replacing = review.would_replace(operation, fact) if waited and not keep_both else []
        return describe_accepted(operation, review.accept(operation, fact, replacing))

    return _each(context, "confirm", ids, one)


def reject(context: Context, *ids: int | str) -> Outcome:
    """Say no to pending facts, or to requests that active ones be forgotten."""

    def one(operation: Operation, fact: Fact) -> str:
        if fact.status == "rejected":
            return f"Fact {fact.id} is already rejected."
        if fact.status == "active" and fact.request is None:
            raise EdgarError(f"Fact {fact.id} is active.", f"Use `edgar memory forget {fact.id}`.")
        _require(fact, "rejected", "pending", "active")
        review.refuse(operation, fact)
        return describe_refused(fact)

    return _each(context, "reject", ids, one)


def forget(context: Context, *ids: int | str) -> Outcome:
    def one(operation: Operation, fact: Fact) -> str:
        if fact.banned:
            return f"Fact {fact.id} is already {fact.state}."
        _require(fact, "forgotten", "active", "pending", "forgotten")
        review.forget(operation, fact.id)
        return f"Forgot {mention(fact)}"

    return _each(context, "forget", ids, one)


def pin(context: Context, *ids: int | str) -> Outcome:
    def one(operation: Operation, fact: Fact) -> str:
        _require(fact, "pinned", "active")
        operation.change(fact.id, pinned=True)
        if fact.kind == "summary":
            return f"Pinned fact {fact.id}. As a summary, it still stays out of the brief."
        return f"Pinned fact {fact.id}. It comes before the others in the brief."

    return _each(context, "pin", ids, one)


def unpin(context: Context, *ids: int | str) -> Outcome:
    def one(operation: Operation, fact: Fact) -> str:
        operation.change(fact.id, pinned=False)
        return f"Unpinned fact {fact.id}." if fact.pinned else f"Fact {fact.id} is not pinned."

    return _each(context, "unpin", ids, one)


def reword(context: Context, id: int | str, text: str) -> Outcome:
    """Supersede one active fact with new words."""
    with changing(context, "edit") as operation:
        old = operation.get(fact_id(id))
        _require(old, "edited", "active")
        if fact_text(text, old.kind) == old.text:
            return Outcome("Nothing changed.", [old])
        new = gate.revise(operation, old, text, old.project)
        said = f"Fact {new.id} replaces fact {old.id}. {NEXT_START}"
        return Outcome("\n".join([said, *warnings(operation, new)]), [new])


def promote(
    context: Context, id: int | str, *, kind: str | None = None, everywhere: bool = False
) -> Outcome:
    """Raise a fact's trust one step; or supersede it by one of another kind, or a global one."""
    with changing(context, "promote") as operation:
        fact = operation.get(fact_id(id))
        _require(fact, "promoted", "active")
        if kind or everywhere:
            return _promote_to(operation, fact, kind or fact.kind, everywhere)
        if fact.trust == TRUST[-1]:
            raise EdgarError(f"Fact {fact.id} is already {fact.trust}, the highest trust.", _PIN)
        trust = TRUST[TRUST.index(fact.trust) + 1]
        position = min(fact.position, first_position(fact.id, fact.kind, fact.provenance, trust))
        operation.change(fact.id, trust=trust, position=position)
        return Outcome(f"Fact {fact.id}: {fact.trust} → {trust}.", [operation.get(fact.id)])


def relink(context: Context, old_folder: str | os.PathLike[str]) -> Outcome:
    """Give this project the facts and the sessions of the folder where it used to be."""
    from edgar.base.known_projects import KnownProjects
    from edgar.base.paths import real_path

    old = Path(real_path(context.cwd / os.path.expanduser(old_folder)))
    with changing(context, "relink") as operation:
        session_folders = _session_folders_in(context, old)
        found = projects.stored_at(operation.db, old)
        if not found and old.is_dir():
            found = projects.known_as(operation.db, find_project(old, context.home))
        if not found and not session_folders:
            gone = ", ".join(projects.missing_roots(operation.db)) or "none"
            raise EdgarError(
                f"No fact or session belongs to {old}.", f"Known folders that are gone: {gone}."
            )
        moved = _move_here(operation, found)
        known = KnownProjects(context.home, context.config.homes)
        own_roots = known.roots_of(context.project)
        sessions = sum(known.root_of(folder) not in own_roots for folder in session_folders)
        known.relink(old, context.project)
    amounts = [count(n, noun) for n, noun in ((len(moved), "fact"), (sessions, "session")) if n]
    if not amounts:
        return Outcome(f"This project already has all the memory and sessions of {old}.")
    return Outcome(f"Moved {' and '.join(amounts)} from {old} to this project.", moved)


def _session_folders_in(context: Context, root: Path) -> list[str]:
    """Return the folder of each session that ran in or under `root`, or is listed under it."""
    from edgar.base.paths import path_key, with_parents
    from edgar.usecases.sessions.browsing import list_sessions

    key = path_key(str(root))
    return [
        session.cwd
        for session in list_sessions(context, everything=True)
        if key == path_key(session.project) or key in with_parents(path_key(session.cwd))
    ]


def _move_here(operation: Operation, project_numbers: list[int]) -> list[Fact]:
    others = id_list(set(project_numbers) - set(operation.projects))
    facts = operation.select(f"project IN ({others})")
    for fact in facts:
        twins = operation.active_twins(fact.text, fact.paths)
        operation.change(fact.id, project=operation.project)
        if twins and fact.status in ("active", "pending"):
            operation.supersede(fact.id, twins[0].id)
    return operation.by_ids(fact.id for fact in facts)


def describe_accepted(operation: Operation, fact: Fact) -> str:
    lines = [f"Kept fact {fact.id}. {NEXT_START}"]
    lines += [f"It replaces {mention(old)}" for old in operation.by_ids(fact.replaces)]
    return "\n".join(lines + warnings(operation, fact))


def warnings(operation: Operation, fact: Fact) -> list[str]:
    """What a person should know about a fact that they have just made active."""
    rivals = near.rivals(operation, fact.text, {fact.id}, fact.paths)
    lines = [f"[{fact.id}] is much like the active {mention(other, 50)}" for other in rivals[:3]]
    return lines + identity_warning(operation, fact)


def describe_refused(fact: Fact) -> str:
    if fact.status == "active":
        return f"Fact {fact.id} stays. The request to forget it is closed."
    return f"Rejected fact {fact.id}. It cannot be proposed again."


def _promote_to(operation: Operation, old: Fact, kind: str, everywhere: bool) -> Outcome:
    text = fact_text(old.text, kind)
    if everywhere and kind not in PORTABLE_KINDS:
        raise EdgarError(
            f"Only a lesson or a preference can be promoted to global, and this is of the kind "
            f"`{kind}`.",
            Remedy.PROMOTE_AS_PORTABLE,
        )
    project = GLOBAL if everywhere else old.project
    if (kind, project) == (old.kind, old.project):
        raise EdgarError(f"Fact {old.id} is already a {old.scope} {kind}.", "Choose another kind.")
    id = operation.create(text, kind, project, old.source)
    operation.change(id, trust=old.trust, probation_until=operation.time + PROBATION_DAYS * DAY)
    gate.inherit_place(operation, id, old)
    operation.cite(id, operation.citations(old))
    operation.change(id, stale=old.stale)
    operation.add_evidence(id, operation.evidence(old))
    new = review.accept(operation, operation.get(id), [old])
    said = (
        f"Fact {id}, a {new.scope} {kind}, replaces fact {old.id}. "
        f"It is on probation for {PROBATION_DAYS} days."
    )
    return Outcome("\n".join([said, *identity_warning(operation, new)]), [new])


def _each(
    context: Context, action: str, ids: Iterable[int | str], one: Callable[[Operation, Fact], str]
) -> Outcome:
    numbers = list(dict.fromkeys(map(fact_id, ids)))
    with changing(context, action) as operation:
        lines = [one(operation, operation.get(id)) for id in numbers]
        return Outcome("\n".join(lines), operation.by_ids(numbers))


def _require(fact: Fact, done: str, *statuses: str) -> None:
    if fact.purged or fact.status not in statuses:
        remedy = f"See `edgar memory show {fact.superseded_by or fact.id}`."
        raise EdgarError(f"Fact {fact.id} is {fact.state}, so it cannot be {done}.", remedy)
