"""The messages in Qwen Code's records."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from edgar.agents.carried import reply
from edgar.agents.content import answer_text, exit_code_in, parts_of, peel, whole_output
from edgar.agents.gemini.parts import FILES_START, carried_block, pictures
from edgar.base.when import read_time
from edgar.transcript.model import (
    Block,
    Json,
    Kind,
    Message,
    as_object,
    as_text,
    prompt,
    request,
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
_SPILLED = r"(?:Tool output was too large|<persisted-output>).*\n.*saved to: (.+)"
_SHELL_HEAD = r"(?s)Command: .*?\nDirectory: [^\n]*\nOutput: "
#: The lines after a command's output that say nothing.
_SHELL_FILLER = r"\n(?:(?:Error|Signal|Exit Code): (?:\(none\)|0)|Process Group PGID: .*)(?=\n|$)"


def decode(record: Json, spill: Spill, commands: Sequence[Json]) -> list[Message]:
    """`commands` has the slash command that a prompt was expanded from, if there is one."""
    kind, time = record.get("type"), read_time(record.get("timestamp"))
    if kind == "system":
        return _system_messages(record, time)
    if kind == "assistant":  # One that only counts tokens has no message.
        return [Message("assistant", _response_blocks(parts_in(record.get("message"))), time)]
    parts = parts_in(required(record, "message", dict))
    if kind == "tool_result":
        return [Message("tool", _result_blocks(record, parts, spill), time)]
    if record.get("edgarCarried"):
        blocks = [carried_block(part) for part in parts]
    elif commands or not _is_from_a_person(record):
        typed = [as_text(payload_of(command).get("rawCommand")) for command in commands]
        blocks = [request("command", text) for text in typed]
        blocks += [Block("context", _text_of(parts)), *pictures(parts)]
    else:
        blocks = list(_prompt_blocks(record, parts))
    message = prompt(blocks, time)
    message.opens_turn &= _is_from_a_person(record) and record.get("subtype") != MID_TURN
    return [message]


def payload_of(record: Json) -> Json:
    return as_object(record.get("systemPayload"))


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
    shown = as_text(payload_of(record).get("displayText"))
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
    spilled = re.match(_SPILLED, text)
    text = whole_output(text, spilled and spilled[1].strip(), spill)
    if answer.get("name") == "run_shell_command":
        text = _shell_output(text)
    result = tool_result(answer.get("id") or outcome.get("callId"), text, failed, exit_code)
    answers = (answer_text(given.get("answer")) for given in parts_of(shown.get("answers")))
    result.answer = "\n".join(answers).strip()
    # A new file needs no patch, and that of a large one is cut short.
    if shown.get("originalContent") and not shown.get("truncatedForSession"):
        hunks = re.split(r"\n(?=@@ )", as_text(shown.get("fileDiff")).removesuffix("\n"))[1:]
        result.patch = [hunk.split("\n") for hunk in hunks]
    return result


def _shell_output(report: str) -> str:
    """What the command printed, and how it ended if that was not well."""
    head = re.match(_SHELL_HEAD, report)
    output, separator, end = report[head.end() if head else 0 :].rpartition("\nError: ")
    if not head or not separator:
        return report
    output = "" if output == "(empty)" else output
    return (output + re.sub(_SHELL_FILLER, "", separator + end)).lstrip("\n")


def _system_messages(record: Json, time: float) -> list[Message]:
    subtype, payload = record.get("subtype"), payload_of(record)
    if subtype == "chat_compression":
        return _summary_in(parts_of(payload.get("compressedHistory")), time)
    if subtype == "ui_telemetry":
        return _error_in(as_object(payload.get("uiEvent")), time)
    if subtype != "slash_command" or payload.get("sentToModel"):
        return []
    if payload.get("phase") == "invocation":
        return [Message("user", [Block("command", as_text(payload.get("rawCommand")))], time)]
    output = _text_of(parts_of(payload.get("outputHistoryItems")))
    return [Message("user", [Block("command", output)], time)]


def _error_in(event: Json, time: float) -> list[Message]:
    """Only the telemetry says that a turn failed. It has the failures of side requests too."""
    is_turns = "########" in as_text(event.get("prompt_id")) and not event.get("subagent_name")
    if event.get("event.name") != "qwen-code.api_error" or not is_turns:
        return []
    return [Message("assistant", [Block("context", as_text(event.get("error_message")))], time)]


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
