"""The tokens in Claude Code's records."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from edgar.base.when import read_time
from edgar.transcript.model import Json, as_list, as_object, as_text
from edgar.transcript.usage import Usage, tokens


def usage(records: Iterable[Json]) -> Iterator[Usage]:
    for record in records:
        message = as_object(record.get("message"))
        if record.get("type") != "assistant" or "usage" not in message:
            continue
        key = as_text(message.get("id") or record.get("uuid"))
        time, model = read_time(record.get("timestamp")), as_text(message.get("model"))
        counts = as_object(message["usage"])
        yield _usage(key, time, model, counts)
        # The counts above leave out an advisor's work, and a compaction done by the service.
        for number, step in enumerate(map(as_object, as_list(counts.get("iterations")))):
            if step.get("type") in ("advisor_message", "compaction"):
                yield _usage(f"{key} {number}", time, as_text(step.get("model")) or model, step)


def _usage(key: str, time: float, model: str, counts: Json) -> Usage:
    sent = tokens(counts, "input_tokens", "cache_creation_input_tokens")
    cached = tokens(counts, "cache_read_input_tokens")
    return Usage(
        key,
        time,
        model,
        sent,
        cached,
        tokens(counts, "output_tokens"),
        written=tokens(counts, "cache_creation_input_tokens"),
        written_1h=tokens(as_object(counts.get("cache_creation")), "ephemeral_1h_input_tokens"),
        web_searches=tokens(as_object(counts.get("server_tool_use")), "web_search_requests"),
        service="fast" if counts.get("speed") == "fast" else "",
    )
