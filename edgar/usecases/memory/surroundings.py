"""What stood around a pending fact: the lines of its file, or its turn in a session."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from edgar.base import log
from edgar.base.context import Context
from edgar.base.errors import EdgarError, as_edgar_error
from edgar.base.text import one_line
from edgar.memory.review import ReviewItem
from edgar.memory.source_lines import SourceLine, source_lines
from edgar.memory.view import outgoing
from edgar.transcript.source import session_key

if TYPE_CHECKING:
    from edgar.transcript.history import Ref

_CHARACTERS_AROUND = 110


class Turn(NamedTuple):
    #: The session, as `open_session` takes it.
    session: str
    number: int
    #: Each of these is redacted and cut short.
    request: str
    reply: str


class Surroundings(NamedTuple):
    lines: list[SourceLine]
    turn: Turn | None = None
    #: Why they cannot be shown, if they cannot.
    problem: str = ""


def surroundings_of(context: Context, item: ReviewItem) -> Surroundings:
    try:
        lines = [] if item.request else source_lines(context.project.checkout, item.fact)
        return Surroundings(lines, _turn_of(context, item))
    except EdgarError as error:
        return Surroundings([], problem=error.cause)
    except OSError as error:
        log.fault(f"Reading the source of fact {item.fact.id}", error)
        return Surroundings([], problem=as_edgar_error(error).cause)


def _turn_of(context: Context, item: ReviewItem) -> Turn | None:
    """The turn of the first quote, or else the one during which an agent made the proposal."""
    from edgar.transcript.flags import PROMPT, REPLY, TYPED
    from edgar.usecases.sessions.browsing import open_session

    quoted = item.evidence[0] if item.evidence else None
    agent, id = (quoted.agent, quoted.session) if quoted else (None, item.origin.session)
    if not id:
        return None
    name = session_key(agent, id) if agent else id
    refs = open_session(context, name).history.refs
    if quoted:
        number = quoted.turn
    else:
        requests = [ref for ref in refs if ref.flags & PROMPT]
        begun = bisect_right(requests, item.origin.created, key=lambda ref: ref.load().time)
        if not begun:
            return None
        number = requests[begun - 1].turn
    turn = [ref for ref in refs if ref.turn == number]
    typed = _said((ref for ref in turn if ref.flags & (PROMPT | TYPED)), "typed")
    reply = _said([ref for ref in turn if ref.flags & REPLY][-1:], "reply")
    request = _around(typed, one_line(quoted.quote) if quoted else "")
    return Turn(name, number, request, one_line(reply, _CHARACTERS_AROUND))


def _said(refs: Iterable[Ref], kind: str) -> str:
    texts = [block.text for ref in refs for block in ref.load().blocks if block.kind == kind]
    return one_line(outgoing("\n".join(texts)))


def _around(text: str, quote: str) -> str:
    start = max(0, text.find(quote) - _CHARACTERS_AROUND)
    shown = one_line(text[start:], min(len(quote), 200) + 2 * _CHARACTERS_AROUND)
    return f"…{shown}" if start else shown
