"""A history put into the shape that every model API takes, whichever agent it came from."""

from __future__ import annotations

import base64
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from edgar.agents.carried import INTERRUPTED
from edgar.base.text import count
from edgar.transcript.model import Block, Message, image, tool_call, tool_result

MAX_OUTPUT_CHARACTERS = 100_000
#: With an agent's own prompt and tools, more than this overflows a 200,000-token window.
ROOMY_TOKENS = 160_000
_BYTES_PER_TOKEN = 4
_TOKENS_PER_IMAGE = 1500
# The strictest of the rules that Anthropic and OpenAI document.
_CALL_ID = r"[A-Za-z0-9_-]{1,40}"
_MAX_NAME_LENGTH = 64
_MAX_IMAGE_BASE64 = 5 * 2**20
_IMAGE_TYPES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"RIFF": "image/webp",
}
#: What an agent tells its model about itself and its surroundings. The next one says its own.
_SET_UP = (
    *("<system-reminder>", "<local-command-caveat>", "Caveat: The messages below were generated"),
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions"),
    *("<session_context>", "<hook_context>"),
    # An old brief would bring back facts that have since been forgotten.
    "# Memory\nNotes that the user approved in edgar",
)
_NOTES = {
    "thinking": ("reasoning block", "Left out: {}, which only the model that wrote them can use."),
    "set-up": ("injected note", "Left out: {} of the earlier agent. The next one adds its own."),
    "image": ("picture", "Left out: {}, missing, over 5 MB, or of a type that models refuse."),
    "unanswered": ("tool call", "Marked as interrupted: {} without a result."),
    "orphan": ("tool result", "Carried as plain text: {} without a call."),
    "long": ("tool result", f"Cut in the middle: {{}} over {MAX_OUTPUT_CHARACTERS:,} characters."),
}


class Input:
    """What reaches the model from the person's side, typed or not."""

    def __init__(self, opens_turn: bool = False) -> None:
        self.blocks: list[Block] = []
        self.opens_turn = opens_turn


class Response:
    """One response of the model: replies and tool calls, and each call's result."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        #: By call id: the result, then its pictures.
        self.results: dict[str, list[Block]] = {}

    @property
    def calls(self) -> list[Block]:
        return [block for block in self.blocks if block.kind == "tool_call"]


class Handover:
    """Starts with input, each call has its result, and no turn is left hanging."""

    def __init__(self, messages: Iterable[Message]) -> None:
        #: Of the compaction that the history goes on from.
        self.summary = ""
        self.steps: list[Input | Response] = []
        self._changes: Counter[str] = Counter()
        self._ids: set[str] = set()
        #: By the id that the source used, which need not be unique: the calls that wait.
        self._waiting: dict[str, list[tuple[Response, str]]] = {}
        for message in messages:
            if message.keeps is not None and not self.steps and not self.summary:
                self.summary = "\n\n".join(block.text for block in message.blocks)
            else:
                self._add(message)
        self._finish()

    @property
    def turns(self) -> int:
        return sum(isinstance(step, Input) and step.opens_turn for step in self.steps)

    @property
    def tokens(self) -> int:
        """A rough estimate: no tokenizer fits every model."""
        size, images = len(self.summary.encode()), 0
        for block in self._all_blocks():
            size += len(block.text.encode(errors="replace"))
            images += block.kind == "image"
        return size // _BYTES_PER_TOKEN + images * _TOKENS_PER_IMAGE

    @property
    def notes(self) -> list[str]:
        """What is not carried over as it was."""
        notes = ["It was compacted, so it goes on from its summary."] if self.summary else []
        for change, (noun, words) in _NOTES.items():
            if self._changes[change]:
                notes.append(words.format(count(self._changes[change], noun)))
        if (tokens := self.tokens) > ROOMY_TOKENS:
            notes.append(
                f"Warning: at about {round(tokens, -3):,} tokens, the history is unlikely to fit "
                "a 200,000-token context window. Compact it first, or choose an earlier @TURN."
            )
        return notes

    def _all_blocks(self) -> Iterator[Block]:
        for step in self.steps:
            yield from step.blocks
            for result in step.results.values() if isinstance(step, Response) else ():
                yield from result

    def _add(self, message: Message) -> None:
        said = Input()
        result: list[Block] | None = None
        for block in message.blocks:
            if block.kind == "thinking":
                self._changes["thinking"] += 1
            elif block.kind == "context" and _is_set_up(block, message):
                self._changes["set-up"] += block.text != INTERRUPTED
            elif block.kind in ("reply", "tool_call"):
                self._respond(block)
            elif block.kind == "tool_result":
                if (result := self._answer(block)) is None:
                    said.blocks.append(Block("context", f"A tool's output:\n{self._cut(block)}"))
            elif block.kind == "image":
                if picture := self._picture(block):
                    (result or said.blocks).append(picture)
                elif not result:
                    said.blocks.append(Block("context", "[A picture was here.]"))
            else:
                said.blocks.append(block)
        if said.blocks:
            spoken = any(block.kind in ("typed", "image") for block in said.blocks)
            said.opens_turn = message.opens_turn and spoken
            if said.opens_turn:
                self._end_turn()
            self.steps.append(said)

    def _respond(self, block: Block) -> None:
        if not self.steps and not self.summary:
            self.steps.append(opening := Input())
            opening.blocks.append(Block("context", "[The session starts here.]"))
        response = self.steps[-1] if self.steps else None
        if not isinstance(response, Response) or response.results:
            self.steps.append(response := Response())
        if block.kind == "tool_call":
            original, block = block.call_id, self._portable(block)
            waiting = [call for call in self._waiting.get(original, ()) if call[0] is response]
            self._waiting[original] = [*waiting, (response, block.call_id)]
        response.blocks.append(block)

    def _portable(self, call: Block) -> Block:
        call_id, number = call.call_id, len(self._ids)
        while call_id in self._ids or not re.fullmatch(_CALL_ID, call_id):
            call_id = f"call_edgar_{(number := number + 1)}"
        self._ids.add(call_id)
        name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:_MAX_NAME_LENGTH]
        arguments = call.arguments
        if not isinstance(arguments, dict):
            arguments = {} if arguments is None else {"input": arguments}
        return tool_call(call_id, name, arguments)

    def _answer(self, block: Block) -> list[Block] | None:
        if not self._waiting.get(block.call_id):
            self._changes["orphan"] += 1
            return None
        response, call_id = self._waiting[block.call_id].pop(0)
        text = self._cut(block) if block.text.strip() else "(no output)"
        response.results[call_id] = [tool_result(call_id, text, block.failed, block.exit_code)]
        return response.results[call_id]

    def _cut(self, block: Block) -> str:
        text, half = block.text, MAX_OUTPUT_CHARACTERS // 2 - 50
        if len(text) <= MAX_OUTPUT_CHARACTERS:
            return text
        self._changes["long"] += 1
        return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"

    def _picture(self, block: Block) -> Block | None:
        """APIs refuse a whole request over one bad picture, so go by its content."""
        try:
            start = base64.b64decode(block.data, validate=True)[:4]
        except ValueError:
            start = b""
        for mark, media_type in _IMAGE_TYPES.items():
            if start.startswith(mark) and len(block.data) <= _MAX_IMAGE_BASE64:
                return image(media_type, block.data)
        self._changes["image"] += 1
        return None

    def _end_turn(self) -> None:
        """Give a turn that broke off the reply that it lacks."""
        for step in reversed(self.steps):
            if isinstance(step, Response) and not step.calls:
                return
            if isinstance(step, Response) or any(block.kind == "typed" for block in step.blocks):
                self.steps.append(filler := Response())
                filler.blocks.append(Block("reply", INTERRUPTED))
                return

    def _finish(self) -> None:
        self._end_turn()
        for step in self.steps:
            if isinstance(step, Response):
                self._changes["unanswered"] += len(step.calls) - len(step.results)
                step.results = {
                    call.call_id: step.results.get(call.call_id)
                    or [tool_result(call.call_id, INTERRUPTED, failed=True)]
                    for call in step.calls
                }


def _is_set_up(block: Block, message: Message) -> bool:
    return message.role in ("system", "assistant") or block.text.lstrip().startswith(_SET_UP)
