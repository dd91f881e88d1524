"""What the cursor stops on, and what a page of the transcript pane is made of."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from edgar.render.cards import Span
from edgar.transcript.history import History, Ref
from edgar.transcript.model import Block
from edgar.tui.reading.pieces import chunks


@dataclass(frozen=True, eq=False)
class Item:
    #: A block's kind, or `turn`, `note`, `row`, `entry`, `run`, `file`, `code` or `output`.
    kind: str
    text: str = ""
    language: str = ""
    #: A one-line item's words. If they do not fit, the head is cut and the tail stays.
    head: Sequence[Span] = ()
    tail: Sequence[Span] = ()
    #: Of a `row` or an `entry`: more lines, each cut to fit.
    below: Sequence[Sequence[Span]] = ()
    #: Returns what is folded under it.
    inner: Callable[[], list[Item]] | None = None
    #: What is copied, and what a search looks in.
    source: str = ""
    #: How a message names it, as in "Copied the block".
    noun: str = "the block"
    #: Of a prompt or a call.
    block: Block | None = None
    #: Of a call.
    failed: bool = False
    #: Its message.
    ref: Ref | None = None
    #: It goes on from the item before, without a gap or a marker.
    continues: bool = False
    turn: int = 0
    #: Enter opens the transcript at this turn, or the changes at this file.
    opens_turn: int = 0
    opens_file: str = ""
    #: How many folded items it lies in.
    depth: int = 0
    #: Its position, then its number at each depth. Folding does not change it.
    key: tuple[int, ...] = ()


class Page(ABC):
    """Positions, each with any number of items, which are made when they are reached."""

    history: History
    #: Whether all that can be unfolded starts so.
    starts_unfolded = False

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def at(self, position: int) -> list[Item]: ...

    @abstractmethod
    def start_of_turn(self, turn: int) -> int: ...

    def home_of(self, message: int) -> int:
        """The position under which a message is shown."""
        refs = self.history.refs
        return self.start_of_turn(refs[message].turn if message < len(refs) else self.history.turns)

    def first_position(self) -> int:
        """Where the cursor starts, if that is in view."""
        return 0


def note(text: str, style: str = "accent") -> Item:
    return Item("note", head=[(text, style)], source=text)


def body(kind: str, text: str, language: str, noun: str) -> list[Item]:
    """Long text comes in pieces, so that only those in view are laid out."""
    return [
        Item(kind, piece, language, source=text, noun=noun, continues=number > 0)
        for number, piece in enumerate(chunks(text))
    ]
