"""How much of a history goes to the next agent: all of it, a lean form, or its last turns."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from edgar.agents import lean
from edgar.agents.handover import Handover
from edgar.agents.lean import Placed
from edgar.base.errors import UsageError
from edgar.base.text import count, one_line
from edgar.transcript.flags import CALL, PROMPT, REPLY, SUMMARY, TYPED
from edgar.transcript.history import Ref, sent_to_model
from edgar.transcript.model import summary

#: The share of a context window that a history may take. The rest is for the agent's own prompt
#: and tools, for the next turn, and for text that has more tokens than estimated.
_WINDOW_SHARE = 2 / 3
#: Of that room: the share for the latest tool output in a lean history, and for an outline.
_RECENT_SHARE = 0.15
_OUTLINE_SHARE = 0.2
_LEAST_ABRIDGED_TOKENS = 10_000
_NOTICE_TOKENS = 300
#: OpenAI takes 16,384 items in a request. The rest is for later turns.
_MOST_BLOCKS = 15_000


class Fit(NamedTuple):
    kind: Literal["whole", "lean", "last"]
    #: Of `last`.
    turns: int = 0

    def __str__(self) -> str:
        return f"last:{self.turns}" if self.kind == "last" else self.kind


WHOLE, LEAN = Fit("whole"), Fit("lean")


def parse_fit(text: str) -> Fit:
    typed = text.strip().lower()
    if typed in ("whole", "lean"):
        return WHOLE if typed == "whole" else LEAN
    last = re.fullmatch(r"last\s*:\s*0*([1-9][0-9]{0,8})", typed)
    if last is None:
        cause = f"`{one_line(text, 40)}` is not a fit."
        raise UsageError(cause, "Use whole, lean, or last:N with a number of turns, as in last:5.")
    return Fit("last", int(last[1]))


class Target(NamedTuple):
    """The agent that gets the history, and what its model takes."""

    agent: str
    #: In tokens.
    window: int
    bytes_per_token: int


class Fitted(NamedTuple):
    fit: Fit
    handover: Handover
    #: What was cut, in sentences for the person and for the model.
    cuts: list[str]


class Fitter:
    """`outline` gives one line for a turn. Turns have the numbers of the source."""

    def __init__(self, refs: Sequence[Ref], target: Target, outline: Callable[[int], str]) -> None:
        self.target = target
        self._refs, self._outline = refs, outline
        self._room = int(target.window * _WINDOW_SHARE)
        self._room_in_bytes = self._room * target.bytes_per_token
        self._turns = refs[-1].turn if refs else 0
        self._loaded: dict[int, Placed] = {}
        self._outlined: dict[int, str] = {}

    def fitted(self, fit: Fit) -> Fitted:
        if fit.kind == "lean":
            return self.lean
        if fit.kind == "last" and fit.turns < self._turns:
            return self._last(fit.turns)
        return self.whole

    def fullest(self) -> Fitted:
        if self.fits(self.whole.handover):
            return self.whole
        if self.fits(self.lean.handover):
            return self.lean
        return self.most_turns or self._last_resort()

    def tokens(self, handover: Handover) -> int:
        return handover.tokens(self.target.bytes_per_token)

    def fits(self, handover: Handover) -> bool:
        blocks = sum(1 for _ in handover.all_blocks())
        return self.tokens(handover) + _NOTICE_TOKENS <= self._room and blocks <= _MOST_BLOCKS

    @cached_property
    def whole(self) -> Fitted:
        messages, cuts = self._sent
        return Fitted(WHOLE, _handover(messages), cuts)

    @cached_property
    def lean(self) -> Fitted:
        messages, earlier_cuts = self._sent
        messages, cuts = self._made_lean(messages)
        return Fitted(LEAN, _handover(messages), [*earlier_cuts, *cuts])

    @cached_property
    def most_turns(self) -> Fitted | None:
        """The largest `last:N` that fits, if one does."""

        def is_too_many(turns: int) -> bool:
            return not self.fits(self._last(turns).handover)

        # Doubling first, so that a huge session is not loaded whole.
        limit = 1
        while limit < self._turns and not is_too_many(limit):
            limit *= 2
        turns = bisect_left(range(1, min(limit, self._turns)), True, key=is_too_many)
        return self._last(turns) if turns else None

    def _at(self, position: int) -> Placed:
        if position not in self._loaded:
            self._loaded[position] = Placed(position, self._refs[position].load())
        return self._loaded[position]

    @cached_property
    def _sent(self) -> tuple[list[Placed], list[str]]:
        """What the agent would go on from, and what had to be cut from that."""
        positions = {id(ref): position for position, ref in enumerate(self._refs)}
        sent = [self._at(positions[id(ref)]) for ref in sent_to_model(self._refs)]
        encrypted = sent[0].message.encrypted if sent else None
        if encrypted is None or (encrypted.agent == self.target.agent and encrypted.items):
            return sent, []
        room = max(_LEAST_ABRIDGED_TOKENS, self._room - self.tokens(_handover(sent[1:])))
        cut = (
            "It was compacted into a summary that only its own agent can read. "
            "Of the turns before that, the requests and the final replies go along."
        )
        return [*self._abridged(sent[0].position, room), *sent[1:]], [cut]

    def _abridged(self, end: int, tokens: int) -> list[Placed]:
        """Each turn's requests and last reply, from the latest back, as far as they fit."""
        messages = []
        room, has_reply = (tokens - _NOTICE_TOKENS) * self.target.bytes_per_token, False
        for position in reversed(range(end)):
            flags = self._refs[position].flags
            is_last_reply = flags & (REPLY | CALL) == REPLY and not has_reply
            if is_last_reply or flags & (PROMPT | TYPED | SUMMARY):
                placed = self._at(position)
                blocks = [b for b in placed.message.blocks if b.said or b.kind == "summary"]
                room -= sum(len(block.text.encode(errors="replace")) + 50 for block in blocks)
                if room < 0:
                    break
                if not placed.message.encrypted:
                    messages.append(placed.with_blocks(blocks))
                    messages[-1].message.keeps = None
            has_reply = (has_reply or is_last_reply) and not flags & PROMPT
        return messages[::-1]

    def _made_lean(self, messages: list[Placed]) -> tuple[list[Placed], list[str]]:
        recent = self._start_of_recent(messages)
        short = [*map(lean.with_short_output, messages[:recent]), *messages[recent:]]
        cuts = []
        if any(a.message.blocks != b.message.blocks for a, b in zip(messages, short, strict=True)):
            cuts.append(
                f"Older tool calls, output and attachments are shortened to "
                f"{lean.SHORT_CHARACTERS} characters, and their tools' pictures are left out."
            )
        if self.fits(_handover(short)):
            return short, cuts

        def is_enough(end: int) -> bool:
            return self.fits(_handover(lean.without_work(short, end)))

        end = bisect_left(range(len(short)), True, key=is_enough)
        if end:
            turn = short[end - 1].message.turn
            cuts.append(f"Up to a point in turn {turn}, only requests and final replies are kept.")
        return lean.without_work(short, end), cuts

    def _start_of_recent(self, messages: list[Placed]) -> int:
        """The end of the last turn stays whole, as far as its share of the room goes."""
        room = self._room_in_bytes * _RECENT_SHARE
        for index in reversed(range(len(messages))):
            message = messages[index].message
            room -= sum(len(block.text) for block in message.blocks)
            if room < 0 or message.turn < self._turns:
                return index + 1
        return 0

    def _last(self, turns: int) -> Fitted:
        messages, cuts = self._last_messages(turns)
        return Fitted(Fit("last", turns), _handover(messages), cuts)

    def _last_messages(self, turns: int) -> tuple[list[Placed], list[str]]:
        outlined = self._turns - turns
        start = bisect_left(self._refs, outlined + 1, key=lambda ref: ref.turn)
        # A summary among the kept turns would repeat them.
        kept = [self._at(p) for p in range(start, len(self._refs)) if self._refs[p].keeps is None]
        parts = [self._summary_before(start), self._outline_through(outlined)]
        opening = Placed(0, summary("\n\n".join(filter(None, parts)), 0))
        if not outlined:
            return [opening, *kept], []
        earlier = "Turn 1 is" if outlined == 1 else f"Turns 1 to {outlined} are"
        return [opening, *kept], [f"{earlier} only outlined."]

    def _summary_before(self, end: int) -> str:
        for position in reversed(range(end)):
            if self._refs[position].keeps is not None:
                message = self._at(position).message
                if not message.encrypted and not message.person_only:
                    return "\n\n".join(block.text for block in message.blocks)
        return ""

    def _outline_through(self, last: int) -> str:
        """The first turn, which sets the task, and as many of the latest as there is room for."""
        if not last:
            return ""
        room, lines = self._room_in_bytes * _OUTLINE_SHARE, []
        for turn in range(last, 1, -1):
            room -= len(self._line(turn).encode(errors="replace"))
            if room < 0:
                lines.append(f"[{count(turn - 1, 'turn')} left out]")
                break
            lines.append(self._line(turn))
        return "\n".join(["An outline of the earlier turns:", self._line(1), *reversed(lines)])

    def _line(self, turn: int) -> str:
        if turn not in self._outlined:
            self._outlined[turn] = self._outline(turn)
        return self._outlined[turn]

    def _last_resort(self) -> Fitted:
        """Not even the last turn fits whole."""
        messages, cuts = self._last_messages(min(1, self._turns))
        messages, lean_cuts = self._made_lean(messages)
        characters, cut = self._room_in_bytes, messages
        while not self.fits(_handover(cut)) and characters > lean.SHORT_CHARACTERS:
            characters //= 2
            cut = [lean.with_all_text_within(placed, characters) for placed in messages]
        if cut is not messages:
            lean_cuts.append(f"Any text over {characters:,} characters is cut in the middle.")
        return Fitted(Fit("last", 1), _handover(cut), [*cuts, *lean_cuts])


def _handover(messages: Sequence[Placed]) -> Handover:
    return Handover(placed.message for placed in messages)
