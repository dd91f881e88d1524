"""What sets a session apart, in words, so that no colour has to say it."""

from __future__ import annotations

from collections.abc import Mapping

from edgar.base.text import one_line
from edgar.render.rows import clipped
from edgar.sessions.session import Session
from edgar.transcript.source import SessionKey

_STATE_LABELS = {"interrupted": "interrupted", "limit": "hit a limit", "waiting": "waiting"}


def state_label(session: Session) -> str:
    """Empty for a session that finished."""
    return _STATE_LABELS.get(session.state, "")


def change_size(session: Session) -> str:
    """Lines added and removed, in at most 11 cells. Empty if it edited nothing."""
    if not (session.added or session.removed):
        return ""
    return f"+{_short(session.added)} -{_short(session.removed)}"


def _short(lines: int) -> str:
    if lines < 1000:
        return str(lines)
    return f"{lines / 1000:.1f}k" if lines < 9950 else f"{min(999, round(lines / 1000))}k"


def short_branch(session: Session, cells: int) -> str:
    """Branches tend to start alike, as in `feature/`, so that part is the first to go."""
    branch = one_line(session.branch)
    return clipped(branch if len(branch) <= cells else branch.rpartition("/")[2], cells)


def at_a_glance(session: Session) -> str:
    parts = (session.agent, short_branch(session, 20), change_size(session), state_label(session))
    return " · ".join(filter(None, parts))


def labels(session: Session, days_left: Mapping[SessionKey, int]) -> list[str]:
    at_turn = f" @{session.parent_turn}" if session.parent_turn else ""
    applies = {
        state_label(session): state_label(session),
        "subagent": session.caller,
        f"fork{at_turn}": session.parent,
        "pinned": session.pinned,
        "archived": session.archived,
        "private": session.private,
        "adopted": session.adopted,
        "scripted": session.is_a_programs,
        "damaged": session.damaged,
        "incomplete": session.encoded_problems and not session.damaged,
        f"{days_left.get(session.key)}d left": session.key in days_left,
    }
    return [*(label for label, holds in applies.items() if holds), *(f"#{t}" for t in session.tags)]
