"""Writing a new session for Gemini CLI."""

from __future__ import annotations

import hashlib
import itertools
import os
import re
import uuid
from collections.abc import Iterator
from pathlib import Path

from edgar.agents.finding import entries, find_in_head, read_settings
from edgar.agents.gemini.decode import LEAD_IN
from edgar.agents.gemini.parts import function_response, part_for
from edgar.agents.handover import Input, Response
from edgar.agents.writing import NewSession, Writer
from edgar.base.files import write_file
from edgar.base.when import iso
from edgar.transcript.model import Block, Json, as_object

#: Names the folder whose sessions lie beside it.
_MARKER = ".project_root"
#: On resuming, Gemini CLI drops a prompt that starts with one of these, as a command of its own.
_DROPPED_STARTS = ("/", "?", "<session_context>", "<hook_context>")


class GeminiWriter(Writer):
    def context_window(self) -> int:
        return 2**20

    def path_for(self, session: NewSession) -> Path:
        minute = iso(session.started)[:16].replace(":", "-")
        return self._project(session.cwd) / "chats" / f"session-{minute}-{session.id[:8]}.jsonl"

    def write(self, session: NewSession) -> None:
        # Gemini CLI finds a new folder by its marker, and then adds it to `projects.json` itself.
        marker = self._project(session.cwd) / _MARKER
        if not marker.exists():
            write_file(marker, os.fsencode(os.path.normcase(session.cwd)), replace=False)
        super().write(session)

    def _project(self, cwd: str) -> Path:
        """The folder that Gemini CLI has for `cwd`, or else a free one."""
        cwd, projects = os.path.normcase(cwd), self.agent_home / "tmp"
        owners = {
            entry.name: find_in_head(os.path.join(entry.path, _MARKER), rb"(.+)", 4096).strip()
            for entry in entries(projects)
        }
        listed = as_object(read_settings(self.agent_home / "projects.json").get("projects"))
        name = listed.get(cwd)
        is_plain = isinstance(name, str) and re.fullmatch(r"[a-z0-9-]+", name)
        if is_plain and owners.get(str(name)) in (None, "", cwd):
            return projects / str(name)
        for name in sorted(owners):
            if owners[name] == cwd:
                return projects / name
        stem = re.sub("[^a-z0-9]+", "-", os.path.basename(cwd).lower()).strip("-") or "project"
        taken = [*owners, *listed.values(), *(e.name for e in entries(self.agent_home / "history"))]
        names = (f"{stem}-{number}" if number else stem for number in itertools.count())
        return projects / next(name for name in names if name not in taken)

    def records(self, session: NewSession) -> Iterator[Json]:
        started = session.tick()
        yield {
            "sessionId": session.id,
            "projectHash": hashlib.sha256(os.fsencode(session.cwd)).hexdigest(),
            "startTime": started,
            # Gemini CLI deletes sessions by this time.
            "lastUpdated": started,
            "kind": "main",
            **({"summary": session.title} if session.title else {}),
        }
        if session.handover.summary:
            parts = [part_for(Block("summary", session.handover.summary))]
            marks = {"edgarOpensTurn": False, "edgarCompaction": True}
            message = {"type": "user", "content": parts, **marks}
            yield {"id": str(uuid.uuid4()), "timestamp": session.tick(), **message}
        for step in session.handover.steps:
            time = session.tick()
            message = _input(step) if isinstance(step, Input) else _response(step, time)
            yield {"id": str(uuid.uuid4()), "timestamp": time, **message}


def _input(step: Input) -> Json:
    parts = [part_for(block) for block in step.blocks]
    if parts[0].get("text", "").lstrip().startswith(_DROPPED_STARTS):
        parts.insert(0, {"text": LEAD_IN})
    shown = [{"text": "\n\n".join(block.text for block in step.spoken or step.blocks)}]
    message = {"type": "user", "content": parts, "displayContent": shown}
    return {**message, "edgarOpensTurn": step.opens_turn}


def _response(step: Response, time: str) -> Json:
    calls = []
    for call in step.calls:
        result, *pictures = step.results[call.call_id]
        answer = {"functionResponse": function_response(call, result)}
        calls.append(
            {
                **part_for(call)["functionCall"],
                "result": [answer, *map(part_for, pictures)],
                "resultDisplay": result.text,
                "status": "error" if result.failed else "success",
                "timestamp": time,
            }
        )
    text = "\n\n".join(block.text for block in step.blocks if block.kind == "reply")
    return {"type": "gemini", "content": text, **({"toolCalls": calls} if calls else {})}
