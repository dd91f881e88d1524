"""Taking apart the text and content lists that several agents write alike."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from edgar.base.files import file_inside
from edgar.transcript.codec import loads
from edgar.transcript.model import Block, Json, Kind, as_text, image, image_from_url
from edgar.transcript.reader import Spill

_QUOTED_ANSWER = r'(?s)"="(.*?)"(?=, "|\. You can now continue|\.?$)'
_LONGEST_ANSWERS = 20_000


def parts_of(content: object) -> list[Json]:
    """Return a message's content as a list of parts, whether it is one, or a string."""
    if content is None:
        return []
    items = content if isinstance(content, list) else [content]
    return [
        item if isinstance(item, dict) else {"type": "text", "text": as_text(item)}
        for item in items
    ]


def picture(part: Json) -> Block | None:
    """The image in a content part, in any agent's spelling."""
    if part.get("type") not in ("image", "input_image", "local_image"):
        return None
    source = part.get("source")
    if isinstance(source, dict):
        return image(source.get("media_type"), source.get("data"))
    if "image_url" in part:
        return image_from_url(part["image_url"])
    return image(part.get("mimeType"), part.get("data"))


def text_and_images(content: object) -> tuple[str, list[Block]]:
    if isinstance(content, str):
        return content, []
    texts, images = [], []
    for part in parts_of(content):
        block = picture(part)
        if block:
            images.append(block)
        else:
            texts.append(as_text(part.get("text", part)))
    return "\n".join(texts), images


def whole_output(text: str, recorded: object, spill: Spill) -> str:
    """The output from its side file if that can be read, else the part that the record has."""
    data = spill(recorded) if isinstance(recorded, str) and recorded else None
    return text if data is None else data.decode("utf-8", "replace")


def temporary_file(name: str) -> Path | None:
    """A side file in an agent's temporary folder, which may not be the one that edgar has now."""
    folders = [*map(os.environ.get, ("TMPDIR", "TEMP", "TMP")), "/tmp", "~/tmp"]
    for folder in filter(None, folders):
        found = file_inside(Path(folder).expanduser(), name)
        if found and found.name == name:
            return found
    return None


def parsed_json(value: object) -> object:
    """The value in a JSON text or blob. Text that a model got wrong stays text."""
    try:
        data = value.encode() if isinstance(value, str) else value
        return loads(data) if isinstance(data, bytes) else value
    except ValueError:
        return value


def peel(text: str, tags: Mapping[str, Kind]) -> list[Block]:
    """Split the injected elements at the start of a prompt from what the person typed."""
    if "<" not in text:
        return [Block("typed", text)]
    blocks, position = [], 0
    opener = re.compile(r"\s*<([\w-]{1,40})(?: [^<>]*)?>")
    while (opening := opener.match(text, position)) and opening[1] in tags:
        closing = f"</{opening[1]}>"
        end = text.find(closing, opening.end())
        end = len(text) if end < 0 else end + len(closing)
        blocks.append(Block(tags[opening[1]], text[position:end].strip()))
        position = end
    return [*blocks, Block("typed", text[position:].lstrip() if position else text)]


def element(text: str, tag: str) -> str:
    """The text between the first `<tag>` and the last `</tag>`."""
    _, found, rest = text.partition(f"<{tag}>")
    inner, closed, _ = rest.rpartition(f"</{tag}>")
    return (inner if closed else rest).strip("\n") if found else ""


def is_slash_command(text: str) -> bool:
    """`/help` is one. A prompt that starts with a path, such as `/tmp/x is empty`, is not."""
    return re.match(r"\s*/[\w:.-]+(?:\s|$)", text) is not None


def answer_text(answer: object) -> str:
    """The answer to one question in a dialog: a text, or a list where several were chosen."""
    choices = answer if isinstance(answer, list) else [answer]
    return ", ".join(choice.strip() for choice in choices if isinstance(choice, str))


def quoted_answers(output: str) -> str:
    """The answers in a text that tells the model of them as `"question"="answer"`."""
    return "\n".join(re.findall(_QUOTED_ANSWER, output[:_LONGEST_ANSWERS]))


def shell_escape(command: object, output: str, exit_code: object) -> Block:
    block = Block("command", f"!{as_text(command)}\n{output}".rstrip())
    block.exit_code = exit_code if type(exit_code) is int else None
    block.failed = bool(block.exit_code)
    return block


def exit_code_in(output: str) -> int | None:
    """The exit status that a tool wrote at the start or the end of its output."""
    pattern = r"(?m)^(?:Exit [cC]ode:?|(?:Process|Command) exited with code) (-?\d{1,9})$"
    found = re.search(pattern, output[:300]) or re.search(pattern, output[-60:])
    return int(found[1]) if found else None
