"""What agents share that store their messages in the form of OpenAI's Chat Completions."""

from __future__ import annotations

from typing import Any, NamedTuple

from edgar.agents.content import parts_of
from edgar.transcript.codec import loads
from edgar.transcript.model import as_object, as_text


class Call(NamedTuple):
    id: str
    name: str
    arguments: Any


def parsed(value: object) -> Any:
    """The JSON in a text. What is no text, or no JSON, stays as it is."""
    try:
        return loads(value.encode()) if isinstance(value, str) else value
    except ValueError:
        return value


def calls_in(tool_calls: object) -> list[Call]:
    calls = []
    for call in parts_of(tool_calls):
        function = as_object(call.get("function", call))
        name, arguments = as_text(function.get("name")), parsed(function.get("arguments"))
        calls.append(Call(as_text(call.get("id")), name, arguments))
    return calls
