"""Grok Build's tokens, which it adds up for each turn."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from edgar.agents.agent import is_uuid
from edgar.agents.grok.decode import time_of
from edgar.agents.grok.layout import UPDATES
from edgar.transcript.jsonl import Records
from edgar.transcript.model import Json, as_object, as_text
from edgar.transcript.usage import Usage, tokens

_COUNTS = ("inputTokens", "cachedReadTokens", "cacheCreationTokens", "outputTokens", "modelCalls")


class _Turn(NamedTuple):
    key: str
    time: float
    by_model: dict[str, Counter[str]]
    #: How many requests the session itself made.
    own_requests: int
    #: The ids of the subagents that ended during it.
    subagents: list[str]


def usage_in(records: Iterable[Json], folder: Path | None) -> Iterator[Usage]:
    """`folder` is the session's, if it lies among Grok's others."""
    for turn in _turns(records):
        for subagent in turn.subagents if folder else ():
            _take_out(turn, _used_by(subagent, folder))
        for model, counts in turn.by_model.items():
            cached = counts["cachedReadTokens"]
            yield Usage(
                f"{turn.key} {model}",
                turn.time,
                model,
                max(0, counts["inputTokens"] - cached),
                cached,
                counts["outputTokens"],
                written=counts["cacheCreationTokens"],
                is_sum=counts["modelCalls"] != 1,
            )


def _turns(records: Iterable[Json]) -> Iterator[_Turn]:
    subagents: list[str] = []
    for record in records:
        update = as_object(as_object(record.get("params")).get("update"))
        if update.get("sessionUpdate") == "subagent_finished":
            subagents.append(as_text(update.get("child_session_id")))
        elif update.get("sessionUpdate") == "turn_completed":
            total, time = as_object(update.get("usage")), time_of(record)
            by_model = {
                model: Counter({name: tokens(as_object(counts), name) for name in _COUNTS})
                for model, counts in (as_object(total.get("modelUsage")) or {"": total}).items()
            }
            key = as_text([update.get("prompt_id"), time])
            yield _Turn(key, time, by_model, tokens(total, "numTurns"), subagents)
            subagents = []


def _used_by(subagent: str, caller: Path | None) -> list[_Turn]:
    if caller is None or not is_uuid(subagent):
        return []
    # A subagent in a worktree belongs to another project.
    for path in caller.parent.parent.glob(f"*/{subagent}/{UPDATES}"):
        with path.open("rb") as stream:
            return list(_turns(record for _, _, record in Records(stream)))
    return []


def _take_out(turn: _Turn, subagents_turns: list[_Turn]) -> None:
    """A turn includes the subagents that it waited for, which are sessions of their own here."""
    for part in reversed(subagents_turns):
        if part.time <= turn.time and _requests(turn) - _requests(part) >= turn.own_requests:
            for model in part.by_model.keys() & turn.by_model.keys():
                turn.by_model[model] -= part.by_model[model]


def _requests(turn: _Turn) -> int:
    return sum(counts["modelCalls"] for counts in turn.by_model.values())
