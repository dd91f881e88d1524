"""The message parts of Gemini's API, which Gemini CLI and Qwen Code both store."""

from __future__ import annotations

from edgar.agents.content import parts_of
from edgar.transcript.model import Block, Json, as_object, image

#: Opens the content of the files that a prompt names with `@`.
FILES_START = "--- Content from referenced files ---"


def pictures(parts: list[Json]) -> list[Block]:
    """The pictures among the parts, and inside their tool results."""
    nested = [as_object(part.get("functionResponse")).get("parts") for part in parts]
    inner = [part for content in nested for part in parts_of(content)]
    found = (part.get("inlineData") for part in (*parts, *inner))
    return [image(data.get("mimeType"), data.get("data")) for data in found if type(data) is dict]
