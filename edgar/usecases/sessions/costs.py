"""What one session cost."""

from __future__ import annotations

from collections.abc import Iterable

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.search.token_counts import TokenCounts
from edgar.sessions.lineage import Lineage
from edgar.sessions.session import UNINDEXED, Session
from edgar.sessions.stats import Cost, Response, add_up
from edgar.transcript.source import session_key
from edgar.usecases.sessions.library import library_of, reads_index

__all__ = ["Cost", "FirstCopies", "session_cost"]


class FirstCopies:
    """Lets each response through once, however many sessions have a copy of it."""

    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        self._seen: set[tuple[str, str, str]] = set()

    def among(self, session: Session, responses: Iterable[Response]) -> list[Response]:
        first = []
        for response in responses:
            family = response.family
            root = family and self._lineage.root_of(session_key(session.agent, family))
            identity = session.agent, root, response.key
            if identity not in self._seen:
                self._seen.add(identity)
                first.append(response)
        return first


@reads_index
def session_cost(context: Context, session: Session) -> Cost:
    """Its subagents and helpers count. Responses that it inherited count where they were made."""
    library = library_of(context)
    counts = TokenCounts(library.index, library.catalog)
    if session.number == UNINDEXED:
        responses = counts.read_unindexed(session, library.read(session).source)
    else:
        responses = _own_responses(counts, library.sessions(), session)
    cost = Cost()
    for spent in add_up(responses):
        cost.add(spent)
    return cost


def _own_responses(counts: TokenCounts, lineage: Lineage, session: Session) -> list[Response]:
    if session.key not in lineage.by_key:
        return []
    # The index may have been made anew since, with other numbers.
    session, person = lineage.by_key[session.key], current_actor().person
    members = [s for s in lineage.with_subagents(session) if person or not s.private]
    ancestors = [s for s in lineage.ancestors(session) if s.agent == session.agent]
    counts.update([s for s in {*ancestors, *members} if not s.unreadable])
    copies = FirstCopies(lineage)
    for ancestor in ancestors:
        copies.among(ancestor, counts.responses(ancestor))
    return [r for member in members for r in copies.among(member, counts.responses(member))]
