"""A history as the items that the cursor stops on. Each message is read when it is reached."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import NamedTuple

from edgar.base.context import Context
from edgar.base.text import count, one_line, printable
from edgar.render.page import LABELS, outcome, piece_of
from edgar.search.sessions import Session
from edgar.transcript import tools
from edgar.transcript.history import History, Ref
from edgar.transcript.model import Block, Message
from edgar.transcript.scan import ASIDE, PROMPT
from edgar.tui.look import Run
from edgar.tui.reading.pieces import chunks, split_reply
from edgar.usecases.sessions import browsing
from edgar.usecases.sessions.library import library_of


class ForkKeys(NamedTuple):
    parent: str
    sibling: str


@dataclass(frozen=True, eq=False)
class Item:
    #: A block's kind, or `turn`, `note`, `code` or `output`.
    kind: str
    text: str = ""
    language: str = ""
    #: A one-line item's words.
    head: Sequence[Run] = ()
    #: Returns what is folded under it.
    inner: Callable[[], list[Item]] | None = None
    #: What is copied, and what a search looks in.
    source: str = ""
    noun: str = "the block"
    block: Block | None = None
    #: It goes on from the item before, without a gap or a marker.
    continues: bool = False
    turn: int = 0
    depth: int = 0
    key: tuple[int, ...] = field(default=())


class Items:
    def __init__(
        self,
        context: Context,
        session: Session,
        history: History,
        fork_keys: ForkKeys | None = None,
    ) -> None:
        self.history = history
        self._context = context
        self._session = session
        self._rewound: dict[int, list[Ref]] = {}
        self._notes: dict[int, list[Item]] = defaultdict(list)
        self._message = lru_cache(64)(history.__getitem__)
        children = library_of(context).sessions().children.get(session.id, [])
        self._subagents = [child for child in children if child.subagent_of and child.listed]
        if fork_keys:
            self._rewound = browsing.rewound_messages(context, history)
            self._add_notes(children, fork_keys)

    @classmethod
    def of(cls, context: Context, session: Session, fork_keys: ForkKeys) -> Items:
        return cls(context, session, browsing.history_of(context, session), fork_keys)

    def __len__(self) -> int:
        """There is a position past the last message, for what is noted there."""
        return len(self.history) + 1

    def at(self, position: int) -> list[Item]:
        history = self.history
        turn = history.refs[position - 1].turn if position else 0
        items = [replace(note, turn=turn) for note in self._notes.get(position, ())]
        if refs := self._rewound.get(position):
            items.append(replace(self._rewound_item(refs), turn=turn))
        if position < len(history):
            message = self._message(position)
            if message.opens_turn:
                clock = time.strftime("%a %d %b %Y, %H:%M", time.localtime(message.time))
                head = [
                    (f"Turn {message.turn}", "heading"),
                    (f"  {clock}" * bool(message.time), "muted"),
                ]
                items.append(Item("turn", head=head, turn=message.turn))
            items += [
                replace(item, turn=message.turn) for item in self._of_message(position, message)
            ]
        return items

    def home_of(self, position: int) -> int:
        """The position under which a message is shown: a result is folded into its call."""
        if position >= len(self.history):
            return position
        results = [b for b in self._message(position).blocks if b.kind == "tool_result"]
        call = self.history.partner(position, results[0]) if results else None
        return position if call is None else call

    def _add_notes(self, children: list[Session], fork_keys: ForkKeys) -> None:
        session, history = self._session, self.history
        problems = [*history.problems, *session.problems.splitlines()]
        if damaged := len(set(history.file.scan.damaged)):
            problems.append(f"{count(damaged, 'damaged line')}. Every whole record is shown.")
        self._notes[0] += [_note(f"! {problem}", "warning") for problem in dict.fromkeys(problems)]
        if session.parent:
            parent = library_of(self._context).sessions().by_id.get(session.parent)
            name = one_line((parent and parent.title) or session.parent, 26)
            turn = f" at turn {session.parent_turn}" if session.parent_turn else ""
            position = history.inherited or history.end_of_turn(session.inherited_turns)
            keys = f"{fork_keys.parent} parent · {fork_keys.sibling} sibling"
            self._notes[position].append(_note(f"↳ Fork of “{name}”{turn} · {keys}"))
        forks = [c.parent_turn for c in children if c.parent_turn and c.listed]
        for parts in sorted(set(forks)):
            words = f"↳ {count(forks.count(parts), 'fork')} from here · {fork_keys.sibling} opens"
            self._notes[history.end_of_turn(parts)].append(_note(words))
        if not len(history) and not self._notes[0]:
            self._notes[0].append(_note("No messages yet.", "muted"))

    def _rewound_item(self, refs: list[Ref]) -> Item:
        first = next((ref for ref in refs if not ref.flags & ASIDE), refs[0]).load().blocks[0]
        head = [("Rewound ", "accent"), (one_line(first.text, 60), "muted")]
        head.append((f" · {count(len(refs), 'message')}", "muted"))
        inner = partial(self._nested, self._session, History(self.history.file, list(refs)))
        return Item("rewound", head=head, inner=inner, source=printable(first.text))

    def _nested(self, session: Session, history: History | None = None) -> list[Item]:
        history = browsing.history_of(self._context, session) if history is None else history
        nested = Items(self._context, session, history)
        return [item for p in range(len(history)) for item in nested.at(p) if item.kind != "turn"]

    def _is_context(self, position: int) -> bool:
        return (
            0 <= position < len(self.history)
            and self.history.refs[position].flags & (ASIDE | PROMPT) == ASIDE
            and all(block.kind == "context" for block in self._message(position).blocks)
        )

    def _of_message(self, position: int, message: Message) -> Iterator[Item]:
        if self._is_context(position):
            # Agents inject context by the dozen, so a run of it is one line.
            if not self._is_context(position - 1):
                blocks = list(message.blocks)
                while self._is_context(position := position + 1):
                    blocks += self._message(position).blocks
                yield _context_item(blocks)
            return
        for block in message.blocks:
            if block.kind == "tool_call":
                yield self._call(position, block)
            elif block.kind != "tool_result" or self.history.partner(position, block) is None:
                yield from _plain_items(block, message)

    def _call(self, position: int, call: Block) -> Item:
        found = self.history.partner(position, call)
        blocks = () if found is None else self._message(found).blocks
        result = next(
            (b for b in blocks if b.kind == "tool_result" and b.call_id == call.call_id), None
        )
        output = printable(result.text) if result else ""
        head = [(one_line(call.name, 40), "accent"), (f" {one_line(tools.subject(call), 300)}", "")]
        tail = [(f" · {count(output.count(chr(10)) + 1, 'line')}", "muted")] * bool(output.strip())
        if ended := outcome(result):
            tail.insert(0, (f" · {ended}", "error" if result is None or result.failed else "muted"))
        subagent = self._subagent_of(call, output)
        piece = piece_of(0, call)

        def inner() -> list[Item]:
            items = _body("code", piece.text, piece.language, "the call")
            if subagent:
                items += self._nested(subagent)
            return items + (_body("output", output, "", "the output") if output.strip() else [])

        tail += [(" · subagent", "accent")] * bool(subagent)
        source = f"{piece.text}\n\n{output}".strip()
        return Item(
            "tool_call",
            language=piece.language,
            head=[*head, ("\t", ""), *tail],
            inner=inner,
            source=source,
        )

    def _subagent_of(self, call: Block, output: str) -> Session | None:
        named = [s for s in self._subagents if s.id in output[:2000] or s.id in output[-2000:]]
        arguments = call.arguments.values() if isinstance(call.arguments, dict) else ()
        tasks = [one_line(value[:400]) for value in arguments if isinstance(value, str)]
        given = (
            s for s in self._subagents if s.title and any(t.startswith(s.title) for t in tasks)
        )
        return named[0] if len(named) == 1 else next(given, None)


def _note(text: str, style: str = "accent") -> Item:
    return Item("note", head=[(text, style)], source=text)


def _body(kind: str, text: str, language: str, noun: str) -> list[Item]:
    """Long text comes in pieces, so that only those in view are laid out."""
    return [
        Item(kind, piece, language, source=text, noun=noun, continues=number > 0)
        for number, piece in enumerate(chunks(text))
    ]


def _context_item(blocks: list[Block]) -> Item:
    if len(blocks) == 1:
        return _folded(blocks[0], "Context")
    head = [(f"Context · {count(len(blocks), 'part')}", "muted")]
    source = printable("\n\n".join(block.text for block in blocks))
    return Item("context", head=head, inner=lambda: [_folded(b, "") for b in blocks], source=source)


def _folded(block: Block, label: str, style: str = "muted") -> Item:
    text = printable(block.text)
    start = one_line(text.removeprefix("<system-reminder>"), 200)
    head = [(f"{label} " if label else "", style), (start, "muted")]
    return Item(
        block.kind, head=head, inner=partial(_body, "output", text, "", "the block"), source=text
    )


def _plain_items(block: Block, message: Message) -> list[Item]:
    text = printable(block.text).strip("\n")
    if block.kind == "typed":
        return [replace(item, block=block) for item in _body("typed", text, "", "the prompt")]
    if block.kind == "reply":
        return [
            item if is_code else replace(item, source=text)
            for piece, language, is_code in split_reply(text)
            for item in _body(
                "code" if is_code else "reply",
                piece,
                language,
                "the code" if is_code else "the reply",
            )
        ]
    if block.kind == "image":
        return [_note(text, "muted")]
    if block.kind == "command" and text.count("\n") < 8 and len(text) < 2000:
        ended = outcome(block)
        return [Item("command", f"{text}\n({ended})" if ended else text, source=text)]
    if block.kind == "summary":
        return [
            _folded(
                block, "Branch summary" if message.keeps is None else "Compacted here", "accent"
            )
        ]
    if block.kind == "context" and message.opens_turn and len(message.blocks) == 1:
        return [_folded(block, "Task", "accent")]
    return [_folded(block, LABELS[block.kind], "primary" if block.kind == "thinking" else "muted")]
