"""The message parts of Gemini's API, which Gemini CLI and Qwen Code both store."""

from __future__ import annotations

from edgar.agents.carried import unwrap, wrap
from edgar.agents.content import parts_of
from edgar.transcript.model import Block, Json, as_object, as_text, image

#: Opens the content of the files that a prompt names with `@`.
FILES_START = "--- Content from referenced files ---"


def pictures(parts: list[Json]) -> list[Block]:
    """The pictures among the parts, and inside their tool results."""
    nested = [as_object(part.get("functionResponse")).get("parts") for part in parts]
    inner = [part for content in nested for part in parts_of(content)]
    found = (part.get("inlineData") for part in (*parts, *inner))
    return [image(data.get("mimeType"), data.get("data")) for data in found if type(data) is dict]


def part_for(block: Block) -> Json:
    if block.kind == "tool_call":
        return {"functionCall": {"id": block.call_id, "name": block.name, "args": block.arguments}}
    if block.kind == "image":
        return {"inlineData": {"mimeType": block.media_type, "data": block.data}}
    return {"text": wrap(block)}


def carried_block(part: Json) -> Block:
    """The block that `part_for` was given, on the person's side."""
    text = as_text(part.get("text"))
    return next(iter(pictures([part])), None) or unwrap(text) or Block("typed", text)


def function_response(call: Block, result: Block) -> Json:
    response = {"error" if result.failed else "output": result.text}
    return {"id": call.call_id, "name": call.name, "response": response}
