"""What sets a session apart, in words, so that no colour has to say it."""

from __future__ import annotations

from collections.abc import Mapping

from edgar.sessions.session import Session
from edgar.transcript.source import SessionKey


def labels(session: Session, days_left: Mapping[SessionKey, int]) -> list[str]:
    at_turn = f" @{session.parent_turn}" if session.parent_turn else ""
    applies = {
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
