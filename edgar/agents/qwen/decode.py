"""The messages in Qwen Code's records."""

from __future__ import annotations

import re
from collections.abc import Iterator

from edgar.agents.carried import reply, unwrap
from edgar.agents.content import exit_code_in, parts_of, peel, whole_output
from edgar.agents.gemini.parts import FILES_START, pictures
from edgar.base.when import read_time
from edgar.transcript.model import (
    Block,
    Json,
    Kind,
    Message,
    as_object,
    as_text,
    prompt,
    summary,
    tool_call,
    tool_result,
)
from edgar.transcript.reader import Spill, required

MID_TURN = "mid_turn_user_message"
#: The model's made-up answer to a summary.
ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
_INJECTED: dict[str, Kind] = {"system-reminder": "context"}
_HOOK_CONTEXT = "<qwen:user-prompt-submit-context>"
_FILES_END = "--- End of content ---"
_RESUME_ORDER = "\n\nResume the prior task using the summary above."
_SPILLED = r"(?:The full output has been|Full output) saved to: (.+)"


def decode(record: Json, spill: Spill) -> list[Message]:
    kind, time = record.get("type"), read_time(record.get("timestamp"))
    if kind == "system":
        return _system_messages(record, time)
    if kind == "assistant":  # One that only counts tokens has no message.
        return [Message("assistant", _response_blocks(parts_in(record.get("message"))), time)]
    parts = parts_in(required(record, "message", dict))
    if kind == "tool_result":
        return [Message("tool", _result_blocks(record, parts, spill), time)]
    if not _is_from_a_person(record):
        return [Message("user", [Block("context", _text_of(parts)), *pictures(parts)], time)]
    message = prompt(list(_prompt_blocks(record, parts)), time)
    message.opens_turn &= record.get("subtype") != MID_TURN
    return [message]


def parts_in(message: object) -> list[Json]:
    return parts_of(as_object(message).get("parts"))


def _text_of(parts: list[Json]) -> str:
    return "\n".join(as_text(part["text"]) for part in parts if "text" in part)


def _is_from_a_person(record: Json) -> bool:
    """Notifications, timers and goals have subtypes of their own."""
    is_plain = record.get("subtype") in (None, MID_TURN, "realtime_message")
    return is_plain and record.get("provenance", "real_user") == "real_user"


def _prompt_blocks(record: Json, parts: list[Json]) -> Iterator[Block]:
    """One part was typed. `displayText` has that without what the client put around it."""
    shown = as_text(as_object(record.get("systemPayload")).get("displayText"))
    has_typed = False
    attached: list[str] = []
    for part in parts:
        text = as_text(part.get("text"))
        if "inlineData" in part:
            yield from pictures([part])
        elif attached or text.strip() == FILES_START:
            attached.append(text)
            if text.strip() == _FILES_END:
                yield Block("attachment", "".join(attached).strip())
                attached = []
        elif carried := unwrap(text):
            yield carried
        elif has_typed or text.startswith(_HOOK_CONTEXT):
            yield Block("context", text)
        else:
            *injected, typed = peel(text, _INJECTED)
            has_typed = bool(typed.text.strip())
            yield from injected
            yield Block("typed", shown) if has_typed and shown else typed
    yield Block("attachment", "".join(attached).strip())


def _response_blocks(parts: list[Json]) -> list[Block]:
    blocks = []
    for part in parts:
        text = as_text(part.get("text"))
        if "functionCall" in part:
            call = as_object(part["functionCall"])
            blocks.append(tool_call(call.get("id"), call.get("name"), call.get("args")))
        else:
            blocks += pictures([part]) or [
                Block("thinking", text) if part.get("thought") else reply(text)
            ]
    return blocks


def _result_blocks(record: Json, parts: list[Json], spill: Spill) -> list[Block]:
    outcome = as_object(record.get("toolCallResult"))
    blocks = []
    for part in parts:
        if "functionResponse" in part:
            blocks.append(_result(as_object(part["functionResponse"]), outcome, spill))
        blocks += [*pictures([part]), Block("context", as_text(part.get("text")))]
    return blocks


def _result(answer: Json, outcome: Json, spill: Spill) -> Block:
    response, shown = answer.get("response"), as_object(outcome.get("resultDisplay"))
    failed = outcome.get("status") in ("error", "cancelled") or "error" in as_object(response)
    if isinstance(response, dict):
        response = response.get("output", response.get("error", response))
    text = as_text(response)
    exit_code = shown.get("exitCode", exit_code_in(text))
    spilled = re.search(_SPILLED, text[:1000])
    text = whole_output(text, spilled and spilled[1].strip(), spill)
    return tool_result(answer.get("id") or outcome.get("callId"), text, failed, exit_code)


def _system_messages(record: Json, time: float) -> list[Message]:
    subtype, payload = record.get("subtype"), as_object(record.get("systemPayload"))
    if subtype == "chat_compression":
        return _summary_in(parts_of(payload.get("compressedHistory")), time)
    if subtype != "slash_command":
        return []
    if payload.get("phase") == "invocation":
        return [Message("user", [Block("command", as_text(payload.get("rawCommand")))], time)]
    output = _text_of(parts_of(payload.get("outputHistoryItems")))
    return [Message("user", [Block("command", output)], time)]


def _summary_in(history: list[Json], time: float) -> list[Message]:
    """A compression that only drops old tool output has no summary."""
    for position, content in enumerate(history[1:], 1):
        if _text_of(parts_in(content)) == ACKNOWLEDGEMENT:
            text, resumes, _ = _text_of(parts_in(history[position - 1])).partition(_RESUME_ORDER)
            message = summary(text, time)
            if not resumes:  # Early versions keep the latest messages as they are.
                message.keeps = len(history) - position - 1
            return [message]
    return []
