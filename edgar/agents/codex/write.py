"""Writing a new session for Codex: items for the model, and events for the screen."""

from __future__ import annotations

import time
import tomllib
import uuid
from collections.abc import Iterator
from pathlib import Path

from edgar.agents.carried import wrap
from edgar.agents.handover import Handover, Input, Response
from edgar.agents.writing import NewSession, Writer, data_url, window_or
from edgar.base.errors import EdgarError
from edgar.base.text import read_text
from edgar.transcript.codec import dumps
from edgar.transcript.model import Block, Json

_USUAL_WINDOW = 272_000
#: A record's type and payload.
Line = tuple[str, Json]


class CodexWriter(Writer):
    bytes_per_token = 4

    def context_window(self) -> int:
        return window_or(self._setting("model_context_window"), _USUAL_WINDOW)

    def path_for(self, session: NewSession) -> Path:
        name = time.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S", time.localtime(session.started))
        return self.agent_home / "sessions" / f"{name}-{session.id}.jsonl"

    def records(self, session: NewSession) -> Iterator[Json]:
        started = session.tick()
        header = {"id": session.id, "timestamp": started, "cwd": session.cwd, "source": "cli"}
        header |= {
            "originator": "edgar",
            "cli_version": "0.0.0",
            "model_provider": self._provider(),
        }
        yield {"timestamp": started, "type": "session_meta", "payload": header}
        lines = list(_conversation(session.handover))
        if session.title:
            lines.append(
                _event("thread_name_updated", thread_id=session.id, thread_name=session.title)
            )
        for kind, payload in lines:
            yield {"timestamp": session.tick(), "type": kind, "payload": payload}

    def _provider(self) -> str:
        """The interactive screen refuses a session whose provider is not configured."""
        return str(self._setting("model_provider") or "openai")

    def _setting(self, name: str) -> object:
        try:
            config = tomllib.loads(read_text(self.agent_home / "config.toml"))
            profile = config.get("profiles", {}).get(config.get("profile"), {})
            return profile.get(name) or config.get(name)
        except (OSError, EdgarError, ValueError, AttributeError, TypeError):
            return None  # Codex itself says best what is wrong with its settings.


def _conversation(handover: Handover) -> Iterator[Line]:
    if handover.encrypted:
        yield "compacted", {"message": "", "replacement_history": handover.encrypted.items}
        yield _event("context_compacted")
    elif handover.summary:
        summary = _message("user", [Block("summary", handover.summary)])[1]
        yield "compacted", {"message": handover.summary, "replacement_history": [summary]}
        yield _event("context_compacted")
    turn = None
    for step in handover.steps:
        if isinstance(step, Response):
            yield from _response(step)
            continue
        if step.opens_turn:
            if turn:
                yield _event("task_complete", turn_id=turn, last_agent_message=None)
            turn = str(uuid.uuid4())
            yield _event("task_started", turn_id=turn, model_context_window=None)
        yield from _input(step)
    if turn:
        yield _event("task_complete", turn_id=turn, last_agent_message=None)


def _input(step: Input) -> Iterator[Line]:
    typed = [wrap(block) for block in step.spoken if block.kind != "image"]
    images = [block for block in step.spoken if block.kind == "image"]
    if typed or step.opens_turn:
        text = "\n\n".join(typed)
        yield _message("user", [Block("typed", text), *images] if text else images)
        yield _event("user_message", message=text, images=[data_url(image) for image in images])
    elif images:
        yield _message("user", images)
    for block in step.injected:
        yield _message("user", [block])


def _response(step: Response) -> Iterator[Line]:
    for block in step.blocks:
        if block.kind == "reply":
            yield _event("agent_message", message=block.text)
            yield _message("assistant", [block])
        else:
            what = {"name": block.name, "arguments": dumps(block.arguments).decode()}
            yield "response_item", {"type": "function_call", "call_id": block.call_id, **what}
    for call in step.calls:
        blocks = step.results[call.call_id]
        output = blocks[0].text if len(blocks) == 1 else [_part("user", block) for block in blocks]
        answer = {"type": "function_call_output", "call_id": call.call_id, "output": output}
        yield _shown(call, blocks[0])
        yield "response_item", answer


def _shown(call: Block, result: Block) -> Line:
    """In this form of file, the screen replays a call only if it is an MCP server's."""
    output = {"content": [{"type": "text", "text": result.text}], "isError": result.failed}
    return _event(
        "mcp_tool_call_end",
        call_id=call.call_id,
        invocation={"server": "earlier", "tool": call.name, "arguments": call.arguments},
        duration={"secs": 0, "nanos": 0},
        result={"Ok": output},
    )


def _event(kind: str, **fields: object) -> Line:
    return "event_msg", {"type": kind, **fields}


def _message(role: str, blocks: list[Block]) -> Line:
    content = [_part(role, block) for block in blocks]
    return "response_item", {"type": "message", "role": role, "content": content}


def _part(role: str, block: Block) -> Json:
    if block.kind == "image":
        return {"type": "input_image", "image_url": data_url(block)}
    return {"type": "input_text" if role == "user" else "output_text", "text": wrap(block)}
