"""The message in one of Grok Build's updates, and in those that continue it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from edgar.agents.carried import reply, unwrap
from edgar.agents.content import (
    is_slash_command,
    parsed_json,
    picture,
    quoted_answers,
    shell_escape,
    text_and_images,
    whole_output,
)
from edgar.base.when import read_time
from edgar.transcript.model import (
    Block,
    Json,
    Message,
    as_list,
    as_object,
    as_text,
    prompt,
    request,
    summary,
    tool_call,
    tool_result,
)
from edgar.transcript.reader import Spill, required

INPUT, REPLY, THOUGHT = "user_message_chunk", "agent_message_chunk", "agent_thought_chunk"
_SUMMARY_START = "This session is being continued"
#: Where a tool's own output has its text, the fullest first.
_OUTPUT_KEYS = ("tool_output_for_prompt", "output_for_prompt", "OkayOutput", "content", "text")


def update_in(record: Json) -> Json:
    return required(required(record, "params", dict), "update", dict)


def meta_of(value: object) -> Json:
    return as_object(as_object(value).get("_meta"))


def time_of(record: Json) -> float:
    return read_time(meta_of(record.get("params")).get("agentTimestampMs")) or read_time(
        record.get("timestamp")
    )


def escaped_command(update: Json) -> object:
    """What the person typed after `!`, if the update is that."""
    return meta_of(update.get("content")).get("bash_command")


def decode(record: Json, spill: Spill, companions: Sequence[Json]) -> Message:
    update, time = update_in(record), time_of(record)
    kind, updates = update.get("sessionUpdate"), [update, *map(update_in, companions)]
    if kind == INPUT and escaped_command(update):
        result = _result(updates[-1], spill)[0] if companions else tool_result("", "")
        block = shell_escape(escaped_command(update), result.text, result.exit_code)
        return Message("user", [block], time)
    if kind == INPUT:
        return _input(updates, time)
    if kind in (REPLY, THOUGHT):
        text = "".join(as_text(required(u, "content", dict).get("text")) for u in updates)
        return Message(
            "assistant", [reply(text) if kind == REPLY else Block("thinking", text)], time
        )
    if kind == "tool_call":
        name = as_object(meta_of(update).get("x.ai/tool")).get("name") or update.get("title")
        call = tool_call(update.get("toolCallId"), name, update.get("rawInput"))
        return Message("assistant", [call], time)
    if kind == "tool_call_update":
        return Message("tool", _result(update, spill), time)
    if kind == "compaction_checkpoint":
        return summary(_summary(spill(as_text(update.get("checkpoint_file")))), time)
    error = update.get("agent_result") if update.get("stop_reason") == "error" else ""
    return Message("assistant", [Block("context", as_text(error))], time)


def _input(updates: list[Json], time: float) -> Message:
    blocks = [_input_block(update) for update in updates]
    message = prompt(blocks, time)
    marks = meta_of(updates[0]) | meta_of(updates[0].get("content"))
    message.opens_turn &= not (marks.get("interjection") or marks.get("hideFromScrollback"))
    return message


def _input_block(update: Json) -> Block:
    content = required(update, "content", dict)
    marks = meta_of(update) | meta_of(content)
    if content.get("type") in ("resource", "resource_link"):
        resource = as_object(content.get("resource", content))
        return Block("attachment", as_text(resource.get("text") or resource.get("uri")))
    text = as_text(marks.get("displayText") or content.get("text"))
    found = picture(content) or unwrap(text)
    if found:
        return found
    is_injected = marks.get("hideFromScrollback") or marks.get("displayAsCron")
    if is_injected or text.startswith("<system-reminder>"):
        return Block("context", text)
    # A prompt that edgar carried over names no model, and was no command where it was typed.
    is_command = is_slash_command(text) and "modelId" in marks
    return request("command", text) if is_command else Block("typed", text)


def _result(update: Json, spill: Spill) -> list[Block]:
    raw = as_object(update.get("rawOutput"))
    shown = [as_object(item).get("content") for item in as_list(update.get("content"))]
    text, images = text_and_images([part for part in shown if part])
    exit_code = None
    if raw.get("type") == "Bash":
        text, exit_code = text or _decoded(raw.get("output")), raw.get("exit_code")
        if raw.get("truncated"):
            text = whole_output(text, raw.get("output_file"), spill)
    elif raw.get("stdout"):  # Of a search, the screen shows only the number of matches.
        text = _decoded(raw["stdout"])
    elif not text and not images:
        text = _text_in(update.get("rawOutput"))
    result = tool_result(
        update.get("toolCallId"), text, update.get("status") == "failed", exit_code
    )
    result.answer = quoted_answers(text) if raw.get("type") == "AskUserQuestion" else ""
    return [result, *images]


def _decoded(output: object) -> str:
    """A program's output is stored as a list of bytes."""
    if isinstance(output, list):
        with suppress(TypeError, ValueError):
            return bytes(output).decode("utf-8", "replace")
    return as_text(output)


def _text_in(raw: object) -> str:
    """Each tool has a form of its own, often inside an object that names the outcome."""
    for fields in map(as_object, (raw, *as_object(raw).values())):
        for key in _OUTPUT_KEYS:
            if isinstance(fields.get(key), str):
                return as_text(fields[key])
    return as_text(raw)


def _summary(checkpoint: bytes | None) -> str:
    history = as_object(parsed_json((checkpoint or b"").decode("utf-8", "replace")))
    for message in map(as_object, as_list(history.get("compacted_history"))):
        text, _ = text_and_images(message.get("content"))
        if text.startswith(_SUMMARY_START):
            return re.sub(r"\A.*\n\nSummary:\n", "", text)
    return ""
