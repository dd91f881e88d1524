"""The index's documents: a session's title, what was said in it, its commits and its files.

A document's id packs four numbers, so that ranking needs no more than the ids that FTS5 returns:
its session's number, its slot within that session, its role, and the class of its length.
"""

from typing import NamedTuple

from edgar.search.index import Index
from edgar.transcript import flags as flag

SESSION_SHIFT = 30
SLOT_SHIFT = 7
ROLE_SHIFT = 4
SLOT_BITS = SESSION_SHIFT - SLOT_SHIFT
SLOT_IN_SESSION = (1 << SLOT_BITS) - 1
TITLE_SLOT = 0
FIRST_SLOT = 2  # Not 1, because a title is no message's neighbour.
#: Commits and files come after all messages.
FIRST_WORK_SLOT = 1 << SLOT_BITS - 1
#: The bits of an id that hold its role and its length class.
SHAPE = (1 << SLOT_SHIFT) - 1
#: The roles. `OPENING` is the first request, and `REMARK` anything said that is no request.
REMARK, REQUEST, OPENING, TITLE, COMMIT, FILE = range(6)


class Document(NamedTuple):
    id: int
    #: Of its message in the session.
    position: int
    turn: int
    #: A number for where the message lies in its file. It changes when the message does.
    location: int
    flags: int
    time: float
    #: A checksum of all that was said up to here, by which copies of a session are recognised.
    chain: int
    text: str

    @property
    def slot(self) -> int:
        return self.id >> SLOT_SHIFT & SLOT_IN_SESSION

    @property
    def is_title(self) -> bool:
        return self.slot == TITLE_SLOT

    @property
    def kind(self) -> str:
        role = (self.id & SHAPE) >> ROLE_SHIFT
        if role in _ROLE_KINDS:
            return _ROLE_KINDS[role]
        return next((kind for bit, kind in _KINDS.items() if self.flags & bit), "context")

    @property
    def is_task(self) -> bool:
        """A subagent's task. It gives a title, but is no hit: its caller has the same text."""
        return self.flags & _TASK == _TASK

    @property
    def is_prompt(self) -> bool:
        """A person typed it, or gave it as a command or a plan."""
        return bool(self.flags & (flag.TYPED | flag.PROMPT)) and not self.is_task

    def may_be_found(self, by_a_person: bool) -> bool:
        return not self.is_task and (by_a_person or not self.flags & flag.PERSON_ONLY)


_ROLE_KINDS = {TITLE: "title", COMMIT: "commit", FILE: "file"}
_KINDS = {
    flag.TYPED: "typed",
    flag.REPLY: "reply",
    flag.COMMAND: "command",
    flag.RESULT: "tool_result",
}
_TASK = flag.PROMPT | flag.DEMOTED


def document_id(slot: int, text: str, role: int) -> int:
    """The id within a session. Each length class is √2 times as long as the one before."""
    size = len(text)
    length_class = (size * size >> 9).bit_length() if size < 4096 else 15
    return slot << SLOT_SHIFT | role << ROLE_SHIFT | length_class


def id_range(number: int, first_slot: int = TITLE_SLOT) -> tuple[int, int]:
    """The lowest and the highest id of a session's documents, from that slot on."""
    start = number << SESSION_SHIFT
    return start + (first_slot << SLOT_SHIFT), start + (1 << SESSION_SHIFT) - 1


def message_range(number: int, first_slot: int = FIRST_SLOT) -> tuple[int, int]:
    """Like `id_range`, without the commits and files."""
    return id_range(number, first_slot)[0], id_range(number, FIRST_WORK_SLOT)[0] - 1


def documents_of(index: Index, number: int, *, with_text: bool = True) -> list[Document]:
    """A session's messages, in order."""
    text = "text" if with_text else "''"
    query = f"SELECT id, position, turn, location, flags, time, chain, {text} FROM documents"
    rows = index.rows(f"{query} WHERE id BETWEEN ? AND ?", message_range(number))
    return list(map(Document._make, rows))


def requests_of(index: Index, number: int) -> list[Document]:
    """Those of a session's messages that open a turn."""
    query = f"SELECT * FROM documents WHERE id BETWEEN ? AND ? AND flags & {flag.PROMPT}"
    return list(map(Document._make, index.rows(query, id_range(number, FIRST_SLOT))))


def document_in_slot(index: Index, slot: int) -> Document | None:
    """Here `slot` has the session's number too: it is an id without its role and length class."""
    bounds = slot << SLOT_SHIFT, (slot + 1 << SLOT_SHIFT) - 1
    rows = index.rows("SELECT * FROM documents WHERE id BETWEEN ? AND ?", bounds)
    return Document(*rows[0]) if rows else None


def last_with_text(index: Index, number: int, text: str) -> Document | None:
    query = "SELECT * FROM documents WHERE id BETWEEN ? AND ? AND text = ? ORDER BY id DESC LIMIT 1"
    rows = index.rows(query, (*id_range(number, FIRST_SLOT), text))
    return Document(*rows[0]) if rows else None
