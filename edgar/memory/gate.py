"""The gate: a text becomes active only if a person typed it and nothing active is near it."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from edgar.base.errors import EdgarError
from edgar.memory import citations, near
from edgar.memory.boundary import (
    Proposal,
    Removal,
    clean,
    evidence_of,
    fact_text,
    path_globs,
    source_name,
    topic_name,
)
from edgar.memory.model import MAX_CHARACTERS, Citation, Evidence, Fact
from edgar.memory.operation import BATCHES, Operation
from edgar.memory.order import first_position
from edgar.memory.schema import GLOBAL
from edgar.memory.store import Store

PROPOSALS_PER_SESSION = 25
#: Where an agent's session is not known, its proposals that still wait are counted instead.
WAITING_WITHOUT_SESSION = 50

Result = Literal["active", "pending", "widened", "repeat", "banned"]


class Admission(NamedTuple):
    result: Result
    fact: Fact
    #: The active facts most like it, best first.
    nearest: Sequence[Fact] = ()


class Examined(NamedTuple):
    """A proposal, cleaned, with all that is slow to find out about it."""

    proposal: Proposal
    kind: str
    evidence: list[Evidence]
    citations: list[Citation]
    neighbours: list[near.Neighbour]


def admit(operation: Operation, proposal: Proposal, *, hold: bool = False) -> Admission:
    """Put a text through the gate. With `hold`, it waits for review even if a person typed it."""
    by_person = operation.actor.person and not hold
    return admit_examined(operation, examine(operation, proposal, by_person), by_person)


def examine(
    store: Store,
    proposal: Proposal,
    by_person: bool = False,
    skip: Collection[int] = (),
    head_commit: Callable[[Path], str | None] | None = None,
) -> Examined:
    """The part of the gate that only reads. The facts in `skip` are not compared with it."""
    replaced = [_active(store, id) for id in dict.fromkeys(proposal.replaces)]
    kind = proposal.kind or (replaced[0].kind if replaced else "fact")
    proposal = proposal._replace(
        text=fact_text(proposal.text, kind),
        topic=topic_name(proposal.topic),
        paths=path_globs(proposal.paths) or (replaced[0].paths if replaced else ()),
        source=source_name(proposal.source),
    )
    evidence = evidence_of(proposal.evidence)
    twins = store.twins(proposal.text, proposal.paths)
    if any(_is_live(twin, by_person) and twin.id not in proposal.replaces for twin in twins):
        return Examined(proposal, kind, evidence, [], [])  # It will be a repeat.
    cited = citations.record(
        store.context,
        proposal.text,
        proposal.cites,
        named_too=not _is_global(proposal, replaced),
        head_commit=head_commit,
    )
    neighbours = near.neighbours(store, proposal.text, skip, proposal.paths)
    return Examined(proposal, kind, evidence, cited, neighbours)


def admit_examined(operation: Operation, examined: Examined, by_person: bool = False) -> Admission:
    """The part of the gate that writes. Review looks for rivals again, so these may be old."""
    replaced = [_active(operation, id) for id in dict.fromkeys(examined.proposal.replaces)]
    repeat = _as_repeat(operation, examined.proposal, by_person)
    if repeat:
        return repeat
    admission = _admit_new(operation, examined, replaced, by_person)
    operation.add_evidence(admission.fact.id, examined.evidence)
    return admission


def claim(
    operation: Operation,
    text: str,
    kind: str,
    project: int,
    source: str | None,
    paths: tuple[str, ...] = (),
) -> int:
    """Make a text the actor's own fact, reusing an inactive one that has just these words."""
    twins = [t for t in operation.twins(text, paths) if t.status != "active" and not t.purged]
    identical = [twin.id for twin in twins if twin.text == text]
    id = identical[0] if identical else operation.create(text, kind, project, source)
    for twin in twins:
        if twin.status == "pending" and twin.id != id:
            operation.supersede(twin.id, id)
    _reset(operation, id, kind, project, source)
    return id


def revise(operation: Operation, old: Fact, text: str, project: int) -> Fact:
    """Supersede a fact with a person's new wording."""
    id = successor_of(operation, old, text, project)
    if id != old.id:
        operation.supersede(old.id, id)
    return operation.get(id)


def successor_of(operation: Operation, old: Fact, text: str, project: int) -> int:
    """Return an active fact with this text, which takes over the old fact's pin and trust."""
    text = fact_text(text, old.kind)
    scope = "global" if project == GLOBAL else "project"
    twins = [
        t for t in operation.active_twins(text, old.paths) if t.id != old.id and t.scope == scope
    ]
    if not twins:
        return _create_successor(operation, old, text, project)
    operation.change(twins[0].id, pinned=twins[0].pinned or old.pinned)
    return twins[0].id


def request_removal(operation: Operation, removal: Removal) -> Admission:
    fact = _active(operation, removal.fact)
    evidence = evidence_of(removal.evidence)
    if fact.request is not None:
        return Admission("repeat", fact)
    if fact.defended:
        return Admission("banned", fact)
    _check_cap(operation)
    reason = clean(removal.reason)[:MAX_CHARACTERS]
    request = operation.create_request(fact.id, reason, source_name(removal.source))
    operation.add_evidence(fact.id, evidence, request)
    return Admission("pending", operation.get(fact.id))


def _as_repeat(operation: Operation, proposal: Proposal, by_person: bool) -> Admission | None:
    """What becomes of a text that memory already has. None lets it go on through the gate."""
    twins = operation.twins(proposal.text, proposal.paths)
    if len(set(proposal.replaces)) > 1:  # A merge may keep the words of one of its parts.
        twins = [twin for twin in twins if twin.id not in proposal.replaces]
    active = [twin for twin in twins if twin.status == "active"]
    if not active:
        return None if by_person else _repeat_of_inactive(twins)
    widest = min(active, key=lambda twin: twin.project)
    return _extend(operation, widest, proposal) if by_person else Admission("repeat", widest)


def _repeat_of_inactive(twins: list[Fact]) -> Admission | None:
    known = [twin for twin in twins if not twin.undone]
    if not known:
        return None
    fact = min(known, key=lambda twin: (twin.status != "pending", not twin.banned))
    return Admission("banned" if fact.banned else "repeat", fact)


def _extend(operation: Operation, fact: Fact, proposal: Proposal) -> Admission:
    """A person who repeats an active fact can add citations, set its place, or make it global."""
    _set_place(operation, fact.id, proposal)
    if proposal.cites:
        before = {citation.location: citation for citation in operation.citations(fact)}
        added = citations.record(operation.context, fact.text, proposal.cites, named_too=False)
        after = before | {citation.location: citation for citation in added}
        if after != before:
            operation.cite(fact.id, list(after.values()))
    if proposal.everywhere and fact.project != GLOBAL:
        operation.change(fact.id, project=GLOBAL)
        return Admission("widened", operation.get(fact.id))
    return Admission("repeat", operation.get(fact.id))


def _is_live(twin: Fact, by_person: bool) -> bool:
    return twin.status == "active" or (twin.status == "pending" and not by_person)


def _is_global(proposal: Proposal, replaced: list[Fact]) -> bool:
    return proposal.everywhere or {fact.project for fact in replaced} == {GLOBAL}


def _admit_new(
    operation: Operation, examined: Examined, replaced: list[Fact], by_person: bool
) -> Admission:
    proposal, neighbours, cited = examined.proposal, examined.neighbours, examined.citations
    _check_cap(operation)
    rivals = replaced or near.rivals_among(neighbours)[:1]
    status: Result = "active" if by_person and not rivals else "pending"
    project = operation.scope(_is_global(proposal, replaced))
    id = claim(operation, proposal.text, examined.kind, project, proposal.source, proposal.paths)
    operation.change(id, status=status, replaces=tuple(fact.id for fact in rivals))
    if replaced:
        inherit_place(operation, id, replaced[0])
    _set_place(operation, id, proposal)
    if cited:
        operation.cite(id, cited)
    return Admission(status, operation.get(id), [neighbour.fact for neighbour in neighbours])


def inherit_place(operation: Operation, id: int, old: Fact) -> None:
    """A fact stands where the one that it replaces stood."""
    operation.change(id, topic=old.topic, position=old.position, paths=old.paths)


def _set_place(operation: Operation, id: int, proposal: Proposal) -> None:
    named = {"topic": proposal.topic, "paths": proposal.paths, "anchor": proposal.anchor}
    given: dict[str, object] = {name: value for name, value in named.items() if value}
    if proposal.position is not None:
        given["position"] = proposal.position
    if given:
        operation.change(id, **given)


def _reset(operation: Operation, id: int, kind: str, project: int, source: str | None) -> None:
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
        topic="",
        position=first_position(id, kind, actor.name),
        paths=(),
        anchor="",
    )


def _create_successor(operation: Operation, old: Fact, text: str, project: int) -> int:
    id = claim(operation, text, old.kind, project, None, old.paths)
    operation.change(id, status="active", replaces=(old.id,), pinned=old.pinned)
    inherit_place(operation, id, old)
    if old.status == "active":
        operation.change(id, trust=old.trust, probation_until=old.probation_until)
    operation.cite(id, _citations_for_successor(operation, old, text, project))
    operation.change(id, stale=old.stale)
    operation.add_evidence(id, operation.evidence(old))
    return id


def _citations_for_successor(
    operation: Operation, old: Fact, text: str, project: int
) -> list[Citation]:
    """Cited lines stay cited. A path that the old text only named must be in the new text too."""
    carried = [
        citation
        for citation in operation.citations(old)
        if citation.fingerprint or citation.path in text or citation.path not in old.text
    ]
    paths = {citation.path for citation in carried}
    named = citations.record(operation.context, text, (), named_too=project != GLOBAL)
    return carried + [citation for citation in named if citation.path not in paths]


def _active(store: Store, id: int) -> Fact:
    fact = store.get(id)
    if fact.status != "active":
        raise EdgarError(f"Fact {id} is {fact.state}, not active.", "Name an active fact.")
    return fact


def _check_cap(operation: Operation) -> None:
    actor = operation.actor
    if actor.person or operation.action in BATCHES:
        return
    if actor.session:
        query = "SELECT count(*) FROM operations WHERE session = ? AND actor = ?"
        made = operation.value(query, actor.session, actor.name)
        if made >= PROPOSALS_PER_SESSION:
            raise EdgarError(
                f"This session has made {made} proposals, which is the limit.",
                "Do not retry; tell the person what else is worth remembering.",
            )
        return
    origins = [operation.origin(fact) for fact in operation.by_ids(operation.waiting())]
    made = sum(origin.provenance == actor.name and not origin.session for origin in origins)
    if made >= WAITING_WITHOUT_SESSION:
        raise EdgarError(
            f"{made} proposals of {actor.name} already wait, which is the limit.",
            "Ask the person to run `edgar memory review`.",
        )
