"""How many bytes of tool output the vendors count as one token, by the usage in real transcripts.

python -m tests.bench.bytes_per_token HOME

A sample is a step between two requests that added only tool output, over 8,000 bytes of it. Its
tokens are the growth of the input, less the model's own output.
"""

import statistics
import sys
from pathlib import Path

from edgar.transcript.jsonl import Records

LEAST_BYTES = 8000
CLAUDE_INPUT = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def claude_samples(records):
    before, size, only_output = 0, 0, True
    for record in records:
        message = record.get("message") or {}
        if usage := message.get("usage"):
            tokens = sum(usage.get(name) or 0 for name in CLAUDE_INPUT)
            if only_output and size > LEAST_BYTES and 0 < before < tokens:
                yield size / (tokens - before)
            before, size, only_output = tokens + usage.get("output_tokens", 0), 0, True
        elif record.get("type") in ("user", "attachment"):
            content = message.get("content")
            for block in content if isinstance(content, list) else [{}]:
                if block.get("type") == "tool_result" and isinstance(block.get("content"), str):
                    size += len(block["content"].encode(errors="replace"))
                else:
                    only_output = False


def codex_samples(records):
    """Codex writes a response's usage after the output of its calls."""
    before, sent, size = 0, 0, 0
    for payload in (record.get("payload", {}) for record in records):
        if payload.get("type") == "function_call_output" and isinstance(payload["output"], str):
            size += len(payload["output"].encode(errors="replace"))
        elif payload.get("type") == "token_count" and payload.get("info"):
            usage = payload["info"]["last_token_usage"]
            if sent > LEAST_BYTES and 0 < before < usage["input_tokens"]:
                yield sent / (usage["input_tokens"] - before)
            before, sent, size = usage["input_tokens"] + usage["output_tokens"], size, 0


def main(home):
    for folder, samples in (
        (".claude/projects", claude_samples),
        (".codex/sessions", codex_samples),
    ):
        ratios = []
        for path in (home / folder).rglob("*.jsonl"):
            with path.open("rb") as stream:
                ratios += samples(record for _, _, record in Records(stream))
        low, median, high = statistics.quantiles(ratios)
        print(f"{folder}: {len(ratios)} samples, quartiles {low:.2f} {median:.2f} {high:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
