"""Finding what was said, and what tools did."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from typing import Any, NamedTuple

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.retrievers import chosen_retriever, retrieve
from edgar.search.engine import Documents, Search
from edgar.search.filters import Filter, narrow
from edgar.search.hits import Highlighter, Hit
from edgar.search.query import Query
from edgar.search.sessions import Session
from edgar.search.tokens import fold
from edgar.usecases.sessions.library import library_of, reads_index

_RETRIEVED = 200


class Results(NamedTuple):
    hits: list[Hit]
    highlighter: Highlighter


@reads_index
def search_sessions(
    context: Context,
    text: str,
    filters: Sequence[Filter] = (),
    *,
    limit: int = 20,
    typing: bool = False,
) -> Results:
    """Best first. While `typing`, the last word is a prefix and no retriever is waited for."""
    library, query = library_of(context), Query(text, typing=typing)
    allowed = _allowed(context, query, filters)
    if not query.terms:
        shown = allowed[:limit] if query.filters else []
        return Results(
            [Hit(s, min(1, s.turns), 0, s.title, 0.0, "title") for s in shown], Highlighter()
        )

    def ask(documents: Documents) -> dict[str, float]:
        return retrieve(context, query.text, documents, max(limit, _RETRIEVED))

    retriever = ask if chosen_retriever(context) and not typing else None
    search = Search(
        library.index, library.sessions(), allowed, query, limit, typing=typing, retrieve=retriever
    )
    return Results(search.hits, search.highlighter)


def scan_tools(
    context: Context,
    text: str,
    filters: Sequence[Filter] = (),
    cancelled: Callable[[], bool] = lambda: False,
) -> Generator[Hit, None, None]:
    """Yield, newest sessions first, the calls, outputs and attachments that hold every term.

    Call it after a use case that has brought the index up to date.
    """
    from edgar.search.tool_scan import Scanner, confirm, raw_forms

    library, query = library_of(context), Query(text)
    terms = [term.text.strip("*") or term.text for term in query.terms]
    if not terms:
        return
    wanted, unwanted = [fold(term) for term in terms], [fold(term.text) for term in query.excluded]
    forms = max(map(raw_forms, terms), key=lambda forms: min(map(len, forms)))
    allowed = [s for s in _allowed(context, query, filters) if s.id in library.catalog.sessions]
    sessions, side_files = library.sessions(), _side_files(context, allowed)
    # Parents come before their forks, so that copied history is found where it happened.
    allowed = [session for session, _ in sessions.forest(allowed)]
    jobs = [(library.catalog.sessions[s.id], side_files.get(s.id, [])) for s in allowed]
    searched = {(session.agent, session.key) for session in allowed}
    seen = set()
    with closing(Scanner(forms).scan_all(jobs)) as results:
        for session, offsets in zip(allowed, results, strict=True):
            if cancelled():
                return
            # What a session inherits is scanned with the file that holds it, if that is searched.
            inherits = session.base_key and (session.base_agent, session.base_key) not in searched
            if offsets == [] and not inherits:
                continue
            with suppress(OSError, EdgarError):
                history = library.history(session)
                start = 0 if inherits else history.inherited
                for found in confirm(history, start, offsets, wanted, unwanted, cancelled):
                    if (same := (sessions.family(session), found.turn, found.mark)) not in seen:
                        seen.add(same)
                        yield Hit(
                            session, found.turn, found.position, found.snippet, 0.0, found.kind
                        )


def literal_highlighter(text: str) -> Highlighter:
    """For the hits of `scan_tools`."""
    import re

    return Highlighter(re.escape(fold(term.text.strip("*"))) for term in Query(text).terms)


@reads_index
def sessions_holding(context: Context, text: str) -> list[str]:
    """The ids of the sessions in which this text was typed or replied, or given to a tool."""
    library = library_of(context)
    phrase = '"' + " ".join(text.replace('"', " ").split()[:30]).rstrip(".") + '"'
    hits = [*search_sessions(context, phrase, limit=10**6).hits, *scan_tools(context, phrase)]
    first_turns: dict[str, int] = {}
    for hit in hits:
        first_turns[hit.session.id] = min(hit.turn, first_turns.get(hit.session.id, hit.turn))
    # Search shows shared history once, but a fork holds what it inherits.
    for fork in library.sessions().below(list(first_turns)):
        turn = first_turns.get(fork.parent or "")
        if fork.listed and turn is not None and turn <= (fork.parent_turn or 0):
            first_turns[fork.id] = min(turn, first_turns.get(fork.id, turn))
    return sorted(first_turns)


def hit_json(hit: Hit) -> dict[str, Any]:
    session = hit.session
    return {
        "session": session.id,
        "agent": session.agent,
        "turn": hit.turn,
        "message": hit.message,
        "snippet": hit.snippet,
        "score": hit.score,
        "kind": hit.kind,
        "title": session.title,
        "project": session.project,
    }


def _allowed(context: Context, query: Query, filters: Sequence[Filter]) -> list[Session]:
    """A query's own filters can only narrow the caller's."""
    library = library_of(context)
    sessions = narrow(library.visible(), filters, library.index, context.cwd)
    return narrow(sessions, query.filters, library.index, context.cwd, lenient=True)


def _side_files(context: Context, sessions: list[Session]) -> dict[str, list[str]]:
    library = library_of(context)
    recorded = dict(library.index.rows("SELECT id, spills FROM sessions WHERE spills != ''"))
    side_files = {}
    for session in sessions:
        if session.id in recorded:
            file = library.catalog.open(library.catalog.sessions[session.id])
            paths = map(file.spill_file, recorded[session.id].split("\n"))
            side_files[session.id] = [str(path) for path in paths if path]
    return side_files
