"""How people name a session: `ID`, `AGENT:ID`, or the start of either."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from os.path import commonprefix

from edgar.sessions.session import Session
from edgar.transcript.source import SessionKey

#: The name of the newest session.
LAST = "last"
_SHORTEST_ID = 8


def sessions_named(name: str, sessions: Iterable[Session], *, whole: bool) -> list[Session]:
    if whole:
        return [session for session in sessions if name in (session.id, session.key)]
    start = name.lower()
    agent, has_agent, id_start = start.partition(":")
    return [
        session
        for session in sessions
        if (start and session.id.lower().startswith(start))
        or (
            has_agent
            and id_start
            and session.agent == agent
            and session.id.lower().startswith(id_start)
        )
    ]


def short_names(sessions: Iterable[Session]) -> dict[SessionKey, str]:
    """For each session, the shortest name that is its alone, of 8 characters or more."""
    listed = list(sessions)
    holders = Counter(session.id for session in listed)
    lengths = dict.fromkeys(holders, _SHORTEST_ID)
    for pair in pairwise(sorted(holders, key=str.lower)):
        if pair[0][:_SHORTEST_ID].lower() == pair[1][:_SHORTEST_ID].lower():
            shared = len(commonprefix([text.lower() for text in pair]))  # noqa: RUF071  Not paths.
            lengths.update({text: max(lengths[text], shared + 1) for text in pair})
    names = {}
    for session in listed:
        length = lengths[session.id]
        short = (
            session.id[: length + 1] if session.id[:length].endswith("-") else session.id[:length]
        )
        names[session.key] = short if holders[session.id] == 1 else f"{session.agent}:{short}"
    return names
