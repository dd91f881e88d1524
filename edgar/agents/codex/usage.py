"""The tokens in Codex's records."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator

from edgar.agents.codex.decode import PROMPT_EVENTS
from edgar.base.when import read_time
from edgar.transcript.model import Json, as_object, as_text
from edgar.transcript.usage import Usage, tokens

_COUNTS = ("input_tokens", "cached_input_tokens", "output_tokens", "cache_write_input_tokens")


def usage(records: Iterable[Json]) -> Iterator[Usage]:
    totals = _RunningTotals()
    model, provider, service, itemised = "", "", "", False
    for record in records:
        kind, payload = record.get("type"), as_object(record.get("payload"))
        time = read_time(record.get("timestamp"))
        if kind == "turn_context":
            model = as_text(payload.get("model"))
        elif payload.get("type") == "thread_settings_applied":
            service = as_text(as_object(payload.get("thread_settings")).get("service_tier"))
        elif kind == "session_meta":
            # A fork by copy has its ancestors' headers after its own, the first ancestor's last.
            totals.family = as_text(payload.get("id"))
            provider = provider or as_text(payload.get("model_provider"))
        elif kind == "token_usage_record":
            itemised = True
            key, counts = as_text(payload.get("response_id")), _counts(payload.get("usage"))
            response = _usage(key, time, as_text(payload.get("model")) or model, counts)
            yield response._replace(provider=provider, service=service)
        elif kind == "event_msg" and not itemised:
            counts = totals.increase(payload)
            if any(counts):
                last = _counts(as_object(payload.get("info")).get("last_token_usage"))
                response = _usage(totals.key, time, model, counts)._replace(is_sum=counts != last)
                yield response._replace(family=totals.family, provider=provider, service=service)


class _RunningTotals:
    """Older rollouts have only a running total, which forks and subagents copy or go on from."""

    def __init__(self) -> None:
        self.family = ""
        self._total: list[int] | None = None
        self._last_prompt = 0

    @property
    def key(self) -> str:
        """A copy has the same total after the same prompt."""
        return f"{self._last_prompt} {self._total}"

    def increase(self, payload: Json) -> list[int]:
        event = as_object(payload.get("item")) or payload
        if event.get("type") in PROMPT_EVENTS:
            self._last_prompt = zlib.crc32(as_text(event.get("message") or event).encode())
        info = as_object(payload.get("info"))
        total, before = _counts(info.get("total_token_usage")), self._total
        if not any(total) or total == before:
            return []
        self._total = total
        if before is None or total[0] < before[0]:
            # A first total can include a parent's, and a smaller one has started again.
            last = _counts(info.get("last_token_usage"))
            return last if any(last) else total
        return [max(0, now - then) for now, then in zip(total, before, strict=True)]


def _counts(value: object) -> list[int]:
    return [tokens(as_object(value), name) for name in _COUNTS]


def _usage(key: str, time: float, model: str, counts: list[int]) -> Usage:
    sent, cached, output, written = counts
    return Usage(key, time, model, max(0, sent - cached), cached, output, written=written)
