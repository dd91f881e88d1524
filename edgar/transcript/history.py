"""The view of a session: its live branch from the very start, as references into its files."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from edgar.transcript.branch import live_branch
from edgar.transcript.file import TranscriptFile
from edgar.transcript.model import Block, Message
from edgar.transcript.scan import (
    CALL,
    FINISH,
    FLAGS,
    LENGTH,
    OFFSET,
    PARENT,
    PART,
    PROMPT,
    REPLY,
    RESET,
    RESULT,
    SILENT,
    TYPED,
    UNDO,
)

# How far a result may lie from its call.
_RESULT_WINDOW = 2000


class Ref(NamedTuple):
    file: TranscriptFile
    entry: int
    flags: int
    turn: int
    #: How many `TurnFinished` events came before it: what a fork line's `at_turn` counts.
    finishes: int
    #: See `Message.keeps`.
    keeps: int | None

    def load(self) -> Message:
        message = self.file.message(self.entry)
        message.turn, message.keeps = self.turn, self.keeps
        return message

    @property
    def place(self) -> tuple[str, int, int]:
        """Equal for one message, through whichever session it is seen."""
        entry = self.file.scan.entries[self.entry]
        return self.file.source.key, entry[OFFSET], entry[PART]

    @property
    def end(self) -> int:
        """The offset past the last byte that the message needs."""
        entry = self.file.scan.entries[self.entry]
        companion = self.file.scan.companions.get(str(self.entry), ())
        return max(entry[OFFSET] + entry[LENGTH], sum(companion))


class History:
    """A sequence of messages, each read from its file when it is asked for."""

    def __init__(
        self,
        file: TranscriptFile,
        refs: list[Ref] | None = None,
        finishes: int = 0,
        problems: tuple[str, ...] = (),
    ) -> None:
        """Start from the inherited `refs`. `extend` adds the file's own messages."""
        self.file = file
        self.refs = refs or []
        self.finishes = finishes
        #: What is wrong with the chain, one line each.
        self.problems = problems
        #: How many of the messages come from other files.
        self.inherited = len(self.refs)
        #: Messages that were taken back, by the position of the live message that follows them.
        self.rewound: dict[int, list[Ref]] = {}
        self._known_ids: dict[int, set[tuple[bool, str]]] = {}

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
        is_call = block.kind == "tool_call"
        step, flag = (1, RESULT) if is_call else (-1, CALL)
        turn, wanted = self.refs[position].turn, (not is_call, block.call_id)
        for place in range(
            position, min(len(self), max(-1, position + step * _RESULT_WINDOW)), step
        ):
            if abs(self.refs[place].turn - turn) > 1:
                break
            if self.refs[place].flags & flag and wanted in self._call_ids(place):
                return place
        return None

    def _call_ids(self, position: int) -> set[tuple[bool, str]]:
        if position not in self._known_ids:
            traffic = (b for b in self[position].blocks if b.kind in ("tool_call", "tool_result"))
            self._known_ids[position] = {(b.kind == "tool_call", b.call_id) for b in traffic}
        return self._known_ids[position]

    def unanswered_calls(self, position: int, message: Message) -> frozenset[str]:
        calls = [block for block in message.blocks if block.kind == "tool_call"]
        return frozenset(c.call_id for c in calls if self.partner(position, c) is None)

    def sent_to_model(self) -> list[Ref]:
        """What the agent would go on from: the last summary, what it kept, and what followed."""
        for position in range(len(self.refs) - 1, -1, -1):
            if (keeps := self.refs[position].keeps) is not None:
                kept = self.refs[max(0, position - keeps) : position]
                after = self.refs[position + 1 :]
                return [self.refs[position], *(ref for ref in kept if ref.keeps is None), *after]
        return list(self.refs)

    def extend(self, most_finishes: int | None = None) -> History:
        """Add the file's own live messages, stopping at that many `TurnFinished` events."""
        file, refs = self.file, self.refs
        entries, compactions = file.scan.entries, file.scan.compactions
        live: range | list[int] = range(len(entries))
        if file.reader.tree:
            live = live_branch(entries, file.scan.leaf, file.reader.only_prompts_branch)
        turn, finishes, make = self.turns, self.finishes, tuple.__new__
        for number in live:
            if most_finishes is not None and finishes >= most_finishes:
                break
            flags = entries[number][FLAGS]
            if not flags & SILENT:
                turn += flags & PROMPT
                keeps = self._keeps(compactions.get(str(number))) if compactions else None
                refs.append(make(Ref, (file, number, flags, turn, finishes, keeps)))
            elif flags & FINISH:
                finishes += 1
            elif flags & (UNDO | RESET):
                self._take_back(entries[number][PART] if flags & UNDO else turn + 1)
                turn = self.turns
        self.finishes = finishes
        if len(live) < len(entries):
            self._note_side_branches(live)
        return self

    def _keeps(self, compaction: dict[str, int] | None) -> int | None:
        if compaction is None:
            return None
        if "count" in compaction:
            return compaction["count"]
        if "entry" in compaction:
            return len(self.refs) - bisect_right(
                self.refs, compaction["entry"] - 1, key=lambda ref: ref.entry
            )
        # edgar-harness counts in the model's view, which after a summary also has message 0.
        sent = self.sent_to_model()
        kept = sent[max(1, compaction["upto"] - bool(sent and sent[0].keeps is not None)) :]
        return len(self.refs) - self.refs.index(kept[0]) if kept else 0

    def _take_back(self, turns: int) -> None:
        if turns <= 0:
            return
        position = self.end_of_turn(self.turns - turns)
        dropped = self.refs[position:]
        del self.refs[position:]
        self.inherited = min(self.inherited, position)
        while self.rewound and (later := next(reversed(self.rewound))) > position:
            dropped += self.rewound.pop(later)
        if dropped:
            self.rewound.setdefault(position, []).extend(dropped)

    def _note_side_branches(self, live: range | list[int]) -> None:
        entries = self.file.scan.entries
        positions = {-1: 0}
        position = 0
        for number in live:
            position += not entries[number][FLAGS] & SILENT
            positions[number] = position
        for number, entry in enumerate(entries):
            if number not in positions:
                position = positions[number] = positions.get(entry[PARENT], 0)
                if not entry[FLAGS] & SILENT:
                    turn = self.refs[position - 1].turn if position else 0
                    ref = Ref(self.file, number, entry[FLAGS], turn, 0, None)
                    self.rewound.setdefault(position, []).append(ref)
