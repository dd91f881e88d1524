"""The public Python API. `import edgar` gives all of it; see docs/api.md."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from edgar.agents.actor import current_actor
from edgar.agents.own import write
from edgar.base.context import Context
from edgar.base.errors import EdgarError, as_edgar_error
from edgar.base.text import well_formed
from edgar.transcript import model
from edgar.usecases.sessions import browsing, forking, navigation

if TYPE_CHECKING:
    from edgar.memory.model import Fact as StoredFact

Folder = str | os.PathLike[str] | None

_DEFAULT_KINDS = {"user": "typed", "assistant": "reply", "system": "context"}
_TEXT_KINDS = {
    "user": ("typed", "attachment", "command", "context", "summary"),
    "assistant": ("reply", "thinking", "context"),
    "system": ("context",),
}


@dataclass(frozen=True)
class Block:
    kind: str
    text: str


@dataclass(frozen=True)
class Message:
    turn: int
    role: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Fact:
    id: int
    text: str
    status: str
    scope: str
    kind: str
    provenance: str
    replaces: int | None


class Session:
    """A session of any agent. Get one from `start_session`, `open_session` or `fork`."""

    def __init__(self, context: Context, id: str, path: Path, name: str = "") -> None:
        self._context = context
        self._name = name or id
        self.id = id
        self.path = path

    def __repr__(self) -> str:
        return f"Session({self.id!r})"

    def messages(self) -> list[Message]:
        """The live branch from the very start, inherited turns included."""
        with _only_edgar_errors():
            history = browsing.open_session(self._context, self._name).history
            return [
                Message(m.turn, m.role, tuple(Block(b.kind, b.text) for b in m.blocks))
                for m in browsing.messages_for_reader(history)
            ]

    def fork(self, turn: int | None = None) -> Session:
        """Branch at a finished turn, the last by default. The fork can be appended to."""
        name = self._name if turn is None else f"{self._name}@{turn}"
        with _only_edgar_errors():
            created = forking.fork_session(self._context, name)
        return Session(self._context, created.id, created.path)

    def append(
        self, role: str, text: str, *, kind: str | None = None, mid_turn: bool = False
    ) -> None:
        """Add a message. What a `user` typed opens a turn, unless it came `mid_turn`."""
        if role not in _TEXT_KINDS:
            raise EdgarError(f"`{role}` is not a role.", "Use user, assistant or system.")
        kind = kind or _DEFAULT_KINDS[role]
        if kind not in _TEXT_KINDS[role]:
            raise EdgarError(
                f"`{kind}` is not a kind of {role} message.",
                f"Use one of {', '.join(_TEXT_KINDS[role])}.",
            )
        if not isinstance(text, str) or not text.strip():
            raise EdgarError("A message needs some text.", "Give it some.")
        block = model.Block(next(k for k in model.KINDS if k == kind), well_formed(text))
        self._append(role, block, opens_turn=kind == "typed" and not mid_turn)

    def append_tool_call(self, call_id: str, name: str, arguments: dict[str, object]) -> None:
        self._append("assistant", model.tool_call(call_id, name, arguments))

    def append_tool_result(self, call_id: str, text: str, *, failed: bool = False) -> None:
        self._append("tool", model.tool_result(call_id, well_formed(text), failed))

    def finish_turn(self, *, input_tokens: int = 0, output_tokens: int = 0) -> None:
        """Record that the turn is over, with its tokens for `edgar stats`."""
        self._write(write.turn_finished(input_tokens, output_tokens))

    def _append(self, role: str, block: model.Block, opens_turn: bool = False) -> None:
        record = write.message_line(
            role, [model.Message(role, [block], time.time(), opens_turn=opens_turn)]
        )
        self._write(record if current_actor().person else {**record, "scripted": True})

    def _write(self, record: model.Json) -> None:
        with _only_edgar_errors():
            forking.append_records(self._context, self.path, [record])


def start_session(
    *, title: str = "", model: str = "", cwd: Folder = None, home: Folder = None
) -> Session:
    """Start an empty session in the project of `cwd`, the current folder by default."""
    with _only_edgar_errors():
        context = Context(home, cwd)
        created = forking.start_session(context, title, model)
    return Session(context, created.id, created.path)


def open_session(id: str | os.PathLike[str], *, cwd: Folder = None, home: Folder = None) -> Session:
    """Open a session by its id, a unique prefix of that, or its transcript's path."""
    with _only_edgar_errors():
        context, name = Context(home, cwd), browsing.split_turn(os.fspath(id))[0]
        session = browsing.open_session(context, name).session
    return Session(context, session.id, Path(session.path), navigation.name_of(session))


def add_fact(
    text: str,
    *,
    scope: str = "project",
    kind: str = "fact",
    cwd: Folder = None,
    home: Folder = None,
) -> Fact:
    """Remember a text. It is pending if a fact is near it, or if an agent runs this program."""
    from edgar.usecases.memory.adding import add

    with _only_edgar_errors():
        return _fact(add(Context(home, cwd), text, everywhere=_is_global(scope), kind=kind).fact)


def propose_fact(
    text: str,
    *,
    scope: str = "project",
    kind: str = "fact",
    cwd: Folder = None,
    home: Folder = None,
) -> Fact:
    """Leave a text for a person to review. Use this for anything that a model wrote."""
    from edgar.usecases.memory.adding import propose

    with _only_edgar_errors():
        return _fact(
            propose(Context(home, cwd), text, everywhere=_is_global(scope), kind=kind).fact
        )


def recall_facts(
    query: str, *, limit: int = 10, cwd: Folder = None, home: Folder = None
) -> list[Fact]:
    """The active facts, of this project or global, that best answer the query."""
    from edgar.usecases.memory.finding import recall

    with _only_edgar_errors():
        return [_fact(fact) for fact in recall(Context(home, cwd), query, limit)]


def _is_global(scope: str) -> bool:
    if scope not in ("project", "global"):
        raise EdgarError(f"`{scope}` is not a scope.", "Use project or global.")
    return scope == "global"


def _fact(stored: StoredFact) -> Fact:
    replaces = next(iter(stored.replaces), None)
    return Fact(
        stored.id,
        stored.text,
        stored.status,
        stored.scope,
        stored.kind,
        stored.provenance,
        replaces,
    )


@contextmanager
def _only_edgar_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise as_edgar_error(error) from error
