"""What one request of a chat in VS Code means: the prompt, and the parts of its response."""

from __future__ import annotations

import re
from collections.abc import Iterator

from edgar.agents.copilot_vscode.calls import Calls
from edgar.agents.editors import inside, path_of
from edgar.agents.steps import Step, Tokens
from edgar.base.when import read_time
from edgar.transcript.file import file_name
from edgar.transcript.model import (
    Block,
    Json,
    Message,
    as_list,
    as_object,
    as_text,
    image,
    prompt,
    request,
    summary,
)
from edgar.transcript.usage import tokens

_CANCELLED, _FAILED = 2, 3
_COMMAND_PARTS = ("slash", "subcommand", "prompt")
#: Attachments that the editor adds to every prompt.
_AUTOMATIC = ("promptText", "workspace")


def request_steps(asked: Json) -> Iterator[Step]:
    time = read_time(asked.get("timestamp"))
    metadata = as_object(inside(asked, "result", "metadata"))
    yield Step(prompt(_prompt_blocks(asked), time))
    if text := as_text(inside(metadata, "summary", "text")):
        # It was made while this request ran, and the model was still sent the prompt.
        compaction = summary(text, time)
        compaction.keeps = 1
        yield Step(compaction)
    yield from (Step(message) for message in _response(asked, metadata) if message.blocks)
    error = as_object(inside(asked, "result", "errorDetails"))
    state = inside(asked, "modelState", "value")
    is_cancelled = state == _CANCELLED or asked.get("isCanceled") is True
    notice = "" if is_cancelled else as_text(error.get("message"))
    ended = read_time(inside(asked, "modelState", "completedAt"))
    model = metadata.get("resolvedModel") or as_text(asked.get("modelId")).rpartition("/")[2]
    yield Step(
        Message("assistant", [Block("context", notice)], ended),
        model=as_text(model),
        tokens=_tokens(asked, metadata),
        cut_short=is_cancelled or (state == _FAILED and not notice),
    )


def _tokens(asked: Json, metadata: Json) -> Tokens | None:
    sent = tokens(asked, "promptTokens") or tokens(metadata, "promptTokens")
    output = tokens(asked, "completionTokens") or tokens(metadata, "outputTokens")
    key = f"{asked.get('requestId')} {asked.get('timestamp')}"
    return Tokens(key, sent, 0, output) if sent or output else None


def _prompt_blocks(asked: Json) -> list[Block]:
    message = asked["message"]
    text = as_text(message.get("text") if isinstance(message, dict) else message)
    if asked.get("isSystemInitiated") or asked.get("confirmation"):
        return [Block("context", text)]
    parts = map(as_object, as_list(inside(message, "parts")))
    is_command = any(part.get("kind") in _COMMAND_PARTS for part in parts)
    variables = map(as_object, as_list(inside(asked, "variableData", "variables")))
    attached = [v for v in variables if not v.get("automaticallyAdded")]
    return [
        request("command", text) if is_command else Block("typed", text),
        *(_attachment(each) for each in attached if each.get("kind") not in _AUTOMATIC),
    ]


def _attachment(variable: Json) -> Block:
    value = variable.get("value")
    if variable.get("kind") == "image":
        return image(variable.get("mimeType"), inside(value, "$base64"))
    content = variable.get("code") or value
    path = path_of(as_object(inside(value, "uri") or value))
    name = path or as_text(variable.get("name"))
    return Block("attachment", f"{name}\n{content}" if isinstance(content, str) else name)


def _response(asked: Json, metadata: Json) -> Iterator[Message]:
    response = asked.get("response")
    listed = [response] if isinstance(response, str) else as_list(response)
    parts = [part if isinstance(part, dict) else {"value": part} for part in listed]
    calls = Calls(parts, metadata, as_text(asked.get("requestId")))
    blocks: list[Block] = []
    for number, part in enumerate(parts):
        if made := calls.at(number):
            yield Message("assistant", [*_without_empty_fences(blocks), made[0]])
            yield Message("tool", made[1:])
            blocks = []
        elif block := _text_block(part):
            if blocks and blocks[-1].kind == block.kind:
                blocks[-1].text += block.text if block.kind == "reply" else f"\n{block.text}"
            else:
                blocks.append(block)
    yield Message("assistant", _without_empty_fences(blocks))


def _text_block(part: Json) -> Block | None:
    kind, value = part.get("kind"), part.get("value")
    if kind is None:
        return Block("reply", as_text(value))
    if kind == "markdownContent":
        return Block("reply", as_text(inside(part, "content", "value") or value))
    if kind == "inlineReference":
        return Block("reply", _reference(part))
    if kind == "thinking":
        text = "".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
        return Block("thinking", text) if text.strip() else None
    if kind == "warning":
        return Block("context", as_text(inside(part, "content", "value")))
    return None


def _reference(part: Json) -> str:
    """A link to a file or a symbol, as the editor shows it."""
    target = part.get("inlineReference")
    name = part.get("name") or inside(target, "name")
    return as_text(name) or file_name(path_of(inside(target, "uri") or target))


def _without_empty_fences(blocks: list[Block]) -> list[Block]:
    """The editor draws an edit inside a code fence, which is left with nothing in it."""
    for block in blocks:
        if block.kind == "reply":
            block.text = _tidied(block.text)
    return blocks


def _tidied(text: str) -> str:
    text = re.sub(r"\n(`{3,})\w*\n\s*\1\n", "\n", text)
    if len(re.findall(r"(?m)^`{3,}", text)) % 2:
        text = re.sub(r"\A\s*`{3,}\n|\n`{3,}\w*\s*\Z", "", text, count=1)
    return text.strip("\n")
