"""Writing a new session for Kimi Code."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from edgar.agents.carried import wrap
from edgar.agents.finding import read_toml, text_in
from edgar.agents.folder_writing import FolderWriter, steps_of
from edgar.agents.handover import Input, Response
from edgar.agents.writing import NewSession, data_url, window_or
from edgar.transcript.codec import dumps
from edgar.transcript.model import Block, Json, as_object, as_text

_LONGEST_SLUG = 40


class KimiWriter(FolderWriter):
    transcript = Path("agents/main/wire.jsonl")

    def context_window(self) -> int:
        config = read_toml(self.agent_home / "config.toml")
        model = as_object(as_object(config.get("models")).get(text_in(config, "default_model")))
        return window_or(model.get("max_context_size"), super().context_window())

    def new_id(self) -> str:
        return f"session_{super().new_id()}"

    def folder_for(self, session: NewSession) -> Path:
        project = session.cwd.replace("\\", "/").rstrip("/")
        slug = re.sub(r"[^a-z0-9._-]+", "-", project.rpartition("/")[2].lower()).strip("-")
        slug = slug[:_LONGEST_SLUG].strip("-")
        name = "workspace" if slug in ("", ".", "..") else slug
        digest = hashlib.sha256(project.encode(errors="replace")).hexdigest()
        return self.agent_home / "sessions" / f"wd_{name}_{digest[:12]}" / session.id

    def other_files(self, session: NewSession) -> Mapping[str, bytes]:
        state: Json = {"id": session.id, "version": 2, "cwd": session.cwd, "archived": False}
        state |= {"createdAt": int(session.started * 1000), "updatedAt": session.milliseconds}
        state["agents"] = {"main": {"type": "main"}}
        if session.title:
            state |= {"title": session.title, "titleKind": "custom", "isCustomTitle": True}
        return {"state.json": dumps(state)}

    def records(self, session: NewSession) -> Iterator[Json]:
        yield {"type": "metadata", "protocol_version": "1.5", "created_at": session.milliseconds}
        for step in steps_of(session):
            for message in _input(step) if isinstance(step, Input) else _response(step):
                session.tick()
                record = {"type": "context.append_message", "agentId": "main", "message": message}
                yield {**record, "time": session.milliseconds}


def _input(step: Input) -> Iterator[Json]:
    if step.spoken:
        origin = {"kind": "user"} if step.opens_turn else {"kind": "user", "inTurn": True}
        yield _message("user", step.spoken, origin=origin)
    for block in step.injected:
        yield _message("user", [block], origin={"kind": "injection", "variant": "edgar"})


def _response(step: Response) -> Iterator[Json]:
    calls = [
        {"type": "function", "id": c.call_id, "name": c.name, "arguments": as_text(c.arguments)}
        for c in step.calls
    ]
    yield _message("assistant", [b for b in step.blocks if b.kind == "reply"], toolCalls=calls)
    for call in step.calls:
        blocks = step.results[call.call_id]
        yield _message("tool", blocks, toolCallId=call.call_id, isError=blocks[0].failed)


def _message(role: str, blocks: list[Block], **fields: object) -> Json:
    return {"role": role, "content": [_part(block) for block in blocks], "toolCalls": [], **fields}


def _part(block: Block) -> Json:
    if block.kind == "image":
        return {"type": "image_url", "imageUrl": {"url": data_url(block)}}
    return {"type": "text", "text": wrap(block)}
