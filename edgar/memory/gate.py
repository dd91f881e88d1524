"""The gate: a text becomes active only if a person typed it and nothing active is near it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from edgar.base.errors import EdgarError
from edgar.memory import citations, near
from edgar.memory.boundary import Proposal, Removal, clean, evidence_of, fact_text, source_name
from edgar.memory.model import GLOBAL, MAX_CHARACTERS, Citation, Fact
from edgar.memory.operation import BATCHES, Operation

PROPOSALS_PER_SESSION = 25
#: Where an agent's session is not known, its proposals that still wait are counted instead.
WAITING_WITHOUT_SESSION = 50

Result = Literal["active", "pending", "widened", "repeat", "banned"]


class Admission(NamedTuple):
    result: Result
    fact: Fact
    #: The active facts most like it, best first.
    nearest: Sequence[Fact] = ()


def admit(operation: Operation, proposal: Proposal, *, hold: bool = False) -> Admission:
    """Put a text through the gate. With `hold`, it waits for review even if a person typed it."""
    named = [_active(operation, id) for id in dict.fromkeys(proposal.replaces)]
    kind = proposal.kind or (named[0].kind if named else "fact")
    text = fact_text(proposal.text, kind)
    evidence = evidence_of(proposal.evidence)
    everywhere = proposal.everywhere or (bool(named) and all(f.project == GLOBAL for f in named))
    theirs = operation.actor.person and not hold
    twins = operation.twins(text)
    if len(named) > 1:  # A merge may keep the words of one of its parts.
        twins = [twin for twin in twins if twin.id not in proposal.replaces]
    if repeat := _repeat(operation, twins, proposal, theirs):
        return repeat

    cited = citations.record(operation.context, text, proposal.cites, named_too=not everywhere)
    _check_cap(operation)
    neighbours = near.neighbours(operation, text)
    rivals = named or [n.fact for n in neighbours if n.near][:1]
    status: Result = "active" if theirs and not rivals else "pending"
    id = place(operation, text, kind, operation.scope(everywhere), source_name(proposal.source))
    operation.change(id, status=status, replaces=tuple(fact.id for fact in rivals))
    if cited:
        operation.cite(id, cited)
    operation.support(id, evidence)
    return Admission(status, operation.get(id), [n.fact for n in neighbours if n.akin])


def place(operation: Operation, text: str, kind: str, project: int, source: str | None) -> int:
    """Make a text the actor's own fact, reusing an inactive one that has just these words."""
    twins = [t for t in operation.twins(text) if t.status != "active" and not t.purged]
    id = next((t.id for t in twins if t.text == text), None)
    id = id or operation.create(text, kind, project, source)
    for twin in twins:
        if twin.status == "pending" and twin.id != id:
            operation.supersede(twin.id, id)
    actor = operation.actor
    operation.change(
        id,
        undone=False,
        kind=kind,
        project=project,
        provenance=actor.name,
        session=actor.session,
        source=source,
        trust="working" if actor.person else "speculative",
        superseded_by=None,
        pinned=False,
        request=None,
        stale=False,
    )
    return id


def revise(operation: Operation, old: Fact, text: str, project: int) -> Fact:
    """Supersede a fact with a person's new wording, which takes over its standing."""
    text = fact_text(text, old.kind)
    twins = [t for t in operation.twins(text) if t.status == "active" and t.id != old.id]
    if twin := next((t for t in twins if (t.project == GLOBAL) == (project == GLOBAL)), None):
        id = twin.id
        operation.change(id, pinned=twin.pinned or old.pinned)
    else:
        id = place(operation, text, old.kind, project, None)
        operation.change(id, status="active", replaces=(old.id,), pinned=old.pinned)
        if old.status == "active":
            operation.change(id, trust=old.trust, probation_until=old.probation_until)
        operation.cite(id, _carried_over(operation, old, text, project))
        operation.change(id, stale=old.stale)
        operation.support(id, operation.evidence(old))
    now = operation.get(old.id)
    if id != old.id and (now.status != "active" or now == old):
        operation.supersede(old.id, id)
    return operation.get(id)


def request_removal(operation: Operation, removal: Removal) -> Admission:
    fact = _active(operation, removal.fact)
    evidence = evidence_of(removal.evidence)
    if fact.request is not None:
        return Admission("repeat", fact)
    if fact.defended:
        return Admission("banned", fact)
    _check_cap(operation)
    actor, reason = operation.actor, clean(removal.reason)[:MAX_CHARACTERS]
    request = operation.db.execute(
        "INSERT INTO requests VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        (fact.id, actor.name, actor.session, source_name(removal.source), reason, operation.time),
    ).lastrowid
    operation.change(fact.id, request=request)
    operation.support(fact.id, evidence, request or 0)
    return Admission("pending", operation.get(fact.id))


def _repeat(
    operation: Operation, twins: list[Fact], proposal: Proposal, theirs: bool
) -> Admission | None:
    """What becomes of a text that memory already has. None lets it go on through the gate."""
    if active := [twin for twin in twins if twin.status == "active"]:
        fact = min(active, key=lambda twin: twin.project)
        if theirs and proposal.cites:
            _cite_more(operation, fact, proposal.cites)
        if theirs and proposal.everywhere and fact.project != GLOBAL:
            operation.change(fact.id, project=GLOBAL)
            return Admission("widened", operation.get(fact.id))
        return Admission("repeat", operation.get(fact.id))
    if theirs:
        return None
    known = [twin for twin in twins if not twin.undone]
    known.sort(key=lambda twin: (twin.status != "pending", not twin.banned))
    return Admission("banned" if known[0].banned else "repeat", known[0]) if known else None


def _cite_more(operation: Operation, fact: Fact, cites: tuple[str, ...]) -> None:
    before = {citation.place: citation for citation in operation.citations(fact)}
    added = citations.record(operation.context, fact.text, cites, named_too=False)
    if (after := before | {citation.place: citation for citation in added}) != before:
        operation.cite(fact.id, list(after.values()))


def _carried_over(operation: Operation, old: Fact, text: str, project: int) -> list[Citation]:
    """Cited content stays cited. Named paths follow the new words."""
    kept = [
        citation
        for citation in operation.citations(old)
        if citation.fingerprint or citation.path in text or citation.path not in old.text
    ]
    named = citations.record(operation.context, text, (), named_too=project != GLOBAL)
    return kept + [citation for citation in named if all(k.path != citation.path for k in kept)]


def _active(operation: Operation, id: int) -> Fact:
    fact = operation.get(id)
    if fact.status != "active":
        raise EdgarError(f"Fact {id} is {fact.state}, not active. Name an active fact.")
    return fact


def _check_cap(operation: Operation) -> None:
    actor = operation.actor
    if actor.person or operation.action in BATCHES:
        return
    if actor.session:
        made = operation.value("SELECT count(*) FROM operations WHERE session = ?", actor.session)
        if made >= PROPOSALS_PER_SESSION:
            raise EdgarError(
                f"This session has made {made} proposals, which is the limit. Do not retry; "
                "tell the person what else is worth remembering."
            )
        return
    origins = [operation.request(fact) or fact for fact in operation.by_ids(operation.waiting())]
    made = sum((origin.provenance, origin.session) == (actor.name, None) for origin in origins)
    if made >= WAITING_WITHOUT_SESSION:
        raise EdgarError(
            f"{made} proposals of {actor.name} already wait, which is the limit. "
            "Ask the person to run `edgar memory review`."
        )
