"""The messages in Codex's records."""

from __future__ import annotations

import re
from collections.abc import Sequence

from edgar.agents.carried import reply, unwrap
from edgar.agents.codex.calls import CALLS, OUTPUTS, call_block, nested_call, output_blocks
from edgar.agents.content import (
    element,
    exit_code_in,
    parts_of,
    peel,
    picture,
    shell_escape,
    text_and_images,
)
from edgar.base.when import read_time
from edgar.transcript.model import (
    Block,
    EncryptedSummary,
    Json,
    Kind,
    Message,
    as_list,
    as_object,
    as_text,
    image_from_url,
    prompt,
    request,
    summary,
    tool_call,
    tool_result,
)
from edgar.transcript.reader import required

PROMPT_EVENTS = ("user_message", "UserMessage")
REPLY_EVENTS = ("agent_message", "AgentMessage")
#: Elements that the apps put into a prompt, or send as one.
_INJECTED: dict[str, Kind] = dict.fromkeys(
    (
        *("environment_context", "in-app-browser-context", "system_instruction", "hook_prompt"),
        *("subagent_notification", "turn_aborted", "heartbeat", "goal_context", "user_action"),
    ),
    "context",
)
_PLAN_STARTS = ("PLEASE IMPLEMENT THIS PLAN:\n", "A previous agent produced the plan below")


def payload_of(record: Json) -> Json:
    """Files from before September 2025 have bare items, with no envelope."""
    return required(record, "payload", dict) if "payload" in record else record


def event_of(payload: Json) -> Json:
    """An event's own fields, in the legacy or the paginated spelling."""
    return required(payload, "item", dict) if payload.get("type") == "item_completed" else payload


def decode(record: Json, companions: Sequence[Json]) -> list[Message]:
    kind, payload = record.get("type"), payload_of(record)
    time = read_time(record.get("timestamp"))
    companion = event_of(payload_of(companions[0])) if companions else None
    if kind == "event_msg":
        return _event(event_of(payload), time, companion)
    if kind == "compacted":
        return [_compaction(payload, time)]
    return _item(payload, time, companion)


def _compaction(payload: Json, time: float) -> Message:
    text = as_text(payload.get("message"))
    if text:
        return summary(text, time)
    message = summary("[Compacted by the model.]", time)
    items = [as_object(item) for item in as_list(payload.get("replacement_history"))]
    # The next session gets new instructions. An old brief could hold facts since forgotten.
    wanted = [item for item in items if "role" not in item or _message(item, time).said]
    has_summary = any("encrypted_content" in item for item in wanted)
    message.encrypted = EncryptedSummary("codex", wanted if has_summary else [])
    return message


def _event(event: Json, time: float, item: Json | None) -> list[Message]:
    if event.get("type") not in (*PROMPT_EVENTS, *REPLY_EVENTS):
        return nested_call(event, time)
    spoken = [part for part in parts_of(event.get("content")) if "text" in part or picture(part)]
    text, images = text_and_images(event.get("message", spoken))
    if event["type"] in REPLY_EVENTS:
        return [Message("assistant", [reply(text)], time)]
    if item is not None:  # The item has the pictures themselves, where the event has paths.
        images = text_and_images(item.get("content"))[1]
    images = images or [image_from_url(url) for url in as_list(event.get("images"))]
    return [prompt([*_prompt_blocks(text), *images], time)]


def _prompt_blocks(text: str) -> list[Block]:
    """The editor extension and the app put open files, selections and pages before the prompt."""
    carried = unwrap(text)
    if carried:
        return [carried]
    blocks = []
    heading = "## My request" in text and re.search(r"(?m)^## My request( for Codex)?:", text)
    if heading:
        before = text[: heading.start()].strip()
        # People write such a heading too, but their own first heading seldom ends in a colon.
        opening = r"$|<[\w-]+[ >]|##? " if heading[1] else r"<[\w-]+[ >]|##? .*:\r?(?:\n|$)"
        if re.match(opening, before):
            text = text[heading.end() :].strip()
            # Files or review comments can be sent without a word, and are then the request.
            blocks.append(Block("context", before) if text else request("context", before))
    if text.startswith(_PLAN_STARTS):
        return [*blocks, request("context", text)]
    return [*blocks, *peel(text, _INJECTED)]


def _item(item: Json, time: float, event: Json | None) -> list[Message]:
    kind, call_id = item.get("type"), item.get("call_id") or item.get("id")
    if kind == "message":
        return [_message(item, time)]
    if kind == "agent_message":
        return [_message_from_agent(item, time)]
    if kind == "reasoning":
        parts = parts_of(item.get("summary")) + parts_of(item.get("content"))
        return [Message("assistant", [Block("thinking", text_and_images(parts)[0])], time)]
    if kind in CALLS:
        return [Message("assistant", [call_block(item)], time)]
    if kind in OUTPUTS:
        return [Message("tool", output_blocks(item, event), time)]
    if kind == "web_search_call":  # The service ran it, and its result is not recorded.
        call_id = call_id or f"search_{int(time * 1000)}"
        return [
            Message("assistant", [tool_call(call_id, "web_search", item.get("action"))], time),
            Message("tool", [tool_result(call_id, as_text(item.get("status")))], time),
        ]
    return []


def _message_from_agent(item: Json, time: float) -> Message:
    """A subagent's task, or its answer to its caller."""
    parts = parts_of(item.get("content"))
    text = "".join(as_text(part.get("text", part.get("encrypted_content"))) for part in parts)
    head, found, body = text.partition("\nPayload:\n")
    if re.fullmatch(r"\s*gAAAA[\w=-]+\s*", body):  # The service has encrypted it.
        body = f"[An encrypted message for {as_text(item.get('recipient'))}]"
    if found and "Message Type: NEW_TASK" in head:
        return prompt([request("context", body)], time)
    sender = as_text(item.get("author")) or "An agent"
    return Message("user", [Block("context", f"{sender}: {body if found else text}")], time)


def _message(item: Json, time: float) -> Message:
    role = item.get("role")
    if role != "user":
        text, images = text_and_images(item.get("content"))
        if role == "assistant":
            return Message("assistant", [reply(text), *images], time)
        return Message("system", [Block("context", text)], time)
    metadata = as_object(item.get("internal_chat_message_metadata_passthrough"))
    kinds = [as_text(kind) for kind in as_list(metadata.get("content_item_kinds"))]
    injected = bool(kinds) and not any(kind.startswith("user.") for kind in kinds)
    parts = parts_of(item.get("content"))
    return prompt([block for part in parts for block in _user_blocks(part, injected)], time)


def _user_blocks(part: Json, injected: bool) -> list[Block]:
    text = as_text(part.get("text"))
    found = picture(part) or unwrap(text)
    if found:
        return [found]
    if text.startswith("<user_shell_command>"):
        result = element(text, "result")
        output = result.partition("Output:\n")[2]
        return [shell_escape(element(text, "command"), output, exit_code_in(result))]
    if injected or _looks_injected(text):
        return [Block("context", text)]
    return _prompt_blocks(text)


def _looks_injected(text: str) -> bool:
    if text.startswith("# AGENTS.md instructions"):
        return True
    wrapped = text.startswith("<") and text.rstrip().endswith(">")
    return wrapped and re.match(r"</?(\w{1,40}_\w{1,40}|skill|image)\b", text) is not None
