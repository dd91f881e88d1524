"""A subagent's events, taken out of its caller's file so that they read like a session's own."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO

from edgar.agents.copilot_cli.decode import assets_in, subagent_of
from edgar.transcript.jsonl import Records
from edgar.transcript.model import Json, as_object, as_text


def events_of(subagent: str, stream: IO[bytes]) -> Iterator[Json]:
    context: object = None
    assets: dict[str, Json] = {}
    has_started = False
    for _, _, event in Records(stream):
        kind, data = event.get("type"), as_object(event.get("data"))
        if kind in ("session.start", "session.resume"):
            context = data.get("context")
        elif kind == "session.binary_asset":
            assets[as_text(data.get("assetId"))] = event
        elif subagent_of(event) == subagent:
            if not has_started:
                has_started = True
                head = {"sessionId": subagent, "context": context}
                yield {"type": "session.start", "data": head, "timestamp": event.get("timestamp")}
            yield from (_as_own(assets.pop(name)) for name in assets_in(data) if name in assets)
            yield _as_own(event)


def _as_own(event: Json) -> Json:
    event.pop("agentId", None)
    as_object(event.get("data")).pop("parentToolCallId", None)
    return event
