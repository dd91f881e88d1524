"""Proposing facts from what the person has typed since the last time."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate
from typing import NamedTuple, TypeVar

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.base.text import count
from edgar.memory import semantic
from edgar.memory.boundary import Proposal, Removal
from edgar.memory.learning import exchange, finding, progress
from edgar.memory.learning.command import ModelCommand
from edgar.memory.learning.typed import LONGEST_PROMPT, Typed
from edgar.memory.model import LONG_KINDS, STATUSES, Fact
from edgar.memory.operation import require_person
from edgar.memory.store import reading
from edgar.usecases.memory.adding import propose_batch
from edgar.usecases.memory.outcome import mention
from edgar.usecases.sessions.prompts import learnable_prompts

MODEL_SECONDS = 600
#: Of prompts, and again of facts, in one request. Prompts past it wait for the next run.
MOST_CHARACTERS_SENT = 120_000
_OVERHEAD = 70
_SHOWN = 10

_Item = TypeVar("_Item")


class Learned(NamedTuple):
    #: How many new prompts were read, and how many wait for another run.
    read: int
    unread: int
    #: New pending facts, and the facts whose removal was requested.
    pending: list[Fact]
    repeats: int
    banned: int
    #: How many proposals were dropped, and for which reasons.
    dropped: int
    dropped_because: dict[str, int]
    message: str

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "pending": [fact.as_json() for fact in self.pending]}


def learn(
    context: Context,
    model: str | None = None,
    *,
    again: bool = False,
    timeout: float = MODEL_SECONDS,
) -> Learned:
    """Leave proposals for review, as one operation. `model` is a preset's name or a command.

    With `again`, prompts that earlier runs have read are read too. If this raises, none is used up.
    """
    require_person(current_actor(), "run `learn`")
    reader = "rules" if model is None else "model"
    command = None if model is None else ModelCommand(model, context.cwd)
    prompts = _prompts(context)
    done = set() if again else progress.already_read(context.home, reader)
    waiting = [key for key in prompts if key not in done]
    keys = waiting if model is None else _fitting(waiting, [prompts[key].text for key in waiting])
    if not keys:
        return Learned(0, 0, [], 0, 0, 0, {}, "No new prompts in this project's sessions.")

    semantic.prepare(context)
    new = [prompts[key] for key in keys]
    items: list[Proposal | Removal]
    if command is None:
        with reading(context) as store:
            known = [fact.text for fact in store.facts(*STATUSES) if not fact.undone]
        earlier = (prompt for key, prompt in prompts.items() if key in done)
        items, dropped = [*finding.find(new, earlier, known)], Counter[str]()
    else:
        items, dropped = _ask(context, command, new, timeout)
    batch = propose_batch(context, "learn", items)
    progress.mark_read(context.home, reader, keys)

    lines = [f"Read {count(len(new), 'new prompt')}. {batch.message}"]
    lines += [
        f"  {'forget ' * (fact.status == 'active')}{mention(fact)}"
        for fact in batch.pending[:_SHOWN]
    ]
    if len(batch.pending) > _SHOWN:
        lines.append(f"  and {len(batch.pending) - _SHOWN:,} more")
    if dropped:
        lines.append(f"Dropped: {'; '.join(f'{n} {why}' for why, n in dropped.items())}.")
    if unread := len(waiting) - len(keys):
        lines.append(f"{count(unread, 'more prompt')} did not fit. Run it again for those.")
    dropped.update(why for _, why in batch.refused)
    outcome = (batch.pending, batch.repeats, batch.banned, dropped.total(), dict(dropped))
    return Learned(len(new), unread, *outcome, "\n".join(lines))


def _prompts(context: Context) -> dict[str, Typed]:
    prompts = learnable_prompts(context)
    own_runs = {prompt.session for prompt in prompts if exchange.FIRST_LINE in prompt.text[:200]}
    return {p.key: Typed(p.text, p.session, p.turn) for p in prompts if p.session not in own_runs}


def _ask(
    context: Context, command: ModelCommand, prompts: list[Typed], timeout: float
) -> tuple[list[Proposal | Removal], Counter[str]]:
    with reading(context) as store:
        newest = [fact for fact in reversed(store.facts("active")) if fact.kind not in LONG_KINDS]
    sent = _fitting(newest, [fact.text for fact in newest])[::-1]
    reply = command.ask(exchange.request(prompts, sent), timeout)
    with reading(context) as store:
        now = {fact._replace(uses=0) for fact in store.by_ids(fact.id for fact in sent)}
    unchanged = {fact.id: fact for fact in sent if fact._replace(uses=0) in now}
    return exchange.checked(reply, prompts, unchanged, command.name)


def _fitting(items: list[_Item], texts: list[str]) -> list[_Item]:
    sizes = accumulate(min(len(text), LONGEST_PROMPT) + _OVERHEAD for text in texts)
    return [item for item, size in zip(items, sizes, strict=True) if size <= MOST_CHARACTERS_SENT]
