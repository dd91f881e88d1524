"""History that sessions share: under which of them a hit in it is shown."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from edgar.search.index import SESSION_SHIFT, SLOT_SHIFT, TITLE_SLOT, Index, document_range
from edgar.search.sessions import Session, Sessions

SLOT_BITS = SESSION_SHIFT - SLOT_SHIFT
SLOT_IN_SESSION = (1 << SLOT_BITS) - 1

_COLUMNS = (
    f"SELECT id >> {SLOT_SHIFT} & {SLOT_IN_SESSION}, position, turn, typed, text FROM documents"
)
_MOST_ANCESTORS = 50


class Document(NamedTuple):
    #: Within its session.
    slot: int
    position: int
    turn: int
    typed: bool
    text: str

    @property
    def is_title(self) -> bool:
        return self.slot == TITLE_SLOT


class Origins:
    def __init__(self, index: Index, sessions: Sessions, allowed: list[Session]) -> None:
        self._index = index
        self._sessions = sessions
        self._allowed = {session.number for session in allowed}
        #: By number, newest first: the allowed sessions, then those that they inherit from.
        self.searched = {session.number: session for session in allowed}
        #: For each of the latter: an allowed fork, and how many of the messages it has.
        self._heirs: dict[int, tuple[Session, int]] = {}
        for fork in allowed:
            if fork.borrowed:
                self._borrow_for(fork)

    def _borrow_for(self, fork: Session) -> None:
        messages = fork.borrowed
        for parent in self._ancestors(fork):
            if (
                parent.number in self._allowed
                or self._heirs.get(parent.number, (0, 0))[1] >= messages
            ):
                return
            self.searched[parent.number], self._heirs[parent.number] = parent, (fork, messages)
            if not (messages := min(messages, parent.borrowed)):
                return

    def _ancestors(self, session: Session) -> Iterator[Session]:
        seen = {session.id}
        while (parent := self._sessions.by_id.get(session.parent or "")) and parent.id not in seen:
            seen.add((session := parent).id)
            yield parent

    def document(self, slot: int) -> Document | None:
        bounds = slot << SLOT_SHIFT, (slot + 1 << SLOT_SHIFT) - 1
        rows = self._index.rows(f"{_COLUMNS} WHERE id BETWEEN ? AND ?", bounds)
        return Document(*rows[0]) if rows else None

    def home(self, number: int, document: Document) -> tuple[Session, Document] | None:
        """The earliest allowed session that has this document of session `number`, if one does."""
        session = self.searched[number]
        if number in self._heirs:
            fork, messages = self._heirs[number]
            return (
                (fork, document) if not document.is_title and document.position < messages else None
            )
        for parent in islice(self._ancestors(session), _MOST_ANCESTORS):
            if not _is_inherited(session, document):
                break
            if parent.number in self._allowed and (earlier := self._same_in(parent, document)):
                session, document = parent, earlier
        return session, document

    def identity(self, session: Session, document: Document) -> tuple[object, ...]:
        """Equal for one message in two forks, also where their parent is gone."""
        if _is_inherited(session, document):
            return self._sessions.family(session), document.is_title, document.text, document.turn
        return session.id, document.position

    def _same_in(self, parent: Session, document: Document) -> Document | None:
        # A plain copy has it in the same slot. A continuation may start at another message.
        found = self.document(parent.number << SLOT_BITS | document.slot)
        if found and found.text == document.text:
            return found
        query = f"{_COLUMNS} WHERE id BETWEEN ? AND ? AND text = ? AND typed = ? ORDER BY id DESC"
        values = *document_range(parent.number), document.text, document.typed
        rows = [] if document.is_title else self._index.rows(f"{query} LIMIT 1", values)
        return Document(*rows[0]) if rows else None


def _is_inherited(session: Session, document: Document) -> bool:
    return bool(session.parent) and (document.is_title or document.turn <= session.inherited_turns)
