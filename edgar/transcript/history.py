"""The view of a session: its live branch from the very start, as references into its files."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from edgar.base.errors import EdgarError
from edgar.transcript.branch import live_branch
from edgar.transcript.file import TranscriptFile
from edgar.transcript.flags import CALL, FINISH, PROMPT, REPLY, RESET, RESULT, SILENT, TYPED, UNDO
from edgar.transcript.model import Block, Message
from edgar.transcript.scan import Address, KeepsCount, KeepsFromEntry

# How many messages may lie between a call and its result.
_RESULT_WINDOW = 2000


class Ref(NamedTuple):
    """A message that has not been loaded."""

    file: TranscriptFile
    entry: int
    flags: int
    turn: int
    #: How many `TurnFinished` events came before it, which is what edgar-harness's forks count.
    finishes: int
    #: See `Message.keeps`.
    keeps: int | None

    def load(self) -> Message:
        message = self.file.message(self.entry)
        message.turn = self.turn
        message.keeps = self.keeps
        return message

    @property
    def address(self) -> Address:
        entry = self.file.scan.entries[self.entry]
        return Address(self.file.source.name, entry.offset, entry.part)

    @property
    def end(self) -> int:
        """The offset past the last byte that the message needs."""
        scan = self.file.scan
        entry = scan.entries[self.entry]
        end = entry.offset + entry.length
        for offset, length in scan.companions.get(self.entry, ()):
            end = max(end, offset + length)
        return end


class History:
    """A sequence of messages, each read from its file when it is asked for."""

    def __init__(
        self,
        file: TranscriptFile,
        refs: list[Ref] | None = None,
        finishes: int = 0,
        problems: Sequence[EdgarError] = (),
    ) -> None:
        """Start from the inherited `refs`. `extend` adds the file's own messages."""
        self.file = file
        self.refs = refs or []
        self.finishes = finishes
        #: What is wrong with the chain of forks.
        self.problems = list(problems)
        #: How many of the messages come from other files.
        self.inherited = len(self.refs)
        #: Messages that were taken back, by the position of the live message that follows them.
        self.rewound: dict[int, list[Ref]] = {}
        self._tool_blocks: dict[int, set[tuple[str, str]]] = {}

    def __len__(self) -> int:
        return len(self.refs)

    def __getitem__(self, position: int) -> Message:
        return self.refs[position].load()

    def __iter__(self) -> Iterator[Message]:
        return (ref.load() for ref in self.refs)

    @property
    def turns(self) -> int:
        return self.refs[-1].turn if self.refs else 0

    @property
    def inherited_turns(self) -> int:
        return self.refs[self.inherited - 1].turn if self.inherited else 0

    @property
    def finished_turns(self) -> int:
        """The last turn counts only if it ends in a reply."""
        for ref in reversed(self.refs):
            if ref.flags & (PROMPT | TYPED | CALL | RESULT):
                break
            if ref.flags & REPLY:
                return self.turns
        return max(0, self.turns - 1)

    def end_of_turn(self, turn: int) -> int:
        """How many messages there are up to and including that turn."""
        return bisect_right(self.refs, turn, key=lambda ref: ref.turn)

    def through(self, turn: int) -> History:
        """The same history, ending with that turn."""
        cut = History(self.file, self.refs[: self.end_of_turn(turn)], problems=self.problems)
        cut.inherited = min(self.inherited, len(cut))
        return cut

    def partner(self, position: int, block: Block) -> int | None:
        """Where a call's result is, or a result's call. None for an interrupted call."""
        if block.kind == "tool_call":
            kind, flag = "tool_result", RESULT
            others = range(position, min(len(self), position + _RESULT_WINDOW))
        else:
            kind, flag = "tool_call", CALL
            others = range(position, max(-1, position - _RESULT_WINDOW), -1)
        for other in others:
            if abs(self.refs[other].turn - self.refs[position].turn) > 1:
                break
            if self.refs[other].flags & flag and (kind, block.call_id) in self._tools_at(other):
                return other
        return None

    def _tools_at(self, position: int) -> set[tuple[str, str]]:
        if position not in self._tool_blocks:
            self._tool_blocks[position] = {(b.kind, b.call_id) for b in self[position].blocks}
        return self._tool_blocks[position]

    def unanswered_calls(self, position: int, message: Message) -> frozenset[str]:
        calls = [block for block in message.blocks if block.kind == "tool_call"]
        return frozenset(c.call_id for c in calls if self.partner(position, c) is None)

    def extend(self, most_finishes: int | None = None) -> History:
        """Add the file's own live messages, stopping at that many `TurnFinished` events."""
        file, refs, scan = self.file, self.refs, self.file.scan
        entries, compactions = scan.entries, scan.compactions
        live: Sequence[int] = range(len(entries))
        if file.reader.branching != "none":
            live = live_branch(entries, scan.leaf, file.reader.branching == "prompts")
        turn, finishes = self.turns, self.finishes
        new_ref = tuple.__new__  # It takes half the time of calling `Ref`.
        for number in live:
            if most_finishes is not None and finishes >= most_finishes:
                break
            flags = entries[number].flags
            if not flags & SILENT:
                if flags & PROMPT:
                    turn += 1
                keeps = self._keeps(number) if number in compactions else None
                refs.append(new_ref(Ref, (file, number, flags, turn, finishes, keeps)))
            elif flags & FINISH:
                finishes += 1
            elif flags & (UNDO | RESET):
                self._take_back(entries[number].part if flags & UNDO else turn + 1)
                turn = self.turns
        self.finishes = finishes
        if len(live) < len(entries):
            self._note_side_branches(live)
        return self

    def _keeps(self, number: int) -> int:
        compaction, refs = self.file.scan.compactions[number], self.refs
        if isinstance(compaction, KeepsCount):
            return compaction.count
        if isinstance(compaction, KeepsFromEntry):
            return len(refs) - bisect_left(refs, compaction.entry, key=lambda ref: ref.entry)
        sent = sent_to_model(refs)
        position = compaction.position
        if sent and sent[0].keeps is not None:
            position -= 1  # edgar-harness still sends the very first message before a summary.
        kept = sent[max(1, position) :]
        return len(refs) - refs.index(kept[0]) if kept else 0

    def _take_back(self, turns: int) -> None:
        if turns <= 0:
            return
        position = self.end_of_turn(self.turns - turns)
        dropped = self.refs[position:]
        del self.refs[position:]
        self.inherited = min(self.inherited, position)
        while self.rewound and next(reversed(self.rewound)) > position:
            dropped += self.rewound.popitem()[1]
        if dropped:
            self.rewound.setdefault(position, []).extend(dropped)

    def _note_side_branches(self, live: Sequence[int]) -> None:
        entries = self.file.scan.entries
        positions = {-1: 0}
        position = 0
        for number in live:
            if not entries[number].flags & SILENT:
                position += 1
            positions[number] = position
        for number, entry in enumerate(entries):
            if number not in positions:
                position = positions[number] = positions.get(entry.parent, 0)
                if not entry.flags & SILENT:
                    turn = self.refs[position - 1].turn if position else 0
                    ref = Ref(self.file, number, entry.flags, turn, 0, None)
                    self.rewound.setdefault(position, []).append(ref)


def sent_to_model(refs: Sequence[Ref]) -> list[Ref]:
    """What the agent would go on from: the last summary, what it kept, and what followed."""
    for position in range(len(refs) - 1, -1, -1):
        keeps = refs[position].keeps
        if keeps is not None:
            kept = [ref for ref in refs[max(0, position - keeps) : position] if ref.keeps is None]
            return [refs[position], *kept, *refs[position + 1 :]]
    return list(refs)
