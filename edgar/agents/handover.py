"""A history put into the shape that every model API takes, whichever agent it came from."""

from __future__ import annotations

import base64
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from edgar.agents.carried import INTERRUPTED
from edgar.base.brief import BRIEF_HEADING
from edgar.base.text import count
from edgar.transcript.blocks import for_a_model
from edgar.transcript.flags import CALL, PROMPT, REPLY, SUMMARY, TYPED
from edgar.transcript.history import Ref, sent_to_model
from edgar.transcript.model import Block, EncryptedSummary, Message, image, tool_call, tool_result

MAX_OUTPUT_CHARACTERS = 100_000
#: With an agent's own prompt and tools, more than this overflows a 200,000-token window.
ROOMY_TOKENS = 160_000
_LEAST_ABRIDGED_TOKENS = 10_000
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
    BRIEF_HEADING,
)
_NOTES = {
    "thinking": ("reasoning block", "Left out: {}, which only the model that wrote them can use."),
    "set-up": ("injected note", "Left out: {} of the earlier agent. The next one adds its own."),
    "image": ("picture", "Left out: {}, missing, over 5 MB, or of a type that models refuse."),
    "person only": ("message", "Left out: {} that you kept from the model."),
    "unanswered": ("tool call", "Marked as interrupted: {} without a result."),
    "orphan": ("tool result", "Carried as plain text: {} without a call."),
    "long": ("tool result", f"Cut in the middle: {{}} over {MAX_OUTPUT_CHARACTERS:,} characters."),
}


class Input:
    """What reaches the model from the person's side, typed or not."""

    def __init__(self, opens_turn: bool = False) -> None:
        self.blocks: list[Block] = []
        self.opens_turn = opens_turn

    @property
    def spoken(self) -> list[Block]:
        """The blocks that make up the request, or the words typed in mid-turn."""
        return [block for block in self.blocks if _is_spoken(block)]

    @property
    def injected(self) -> list[Block]:
        return [block for block in self.blocks if not _is_spoken(block)]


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
        self.encrypted: EncryptedSummary | None = None
        #: It starts with the requests and final replies that an encrypted summary stood for.
        self.abridged = False
        self.steps: list[Input | Response] = []
        self._changes: Counter[str] = Counter()
        self._ids: set[str] = set()
        #: By the id that the source used, which need not be unique: the calls that wait.
        self._waiting: dict[str, list[tuple[Response, str]]] = {}
        for message in messages:
            if message.keeps is not None and not self.steps and not self.summary:
                self.summary = "\n\n".join(block.text for block in message.blocks)
                self.encrypted = message.encrypted
            elif not message.person_only:
                self._add(message)
            else:
                self._changes["person only"] += 1
                if message.role == "tool":  # Its call still needs an answer.
                    self._add(for_a_model(message))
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
        if self.abridged:
            notes.append(
                "It was compacted into a summary that only its own agent can read. "
                "Of the turns before that, the requests and the final replies go along."
            )
        for change, (noun, words) in _NOTES.items():
            if self._changes[change]:
                notes.append(words.format(count(self._changes[change], noun)))
        tokens = self.tokens
        if tokens > ROOMY_TOKENS:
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
                result = self._answer(block)
                if result is None:
                    said.blocks.append(Block("context", f"A tool's output:\n{self._cut(block)}"))
            elif block.kind == "image":
                self._add_picture(block, result, said)
            else:
                said.blocks.append(block)
        if said.blocks:
            self._add_input(said, message.opens_turn)

    def _add_picture(self, block: Block, result: list[Block] | None, said: Input) -> None:
        picture = self._picture(block)
        if picture:
            (result or said.blocks).append(picture)
        elif not result:
            said.blocks.append(Block("context", "[A picture was here.]"))

    def _add_input(self, said: Input, opens_turn: bool) -> None:
        said.opens_turn = opens_turn and bool(said.spoken)
        if said.opens_turn:
            self._end_turn()
        self.steps.append(said)

    def _respond(self, block: Block) -> None:
        if not self.steps and not self.summary:
            opening = Input()
            opening.blocks.append(Block("context", "[The session starts here.]"))
            self.steps.append(opening)
        response = self.steps[-1] if self.steps else None
        if not isinstance(response, Response) or response.results:
            response = Response()
            self.steps.append(response)
        if block.kind == "tool_call":
            original, block = block.call_id, self._portable(block)
            waiting = [call for call in self._waiting.get(original, ()) if call[0] is response]
            self._waiting[original] = [*waiting, (response, block.call_id)]
        response.blocks.append(block)

    def _portable(self, call: Block) -> Block:
        call_id, number = call.call_id, len(self._ids)
        while call_id in self._ids or not re.fullmatch(_CALL_ID, call_id):
            number += 1
            call_id = f"call_edgar_{number}"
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
            if isinstance(step, Response) or any(block.said for block in step.blocks):
                filler = Response()
                filler.blocks.append(Block("reply", INTERRUPTED))
                self.steps.append(filler)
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


def hand_over(refs: Sequence[Ref], agent: str) -> Handover:
    """What `agent` needs to go on from those messages."""
    sent = sent_to_model(refs)
    encrypted = sent[0].load().encrypted if sent else None
    if encrypted is None or (encrypted.agent == agent and encrypted.items):
        return Handover(ref.load() for ref in sent)
    later = [ref.load() for ref in sent[1:]]
    room = max(_LEAST_ABRIDGED_TOKENS, ROOMY_TOKENS - Handover(later).tokens)
    handover = Handover([*_abridged(refs[: refs.index(sent[0])], room), *later])
    handover.abridged = True
    return handover


def _abridged(refs: Sequence[Ref], tokens: int) -> list[Message]:
    """Each turn's requests and last reply, from the latest back, as far as they fit."""
    messages = []
    room, has_reply = tokens * _BYTES_PER_TOKEN, False
    for ref in reversed(refs):
        is_last_reply = ref.flags & (REPLY | CALL) == REPLY and not has_reply
        if is_last_reply or ref.flags & (PROMPT | TYPED | SUMMARY):
            message = ref.load()
            message.blocks = [b for b in message.blocks if b.said or b.kind == "summary"]
            room -= sum(len(block.text.encode()) for block in message.blocks)
            if room < 0:
                break
            if not message.encrypted:
                message.keeps = None
                messages.append(message)
        has_reply = (has_reply or is_last_reply) and not ref.flags & PROMPT
    return messages[::-1]


def _is_spoken(block: Block) -> bool:
    return block.kind in ("typed", "image") or block.in_conversation


def _is_set_up(block: Block, message: Message) -> bool:
    return message.role != "user" or block.text.lstrip().startswith(_SET_UP)
