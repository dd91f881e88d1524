"""Adding up activity and tokens, so that nothing is counted twice."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.search.documents import documents_of
from edgar.search.filters import Filter
from edgar.search.token_counts import usage_of
from edgar.sessions.session import Session
from edgar.sessions.stats import GROUPS, Stats
from edgar.transcript.source import session_key
from edgar.usecases.sessions.library import Library, library_of, reads_index


@reads_index
def gather_stats(context: Context, filters: Sequence[Filter] = (), since: float = 0.0) -> Stats:
    """Rewound turns count, and so do the client's own helpers, since their tokens were spent."""
    library, person = library_of(context), current_actor().person
    counted = [s for s in library.sessions() if s.listed or s.helper]
    counted = [s for s in counted if s.updated >= since and (person or not s.private)]
    # Parents come first, so that a copied response counts where it was made.
    rows = library.sessions().forest(reversed(library.narrow(counted, filters)))
    sessions = [row.session for row in rows]
    stats = Stats(sum(1 for session in sessions if session.listed and not session.caller))
    _add_tokens(stats, library, [session for session in sessions if not session.unreadable], since)
    stats.prompts_by_day.update(_day(t) for t in _prompt_times(library, sessions) if t >= since)
    return stats


def _add_tokens(stats: Stats, library: Library, sessions: list[Session], since: float) -> None:
    lineage, seen = library.sessions(), set()
    with closing(usage_of(library.index, library.catalog, sessions)) as usages:
        for session, responses in usages:
            sums: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
            for key, time, model, sent, cached, output, family in responses:
                root = family and lineage.root_of(session_key(session.agent, family))
                time = time or session.updated
                if (session.agent, root, key) in seen or time < since or not sent + cached + output:
                    continue
                seen.add((session.agent, root, key))
                totals = sums[_day(time), model or "unknown"]
                totals[:] = totals[0] + sent, totals[1] + cached, totals[2] + output
            for (day, model), (sent, cached, output) in sums.items():
                names = day, session.project or "unknown", session.agent, model
                for group, name in zip(GROUPS, names, strict=True):
                    stats.tokens[group][name].update(
                        Counter(input=sent, cached=cached, output=output)
                    )


def _prompt_times(library: Library, sessions: list[Session]) -> Iterator[float]:
    lineage, counted = library.sessions(), {session.key for session in sessions}
    seen = set()  # Forks of a parent that is gone each have its prompts.
    for session in sessions:
        for document in documents_of(library.index, session.number, with_text=False):
            if not document.is_prompt:
                continue
            if session.parent and document.turn <= session.inherited_turns:
                same = lineage.root_of(session.key), document.turn, document.chain
                if session.parent in counted or same in seen:
                    continue
                seen.add(same)
            yield document.time or session.updated


def _day(time: float) -> str:
    return date.fromtimestamp(time).isoformat()
