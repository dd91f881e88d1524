"""Writing a new session for Grok Build: once for its screen, and once for its model."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from urllib.parse import quote

from edgar.agents.carried import wrap
from edgar.agents.finding import read_toml, text_in
from edgar.agents.folder_writing import FolderWriter, json_lines, reply_text, steps_of
from edgar.agents.grok.decode import INPUT, REPLY
from edgar.agents.grok.layout import SUMMARY, UPDATES
from edgar.agents.handover import Input, Response
from edgar.agents.instructions import down_to, files_in, text_of
from edgar.agents.writing import NewSession, data_url, window_or
from edgar.base.errors import EdgarError
from edgar.base.project import find_project
from edgar.base.when import iso
from edgar.transcript.codec import dumps
from edgar.transcript.model import Block, Json, as_object, as_text

#: The client takes its maker's current model for any name that it does not know.
_MAKERS_MODEL = "grok-build"
_LONGEST_NAME = 255
_INSTRUCTION_FILES = ("AGENTS.md", "AGENT.md", "CLAUDE.md", "CLAUDE.local.md")


class GrokWriter(FolderWriter):
    transcript = Path(UPDATES)

    def __init__(self, agent_home: Path, variables: Mapping[str, str]) -> None:
        super().__init__(agent_home)
        self._variables = variables

    def _model(self) -> str:
        """That of a new session. Another name could send the history to another provider."""
        configured = text_in(read_toml(self.agent_home / "config.toml"), "models", "default")
        return self._variables.get("GROK_DEFAULT_MODEL") or configured or _MAKERS_MODEL

    def context_window(self) -> int:
        models = as_object(read_toml(self.agent_home / "config.toml").get("model"))
        window = as_object(models.get(self._model())).get("context_window")
        return window_or(window, super().context_window())

    def folder_for(self, session: NewSession) -> Path:
        return self._project_folder(session.cwd) / session.id

    def _project_folder(self, cwd: str) -> Path:
        sessions, name = self.agent_home / "sessions", quote(os.fsencode(cwd), safe="")
        if len(name) <= _LONGEST_NAME:
            return sessions / name
        # Grok shortens a longer name with a hash that Python lacks, and notes the path inside.
        for marker in sessions.glob("*/.cwd"):
            if text_of(marker).rstrip("\n") == cwd:
                return marker.parent
        raise EdgarError(
            "The folder's path is so long that only Grok Build can name its place for sessions.",
            "Send a prompt in `grok` there once, and try again.",
        )

    def _surroundings(self, folder: Path) -> Json:
        """Grok tells its model this only as it starts a session of its own.

        The project's files are only named, since Grok loads none in a folder that is not trusted.
        """
        parts = [f"<user_info>\nWorkspace Path: {folder}\n</user_info>"]
        own = [
            *files_in(self.agent_home, ["AGENTS.md"]),
            *sorted(self.agent_home.glob("rules/*.md")),
        ]
        parts += [f"<user_rules>\n{text_of(file)}\n</user_rules>" for file in own]
        folders = down_to(folder, find_project(folder).checkout)
        named = [str(file) for one in folders for file in files_in(one, _INSTRUCTION_FILES)]
        if named:
            parts.append(f"The project's instructions are in: {', '.join(named)}")
        return {"type": "user", "content": [{"type": "text", "text": "\n\n".join(parts)}]}

    def other_files(self, session: NewSession) -> Mapping[str, bytes]:
        chat = [self._surroundings(Path(session.cwd)), *_chat(session)]
        about = {
            "info": {"id": session.id, "cwd": session.cwd},
            "session_summary": session.title,
            "created_at": iso(session.started),
            "updated_at": session.tick(),
            "num_messages": sum(1 for _ in _updates(session)),
            "num_chat_messages": len(chat),
            "current_model_id": self._model(),
            "chat_format_version": 1,
        }
        if session.title:
            about["generated_title"] = session.title
        return {"chat_history.jsonl": json_lines(chat), SUMMARY: dumps(about)}

    def records(self, session: NewSession) -> Iterator[Json]:
        for update in _updates(session):
            session.tick()
            meta = {"agentTimestampMs": session.milliseconds}
            yield {
                "timestamp": session.milliseconds // 1000,
                "method": "session/update",
                "params": {"sessionId": session.id, "update": update, "_meta": meta},
            }


def _numbered(session: NewSession) -> Iterator[tuple[Input | Response, int | None]]:
    """Each step with its number as a prompt, by which Grok rewinds.

    It counts whatever comes before the first number as a prompt too. So the first step has one.
    """
    numbers = count()
    for position, step in enumerate(steps_of(session)):
        is_prompt = isinstance(step, Input) and (step.opens_turn or not position)
        yield step, next(numbers) if is_prompt else None


def _updates(session: NewSession) -> Iterator[Json]:
    for step, number in _numbered(session):
        yield from _shown_input(step, number) if isinstance(step, Input) else _shown_response(step)


def _shown_input(step: Input, number: int | None) -> Iterator[Json]:
    numbered: Json = {} if number is None else {"promptIndex": number}
    for block in step.spoken:
        meta = numbered if step.opens_turn else {**numbered, "interjection": True}
        yield {"sessionUpdate": INPUT, "content": _content(block), "_meta": meta}
    for block in step.injected:
        meta = {**({} if step.spoken else numbered), "hideFromScrollback": True}
        yield {"sessionUpdate": INPUT, "content": _content(block), "_meta": meta}


def _shown_response(step: Response) -> Iterator[Json]:
    if text := reply_text(step):
        yield {"sessionUpdate": REPLY, "content": {"type": "text", "text": text}}
    for call in step.calls:
        shown = {"toolCallId": call.call_id, "title": call.name, "rawInput": call.arguments}
        yield {"sessionUpdate": "tool_call", **shown}
    for call_id, blocks in step.results.items():
        yield {
            "sessionUpdate": "tool_call_update",
            "toolCallId": call_id,
            "status": "failed" if blocks[0].failed else "completed",
            "content": [{"type": "content", "content": _content(block)} for block in blocks],
        }


def _content(block: Block) -> Json:
    if block.kind == "image":
        return {"type": "image", "mimeType": block.media_type, "data": block.data}
    return {"type": "text", "text": wrap(block)}


def _chat(session: NewSession) -> Iterator[Json]:
    for step, number in _numbered(session):
        first, *others = _sent_input(step) if isinstance(step, Input) else _sent_response(step)
        yield first if number is None else {**first, "prompt_index": number}
        yield from others


def _sent_input(step: Input) -> Iterator[Json]:
    if step.spoken:
        text = "\n\n".join(wrap(block) for block in step.spoken if block.kind != "image")
        content = [{"type": "text", "text": f"<user_query>\n{text}\n</user_query>"}]
        message = {"type": "user", "content": content + _pictures(step.spoken)}
        yield message if step.opens_turn else {**message, "synthetic_reason": "interjection"}
    for block in step.injected:
        yield {"type": "user", "content": [_content(block)], "synthetic_reason": "system_reminder"}


def _sent_response(step: Response) -> Iterator[Json]:
    calls = [
        {"id": call.call_id, "name": call.name, "arguments": as_text(call.arguments)}
        for call in step.calls
    ]
    yield {"type": "assistant", "content": reply_text(step), "tool_calls": calls}
    for call_id, blocks in step.results.items():
        result = {"tool_call_id": call_id, "content": blocks[0].text, "images": _pictures(blocks)}
        yield {"type": "tool_result", **result}


def _pictures(blocks: list[Block]) -> list[Json]:
    return [{"type": "image", "url": data_url(block)} for block in blocks if block.kind == "image"]
