"""Writing a new session for Cline's command line: its messages, and a manifest that names them."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from edgar.agents.carried import wrap
from edgar.agents.cline.stores import MESSAGES
from edgar.agents.finding import read_settings
from edgar.agents.handover import Input, Response
from edgar.agents.writing import NewSession, Writer, window_or
from edgar.base.files import write_file
from edgar.base.when import iso
from edgar.transcript.codec import dumps
from edgar.transcript.model import Block, Json, as_object, as_text

#: What Cline assumes of a model that it does not know.
_UNKNOWN_MODEL_WINDOW = 128_000
#: The model gets such a message, but the screen does not show it, and it starts no turn.
_UNSEEN = {"userRunSpan": 0, "displayRole": "system"}


class ClineWriter(Writer):
    def __init__(self, agent_home: Path, sessions_folder: Path) -> None:
        super().__init__(agent_home)
        self._sessions_folder = sessions_folder

    def _provider(self) -> Json:
        """The settings of the provider that was used last."""
        settings = read_settings(self.agent_home / "settings" / "providers.json")
        provider = as_object(settings.get("providers")).get(
            as_text(settings.get("lastUsedProvider"))
        )
        return as_object(as_object(provider).get("settings"))

    def context_window(self) -> int:
        provider = self._provider()
        is_unknown = provider.get("provider") == "openai-compatible"
        usual = _UNKNOWN_MODEL_WINDOW if is_unknown else super().context_window()
        return window_or(provider.get("contextWindow"), usual)

    def new_id(self) -> str:
        return f"{int(time.time() * 1000)}_{os.urandom(3).hex()[:5]}"

    def path_for(self, session: NewSession) -> Path:
        return self._sessions_folder / session.id / f"{session.id}{MESSAGES}"

    def write(self, session: NewSession) -> None:
        """The manifest comes last, because Cline lists a session as soon as it has one."""
        path = self.path_for(session)
        head = {"version": 1, "agent": "lead", "sessionId": session.id}
        write_file(path, dumps({**head, "messages": list(self.records(session))}), replace=False)
        try:
            manifest = dumps(self._manifest(session), indent=True)
            write_file(path.with_name(f"{session.id}.json"), manifest, replace=False)
        except BaseException:
            self.remove(session.id, path)
            raise

    def remove(self, session_id: str, path: Path) -> bool:
        path.with_name(f"{session_id}.json").unlink(missing_ok=True)
        path.unlink(missing_ok=True)
        with suppress(OSError):  # Cline has put something of its own there.
            path.parent.rmdir()
        return True

    def _manifest(self, session: NewSession) -> Json:
        provider = self._provider()
        prompts = (block.text for block in session.handover.all_blocks() if block.kind == "typed")
        return {
            "version": 1,
            "session_id": session.id,
            "source": "cli",
            "pid": 0,
            "started_at": iso(session.started),
            "ended_at": session.tick(),
            "status": "completed",
            "interactive": True,
            "provider": as_text(provider.get("provider")) or "edgar",
            "model": as_text(provider.get("model")) or "earlier-model",
            "cwd": session.cwd,
            "workspace_root": session.cwd,
            "enable_tools": True,
            "enable_spawn": True,
            "enable_teams": True,
            "prompt": next(prompts, session.title),
            "metadata": {"title": session.title} if session.title else {},
            "messages_path": str(self.path_for(session)),
        }

    def records(self, session: NewSession) -> Iterator[Json]:
        for number, message in enumerate(_messages(session), 1):
            session.tick()
            yield {"id": f"{session.id}_{number}", **message, "ts": session.milliseconds}


def _messages(session: NewSession) -> Iterator[Json]:
    handover = session.handover
    if handover.summary:
        yield _user([_part(Block("summary", handover.summary))], _UNSEEN)
    for step in handover.steps:
        yield from _input(step) if isinstance(step, Input) else _response(step)


def _input(step: Input) -> Iterator[Json]:
    if step.spoken:
        mid_turn = None if step.opens_turn else {"userRunSpan": 0}
        yield _user([_part(block) for block in step.spoken], mid_turn)
    if step.injected:
        yield _user([_part(block) for block in step.injected], _UNSEEN)


def _response(step: Response) -> Iterator[Json]:
    yield {"role": "assistant", "content": [_part(block) for block in step.blocks]}
    if step.calls:
        yield _user([_result(call, step.results[call.call_id]) for call in step.calls], None)


def _result(call: Block, blocks: list[Block]) -> Json:
    content = [_part(block) for block in blocks] if len(blocks) > 1 else blocks[0].text
    answers = {"tool_use_id": call.call_id, "name": call.name}
    return {"type": "tool_result", **answers, "content": content, "is_error": blocks[0].failed}


def _user(content: list[Json], metadata: Json | None) -> Json:
    message: Json = {"role": "user", "content": content}
    return {**message, "metadata": metadata} if metadata else message


def _part(block: Block) -> Json:
    if block.kind == "tool_call":
        return {
            "type": "tool_use",
            "id": block.call_id,
            "name": block.name,
            "input": block.arguments,
        }
    if block.kind == "image":
        return {"type": "image", "mediaType": block.media_type, "data": block.data}
    if block.kind == "typed":
        return {"type": "text", "text": f'<user_input mode="act">{block.text}</user_input>'}
    return {"type": "text", "text": wrap(block)}
