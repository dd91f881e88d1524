"""Writing a new session for Qwen Code."""

from __future__ import annotations

import os
import re
import uuid
from collections.abc import Iterator
from pathlib import Path

from edgar.agents.gemini.parts import function_response, part_for
from edgar.agents.handover import Input, Response
from edgar.agents.instructions import setting
from edgar.agents.qwen.decode import ACKNOWLEDGEMENT, MID_TURN
from edgar.agents.writing import NewSession, Writer, window_or
from edgar.transcript.model import Json

#: Qwen Code's number for a compression that succeeded.
_COMPRESSED = 1


class QwenWriter(Writer):
    def __init__(self, agent_home: Path, runtime_folder: Path) -> None:
        super().__init__(agent_home)
        self._runtime_folder = runtime_folder

    def context_window(self) -> int:
        keys = ("model", "generationConfig", "contextWindowSize")
        sizes = setting([self.agent_home / "settings.json"], *keys)
        return window_or(sizes[0] if sizes else None, super().context_window())

    def path_for(self, session: NewSession) -> Path:
        folder = session.cwd.lower() if os.name == "nt" else session.cwd
        # JavaScript counts a character beyond the basic plane as two.
        slug = re.sub("[^A-Za-z0-9]", lambda odd: "--" if ord(odd[0]) > 0xFFFF else "-", folder)
        return self._runtime_folder / "projects" / slug / "chats" / f"{session.id}.jsonl"

    def records(self, session: NewSession) -> Iterator[Json]:
        parent = None
        for record in _conversation(session):
            own = str(uuid.uuid4())
            head = {"uuid": own, "parentUuid": parent, "sessionId": session.id}
            yield {**head, "timestamp": session.tick(), "cwd": session.cwd, **record}
            parent = own


def _conversation(session: NewSession) -> Iterator[Json]:
    if session.handover.summary:
        yield _compression(session.handover.summary)
    for step in session.handover.steps:
        yield from [_input(step)] if isinstance(step, Input) else _response(step)
    if session.title:
        yield _system("custom_title", customTitle=session.title, titleSource="manual")


def _system(subtype: str, **payload: object) -> Json:
    return {"type": "system", "subtype": subtype, "systemPayload": payload}


def _compression(summary: str) -> Json:
    history = [
        {"role": "user", "parts": [{"text": summary}]},
        {"role": "model", "parts": [{"text": ACKNOWLEDGEMENT}]},
    ]
    size = len(summary) // 4  # Only shown, until the next response is counted.
    info = {"originalTokenCount": size, "newTokenCount": size, "compressionStatus": _COMPRESSED}
    return _system("chat_compression", info=info, compressedHistory=history)


def _input(step: Input) -> Json:
    # The screen shows `displayText` in place of the parts, but only beside a `hookContext`.
    shown = "\n\n".join(b.text for b in step.spoken or step.blocks if b.kind != "image")
    record = {
        "type": "user",
        "message": {"role": "user", "parts": [part_for(block) for block in step.blocks]},
        "systemPayload": {"displayText": shown, "hookContext": ""},
        "edgarCarried": True,
    }
    if step.opens_turn:
        return record
    return {**record, "subtype": MID_TURN if step.spoken else "notification"}


def _response(step: Response) -> Iterator[Json]:
    parts = [part_for(block) for block in step.blocks]
    yield {"type": "assistant", "message": {"role": "model", "parts": parts}}
    for call in step.calls:
        result, *pictures = step.results[call.call_id]
        answer = function_response(call, result)
        if pictures:
            answer["parts"] = [part_for(picture) for picture in pictures]
        status = "error" if result.failed else "success"
        yield {
            "type": "tool_result",
            "message": {"role": "user", "parts": [{"functionResponse": answer}]},
            "toolCallResult": {
                "callId": call.call_id,
                "status": status,
                "resultDisplay": result.text,
            },
        }
