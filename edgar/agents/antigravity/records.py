"""Turning Antigravity's conversations into steps. Their folder and caller are stored elsewhere."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from edgar.agents import protobuf
from edgar.agents.antigravity.beside import Listed, summaries, transcripts_in
from edgar.agents.antigravity.decode import events
from edgar.agents.content import parsed_json
from edgar.agents.editors import path_of
from edgar.agents.steps import (
    Event,
    Head,
    Step,
    StepReader,
    read_lines,
    session_records,
    unreadable,
)
from edgar.agents.storage import read_only, tables_of
from edgar.base import log
from edgar.base.errors import EdgarError
from edgar.base.when import read_time
from edgar.transcript.model import Block, Json, Message, as_list, as_object, as_text, prompt
from edgar.transcript.source import Revision, file_revision

_PROMPT_STEP, _REPLY_STEP = 14, 15
#: How far the times of one moment may lie apart in two files.
_SLACK_SECONDS = 60


class AntigravityReader(StepReader):
    agent = "antigravity"


def from_transcript(path: Path) -> Iterator[Json]:
    found = _events_in(path)
    if not found:
        return unreadable()
    is_in_place = path.parent.parent.name == ".system_generated" and len(path.parents) > 4
    key, profile = (path.parents[2].name, path.parents[4]) if is_in_place else (path.stem, None)
    return session_records(AntigravityReader.agent, _head(key, profile, found), found)


def from_database(path: Path) -> Iterator[Json]:
    with read_only(str(path)) as db:
        if "steps" not in tables_of(db):
            return unreadable()
        query = "SELECT step_type, step_payload FROM steps WHERE step_type IN (?, ?) ORDER BY idx"
        found = [_stored_step(*row) for row in db.execute(query, (_PROMPT_STEP, _REPLY_STEP))]
    return session_records(AntigravityReader.agent, _head(path.stem, path.parents[1], found), found)


def _events_in(path: Path) -> list[Event]:
    return list(events(read_lines(path, lambda step: {"step_index", "type"} <= step.keys())))


def _stored_step(kind: int, payload: object) -> Event:
    try:
        time = read_time(next(iter(protobuf.values(payload, 5, 1, 1)), 0))
        if kind == _PROMPT_STEP:
            return Step(prompt([Block("typed", protobuf.text(payload, 19, 2))], time))
        return Step(Message("assistant", [Block("reply", protobuf.text(payload, 20, 1))], time))
    except ValueError:
        return None


def _head(key: str, profile: Path | None, found: list[Event]) -> Head:
    """A file that lies in no profile is a stranger's, and nothing beside it is opened."""
    messages = [event.message for event in found if isinstance(event, Step)]
    started = messages[0].time if messages else 0.0
    cwd = caller = ""
    if profile:
        listed = summaries(profile).get(key)
        first = next((message for message in messages if message.opens_turn), None)
        prompted_in = _prompted_in(profile, key, first)
        cwd = _listed_folder(listed) or _stored_folder(profile, key) or prompted_in
        if listed:
            caller = listed.caller
        elif not prompted_in:
            caller = _caller(profile, key, started)
    folders = (as_object(block.arguments).get("Cwd") for block in _blocks(messages))
    cwd = cwd or as_text(next(filter(None, folders), ""))
    return Head(key, cwd, caller, _objective(messages), started=started)


def _blocks(messages: Iterable[Message]) -> Iterator[Block]:
    return (block for message in messages for block in message.blocks)


def _objective(messages: list[Message]) -> str:
    checkpoints = (b.text for b in _blocks(messages) if b.kind == "context")
    pattern = r"(?s)\{\{ CHECKPOINT 0 \}\}.*?# USER Objective:\n([^\n]*)"
    return next((found[1] for text in checkpoints if (found := re.match(pattern, text))), "")


def _listed_folder(listed: Listed | None) -> str:
    workspaces = as_list(parsed_json(listed.workspaces)) if listed else []
    return path_of(workspaces[0]) if workspaces else ""


def _stored_folder(profile: Path, key: str) -> str:
    path = str(profile / "conversations" / f"{key}.db")
    if not file_revision(path):
        return ""
    try:
        with read_only(path) as db:
            if "trajectory_metadata_blob" not in tables_of(db):
                return ""
            row = db.execute("SELECT * FROM trajectory_metadata_blob").fetchone() or (None,)
        return path_of(protobuf.text(row[-1], 1, 1))
    except (EdgarError, sqlite3.Error, ValueError) as error:
        log.fault(f"The folder of a conversation cannot be read from {path}", error)
        return ""


def _prompted_in(profile: Path, key: str, first: Message | None) -> str:
    """The folder by `agy`'s history of prompts, where a conversation's first has no id yet."""
    path = profile / "history.jsonl"
    revision = file_revision(str(path))
    folder = ""
    for line in _history(path, revision) if revision else ():
        if line.get("conversationId") == key:
            return path_of(line.get("workspace"))
        if first and not line.get("conversationId") and line.get("display") == first.said:
            is_then = abs(read_time(line.get("timestamp")) - first.time) < _SLACK_SECONDS
            folder = path_of(line.get("workspace")) if is_then else folder
    return folder


@lru_cache(maxsize=4)
def _history(path: Path, _: Revision) -> list[Json]:
    return list(filter(None, read_lines(path, lambda line: "workspace" in line)))


def _caller(profile: Path, key: str, started: float) -> str:
    """Without the client's list, only the caller's own transcript tells."""
    for path in map(Path, transcripts_in(profile / "brain")):
        revision = file_revision(str(path))
        if not revision or revision.modified_ns / 1e9 < started - _SLACK_SECONDS:
            continue
        if path.parents[2].name != key and key in _subagents_of(path, revision):
            return path.parents[2].name
    return ""


@lru_cache(maxsize=4096)
def _subagents_of(path: Path, _: Revision) -> frozenset[str]:
    try:
        found = _events_in(path) if b"invoke_subagent" in path.read_bytes() else []
    except OSError:  # Reading that conversation will report it.
        return frozenset()
    blocks = list(_blocks(event.message for event in found if isinstance(event, Step)))
    calls = {block.call_id for block in blocks if block.name == "invoke_subagent"}
    results = (b.text for b in blocks if b.kind == "tool_result" and b.call_id in calls)
    return frozenset(re.findall(r"conversationId\W+([\w-]+)", "\n".join(results)))
