"""The messages in Gemini CLI's records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from edgar.agents.carried import reply
from edgar.agents.content import exit_code_in, is_slash_command, parts_of, peel
from edgar.agents.gemini.parts import FILES_START, carried_block, pictures
from edgar.base.when import read_time
from edgar.transcript.model import (
    Block,
    Json,
    Kind,
    Message,
    as_list,
    as_object,
    as_text,
    prompt,
    tool_call,
    tool_result,
)

#: Each stored message becomes two: itself, and the results of its calls. Either can be empty.
PARTS = 2
#: edgar puts it before a prompt that Gemini CLI would take for a command.
LEAD_IN = "[The user wrote:]"
_INJECTED: dict[str, Kind] = {
    "session_context": "context",
    "hook_context": "context",
    "state_snapshot": "summary",
}
_SHELL_ESCAPE = "I ran the following shell command:\n"
_NOTICES = ("System: Please continue.", "System: Potential loop detected.")
#: The starts of what the client puts in place of old output, to shorten what the model is sent.
_MASKS = ("<tool_output_masked>", "Output too large. Showing")


def stored_messages(record: Json) -> list[Json]:
    """A line is one message, or replaces the list of them."""
    if "$set" in record:
        return [as_object(item) for item in as_list(as_object(record["$set"]).get("messages"))]
    return [record]


def updates_in(record: Json) -> list[Json]:
    patch = as_object(record.get("$patch"))
    return [
        update
        for update in map(as_object, [patch, *as_list(patch.get("updates"))])
        if "id" in update
    ]


def decode(record: Json, patches: Sequence[Json]) -> list[Message]:
    updates = [update for patch in patches for update in updates_in(patch)]
    messages = []
    for stored in stored_messages(record):
        for update in updates:
            if update["id"] == stored.get("id"):
                stored = _updated(stored, update)
        messages += _messages(stored)
    return messages


def _updated(stored: Json, update: Json) -> Json:
    """Apply a patch, but not where it only hides something from the model."""
    stored = dict(stored)
    if update.get("content") and not _is_masked(update["content"]):
        stored["content"] = update["content"]
    results = {as_text(c.get("id")): c.get("result") for c in parts_of(update.get("toolCalls"))}
    calls = stored["toolCalls"] = [dict(call) for call in parts_of(stored.get("toolCalls"))]
    for call in calls:
        result = results.get(as_text(call.get("id")))
        if result and not (call.get("result") and _is_masked(result)):
            call["result"] = result
    return stored


def _is_masked(content: object) -> bool:
    parts = parts_of(content)
    return any(_result(p, {}).text.startswith(_MASKS) for p in parts if "functionResponse" in p)


def _messages(stored: Json) -> list[Message]:
    parts, time = parts_of(stored.get("content")), read_time(stored.get("timestamp"))
    results = [_result(part, {}) for part in parts if "functionResponse" in part]
    if stored.get("type") == "gemini":
        calls = parts_of(stored.get("toolCalls"))
        first = Message("assistant", _response_blocks(stored, parts, calls), time)
        results = [block for call in calls for block in _call_results(call)]
    elif stored.get("type") != "user":
        first = Message("system", [Block("context", as_text(p.get("text"))) for p in parts], time)
    elif "edgarOpensTurn" in stored:
        blocks = [carried_block(part) for part in parts if part.get("text") != LEAD_IN]
        first = Message("user", blocks, time, opens_turn=stored["edgarOpensTurn"] is True)
        first.keeps = 0 if stored.get("edgarCompaction") else None
    else:
        first = prompt([] if results else list(_prompt_blocks(stored, parts)), time)
    return [first, Message("tool", results, time)]


def _prompt_blocks(stored: Json, parts: list[Json]) -> Iterator[Block]:
    shown = "".join(as_text(part.get("text")) for part in parts_of(stored.get("displayContent")))
    if is_slash_command(shown):  # The content is what a custom command expanded to.
        yield Block("command", shown)
        yield Block("context", "".join(as_text(part.get("text")) for part in parts))
        return
    attached: list[str] = []
    for part in parts:
        if "inlineData" in part:
            yield from pictures([part])
        elif attached:
            attached.append(as_text(part.get("text")))
        else:
            typed, start, rest = as_text(part.get("text")).partition(FILES_START)
            *injected, last = peel(typed.rstrip() if start else typed, _INJECTED)
            yield from (*injected, Block(_kind_of(last.text), last.text))
            if start:
                attached += [start, rest]
    yield Block("attachment", "".join(attached))


def _kind_of(text: str) -> Kind:
    if is_slash_command(text) or text.strip() == "?" or text.startswith(_SHELL_ESCAPE):
        return "command"
    return "context" if text.startswith(_NOTICES) else "typed"


def _response_blocks(stored: Json, parts: list[Json], calls: list[Json]) -> list[Block]:
    thoughts = [_thought(thought) for thought in parts_of(stored.get("thoughts"))]
    thoughts = thoughts or [as_text(part.get("text")) for part in parts if part.get("thought")]
    text = "".join(as_text(part.get("text")) for part in parts if not part.get("thought"))
    asked = calls or [as_object(part["functionCall"]) for part in parts if "functionCall" in part]
    return [
        Block("thinking", "\n\n".join(thoughts)),
        reply(text),
        *(tool_call(call.get("id"), call.get("name"), call.get("args")) for call in asked),
    ]


def _thought(thought: Json) -> str:
    return f"{as_text(thought.get('subject'))}\n{as_text(thought.get('description'))}".strip()


def _call_results(call: Json) -> list[Block]:
    parts = parts_of(call.get("result") or None)
    # A patch gives each call the results of all the calls in its response.
    ids = [as_object(part.get("functionResponse")).get("id") for part in parts]
    start = ids.index(call.get("id")) if call.get("id") in ids else 0
    attached = takewhile(lambda part: "functionResponse" not in part, parts[start + 1 :])
    return [_result(parts[start], call), *pictures([parts[start], *attached])] if parts else []


def _result(part: Json, call: Json) -> Block:
    answer = as_object(part.get("functionResponse"))
    response = answer.get("response", part.get("text"))
    failed = call.get("status") in ("error", "cancelled")
    if isinstance(response, dict):
        failed |= "error" in response
        response = response.get("output", response.get("error", response))
    text = as_text(response)
    return tool_result(call.get("id") or answer.get("id"), text, failed, exit_code_in(text))
