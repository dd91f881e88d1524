"""Turning a chat of VS Code into steps. Its log is replayed, and undone requests are noted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from edgar.agents.copilot_vscode.decode import request_steps
from edgar.agents.document import read_document
from edgar.agents.editors import path_of, workspace_folder
from edgar.agents.steps import (
    Event,
    Head,
    Rewind,
    StepReader,
    read_lines,
    session_records,
    unreadable,
)
from edgar.base.when import read_time
from edgar.transcript.model import Json, as_list, as_object, as_text
from edgar.transcript.stream import open_stream

_WHOLE, _SET, _PUSH, _REMOVE = range(4)
_SIGNS = {"responderUsername", "creationDate", "initialLocation", "sessionId"}


class CopilotInVsCodeReader(StepReader):
    agent = "copilot-vscode"


class _Chat:
    def __init__(self) -> None:
        self.state: Json = {}
        self.damaged = 0
        #: Every request that the chat ever had, in order, each with its position then.
        self._made: list[tuple[int, object]] = []
        #: Which of those it has now.
        self._live: list[int] = []

    def change(self, entry: Json | None) -> None:
        try:
            self._apply(entry or {})
        except (LookupError, TypeError, ValueError, AttributeError):
            self.damaged += 1
            return
        keys = as_list(as_object(entry).get("k"))
        if not keys or (keys[0] == "requests" and len(keys) <= 2):
            self._note_requests()

    def _apply(self, entry: Json) -> None:
        kind = entry["kind"]
        if kind == _WHOLE:
            self.state = {**entry["v"]}
            return
        *way, last = entry["k"]
        holder: Any = self.state
        for key in way:
            holder = holder.setdefault(key, {}) if isinstance(key, str) else holder[key]
        if kind == _SET:
            holder[last] = entry.get("v")
        elif kind == _PUSH:
            items = holder.get(last) if isinstance(holder, dict) else holder[last]
            holder[last] = as_list(items)[: entry.get("i")] + as_list(entry.get("v"))
        elif kind == _REMOVE:
            holder[last] = None
        else:
            raise LookupError(kind)

    def _note_requests(self) -> None:
        """A request that is written again, with its id and in its place, was not undone."""
        requests = as_list(self.state.get("requests"))
        same = 0
        for number, request in zip(self._live, requests, strict=False):
            if _identity(self._made[number][1]) != _identity(request):
                break
            self._made[number] = same, request
            same += 1
        new = list(enumerate(requests))[same:]
        self._live[same:] = range(len(self._made), len(self._made) + len(new))
        self._made += new

    def events(self) -> Iterator[Event]:
        count = 0
        for position, request in self._made:
            if position < count:
                yield Rewind(position)
            count = position + 1
            if isinstance(request, dict) and "message" in request:
                yield from (step._replace(position=position) for step in request_steps(request))
            else:
                yield None
        if len(self._live) < count:
            yield Rewind(len(self._live))
        yield from [None] * self.damaged


def _identity(request: object) -> object:
    fields = as_object(request)
    return fields.get("requestId") or fields.get("message")


def from_file(path: Path) -> Iterator[Json]:
    entries = _entries_in(path)
    if not entries:
        return unreadable()
    chat = _Chat()
    for entry in entries:
        chat.change(entry)
    state = chat.state
    cwd = path_of(state.get("workingDirectory"))
    if not cwd and path.parent.name == "chatSessions":
        cwd = workspace_folder(path.parent.parent)
    title = as_text(state.get("customTitle") or state.get("computedTitle"))
    head = Head(path.stem, cwd, title=title, started=read_time(state.get("creationDate")))
    return session_records(CopilotInVsCodeReader.agent, head, chat.events())


def _entries_in(path: Path) -> list[Json | None]:
    """An older or an exported chat is like a log with only its first line."""
    with open_stream(str(path)) as stream:
        is_log = re.search(rb'\A\W*kind"\s*:', stream.read(64))
        stream.seek(0)
        document = None if is_log else read_document(stream, "requests")
    if document and _SIGNS.intersection(document):
        return [{"kind": _WHOLE, "v": document}]
    return read_lines(path, _is_entry)


def _is_entry(entry: Json) -> bool:
    if entry.get("kind") == _WHOLE:
        return bool(_SIGNS.intersection(as_object(entry.get("v"))))
    return entry.get("kind") == _PUSH and entry.get("k") == ["requests"]
