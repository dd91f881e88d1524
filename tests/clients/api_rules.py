"""What Anthropic's Messages API and OpenAI's Responses API refuse in a history.

The rules are those of the vendors' guides and of their error messages in public bug reports.
Nothing here comes from edgar, so that it can catch edgar's mistakes.
"""

import base64
import io
import json
import re

from PIL import Image

ANTHROPIC_WINDOW, OPENAI_WINDOW = 200_000, 272_000
#: No vendor's tokenizer runs offline. These are about the medians in docs/resume.md.
ANTHROPIC_BYTES_PER_TOKEN, OPENAI_BYTES_PER_TOKEN = 2.8, 4.0
MEDIA_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


class Refused(Exception):
    pass


def require(holds, message):
    if not holds:
        raise Refused(message)


def check(path, body, size):
    if path.endswith("/messages"):
        check_anthropic(body, size)
    elif path.endswith("/responses"):
        check_openai(body, size)


def tokens_in(body):
    """Of the whole request: the agent's own prompt and tools count too."""
    size, pictures = measured(body)
    ratio = ANTHROPIC_BYTES_PER_TOKEN if "messages" in body else OPENAI_BYTES_PER_TOKEN
    return int(size / ratio) + sum(min(1600, one.width * one.height // 750) for one in pictures)


def measured(body):
    """The bytes of its text, and its pictures."""
    size, pictures, stack = 0, [], [body]
    while stack:
        value = stack.pop()
        if isinstance(value, str):
            size += len(value.encode(errors="replace"))
        elif isinstance(value, list):
            stack += value
        elif not isinstance(value, dict):
            continue
        elif value.get("type") == "image" and "source" in value:
            pictures.append(decoded(value["source"]["media_type"], value["source"]["data"]))
        elif value.get("type") == "input_image":
            head, _, data = value["image_url"].partition(";base64,")
            pictures.append(decoded(head.removeprefix("data:"), data))
        else:
            stack += value.values()
    return size, pictures


def decoded(media_type, data):
    require(media_type in MEDIA_TYPES, f"unsupported media type {media_type}")
    try:
        picture = Image.open(io.BytesIO(base64.b64decode(data, validate=True)))
        picture.load()
    except (OSError, ValueError, SyntaxError) as error:
        raise Refused("could not process image") from error
    picture.info |= {"declared": media_type, "base64_size": len(data)}
    return picture


def blocks_of(message):
    content = message.get("content", "")
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def check_anthropic(body, size):
    require(size <= 32_000_000, "request too large")
    check_anthropic_messages(body["messages"])
    pictures = measured(body)[1]
    require(len(pictures) <= 100, "too much media")
    side = 2000 if len(pictures) > 20 else 8000
    for picture in pictures:
        require(max(picture.size) <= side, f"image dimensions exceed {side} pixels")
        require(picture.info["base64_size"] <= 5 * 2**20, "image exceeds 5 MB")
        matches = picture.info["declared"] == Image.MIME[picture.format]
        require(matches, "image does not match its media type")
    tokens = tokens_in(body)
    is_within = tokens <= ANTHROPIC_WINDOW
    require(is_within, f"prompt is too long: {tokens} tokens > {ANTHROPIC_WINDOW} maximum")


def check_anthropic_messages(messages):
    waiting, seen, role = set(), set(), None
    for message in messages:
        # The API joins messages of one role that follow each other.
        is_new_response = message["role"] == "assistant" and role != "assistant"
        require(not (is_new_response and waiting), "tool_use without a tool_result after it")
        role = message["role"]
        for block in blocks_of(message):
            if block["type"] == "tool_result":
                require(block["tool_use_id"] in waiting, "tool_result without a tool_use")
                waiting.remove(block["tool_use_id"])
                kinds = {part["type"] for part in blocks_of(block)}
                is_text = kinds <= {"text"}
                require(is_text or not block.get("is_error"), "an error must be text only")
                continue
            require(role != "user" or not waiting, "tool_result blocks must come first")
            if block["type"] == "text":
                require(block["text"].strip(), "text must not be blank")
            elif block["type"] == "tool_use":
                require(re.fullmatch("[A-Za-z0-9_-]+", block["id"]), "tool_use id is not plain")
                require(block["id"] not in seen, "tool_use ids must be unique")
                require(0 < len(block["name"]) <= 200, "tool_use name has a bad length")
                require(isinstance(block["input"], dict), "tool_use input must be an object")
                seen.add(block["id"])
                waiting.add(block["id"])
    require(not waiting, "tool_use without a tool_result after it")


def check_openai(body, size):
    require(size <= 50_000_000, "request too large")
    check_openai_items(body["input"])
    pictures = measured(body)[1]
    require(len(pictures) <= 500, "too many images")
    require(not any(getattr(one, "is_animated", False) for one in pictures), "animated image")
    tokens = tokens_in(body)
    require(tokens <= OPENAI_WINDOW, f"input of {tokens} tokens exceeds the context window")


def check_openai_items(items):
    require(len(items) <= 16_384, "input array too long")
    calls, answered = set(), set()
    for item in items:
        if item.get("type") in ("function_call", "custom_tool_call"):
            require(0 < len(item["call_id"]) <= 64, "call_id has a bad length")
            require(item["call_id"] not in calls, "duplicate call_id")
            require(re.fullmatch("[A-Za-z0-9_-]{1,64}", item["name"]), "name is not plain")
            require(len(item.get("arguments", "")) <= 2**20, "arguments too long")
            calls.add(item["call_id"])
        elif item.get("type") in ("function_call_output", "custom_tool_call_output"):
            require(item["call_id"] in calls, "no tool call found for an output")
            require(len(json.dumps(item["output"])) <= 10 * 2**20, "output too long")
            answered.add(item["call_id"])
    require(calls == answered, "no tool output found for a call")
