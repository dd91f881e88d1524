"""Writing a new session for Copilot CLI. Its own import takes only text, and no tool calls."""

from __future__ import annotations

import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import yaml

from edgar.agents.carried import wrap
from edgar.agents.folder_writing import FolderWriter, reply_text, steps_of
from edgar.agents.handover import Input, Response
from edgar.agents.writing import NewSession, window_or
from edgar.base.when import iso
from edgar.transcript.model import Block, Json

#: What the client assumes of a model that it does not know, and the least that its own take.
_USUAL_WINDOW = 128_000


class _Event(NamedTuple):
    type: str
    data: Json


class CopilotWriter(FolderWriter):
    transcript = Path("events.jsonl")

    def __init__(self, agent_home: Path, variables: Mapping[str, str]) -> None:
        super().__init__(agent_home)
        self._variables = variables

    def context_window(self) -> int:
        setting = self._variables.get("COPILOT_PROVIDER_MAX_PROMPT_TOKENS", "")
        return window_or(int(setting) if setting.isdecimal() else None, _USUAL_WINDOW)

    def folder_for(self, session: NewSession) -> Path:
        return self.agent_home / "session-state" / session.id

    def other_files(self, session: NewSession) -> Mapping[str, bytes]:
        workspace: Json = {"id": session.id, "cwd": session.cwd}
        if session.title:
            workspace |= {"name": session.title, "user_named": True}
        workspace |= {"created_at": iso(session.started), "updated_at": session.tick()}
        text = yaml.safe_dump(workspace, allow_unicode=True, sort_keys=False)
        return {"workspace.yaml": text.encode(errors="replace")}

    def records(self, session: NewSession) -> Iterator[Json]:
        parent = None
        for event in _events(session):
            own = str(uuid.uuid4())
            yield {**event._asdict(), "id": own, "parentId": parent, "timestamp": session.tick()}
            parent = own


def _events(session: NewSession) -> Iterator[_Event]:
    start = {"sessionId": session.id, "version": 1, "startTime": iso(session.started)}
    origin = {"producer": "edgar", "copilotVersion": "0.0.0", "context": {"cwd": session.cwd}}
    yield _Event("session.start", start | origin)
    for step in steps_of(session):
        yield from _input(step) if isinstance(step, Input) else _response(step)


def _input(step: Input) -> Iterator[_Event]:
    """A message holds one text, so any further ones are sent as if typed in mid-turn."""
    texts = [wrap(block) for block in step.spoken if block.kind != "image"]
    pictures = _pictures(step.spoken, "blob")
    for number, text in enumerate(texts or [""] * bool(pictures)):
        delivery = "idle" if step.opens_turn and not number else "steering"
        attachments = [] if number else pictures
        yield _Event(
            "user.message", {"content": text, "delivery": delivery, "attachments": attachments}
        )
    for block in step.injected:
        yield _Event("user.message", {"content": wrap(block), "source": "system"})


def _response(step: Response) -> Iterator[_Event]:
    requests = [
        {"toolCallId": call.call_id, "name": call.name, "arguments": call.arguments}
        for call in step.calls
    ]
    message = {"messageId": str(uuid.uuid4()), "content": reply_text(step)}
    yield _Event("assistant.message", {**message, "toolRequests": requests})
    for call in step.calls:
        # The screen shows a call only for this event.
        started = {"toolCallId": call.call_id, "toolName": call.name, "arguments": call.arguments}
        yield _Event("tool.execution_start", started)
        result, *pictures = step.results[call.call_id]
        data: Json = {"toolCallId": call.call_id, "success": not result.failed}
        if result.failed:
            data["error"] = {"message": result.text}
        else:
            binary = _pictures(pictures, "image")
            data["result"] = {"content": result.text, "binaryResultsForLlm": binary}
        yield _Event("tool.execution_complete", data)


def _pictures(blocks: list[Block], kind: str) -> list[Json]:
    pictures = (block for block in blocks if block.kind == "image")
    return [{"type": kind, "mimeType": block.media_type, "data": block.data} for block in pictures]
