"""Turning a session of Cline's into lines: a header, the messages, and the state.

Only the state holds what Cline changes later, so the lines of finished turns stay the same.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from edgar.agents.cline.stores import MESSAGES
from edgar.agents.cline.task_records import from_lone_task
from edgar.agents.document import read_document
from edgar.agents.finding import read_settings
from edgar.base.when import read_time
from edgar.transcript.model import Json, as_list, as_object

_MESSAGE_FIELDS = ("id", "role", "content", "metadata", "metrics")


def from_session(path: Path) -> Iterator[Json]:
    name, lead = path.name.removesuffix(MESSAGES), path.parent.name
    manifest = read_settings(path.with_name(f"{lead}.json"))
    if name != lead:
        manifest = {"cwd": manifest.get("cwd")}
    compaction = read_settings(path.with_name(f"{name}.compaction.json"))
    return _records(_document(path) or {"messages": [None]}, manifest, compaction)


def from_lone_file(path: Path) -> Iterator[Json]:
    """A session's messages or a task's screen. Any other file has no records."""
    document = _document(path)
    if document is None:
        return from_lone_task(path, "cline")
    is_session = "sessionId" in document and "version" in document and "startTime" not in document
    return _records(document, {}, {}) if is_session else iter(())


def session_paths(path: Path) -> list[Path]:
    return [path.parent if path.name == f"{path.parent.name}{MESSAGES}" else path]


def _document(path: Path) -> Json | None:
    with path.open("rb") as file:
        return read_document(file)


def _records(document: Json, manifest: Json, compaction: Json) -> Iterator[Json]:
    metadata = as_object(manifest.get("metadata"))
    fork = as_object(metadata.get("fork"))
    yield {
        "type": "cline",
        "id": document.get("sessionId"),
        "cwd": manifest.get("cwd"),
        "caller": as_object(document.get("origin")).get("parentThreadId"),
        "parent": fork.get("forkedFromSessionId") or metadata.get("restoredFromSessionId"),
        "timestamp": manifest.get("started_at"),
    }
    messages = [_message(message) for message in document["messages"]]
    _insert_summary(messages, compaction)
    yield from messages
    yield {
        "type": "state",
        "title": metadata.get("title"),
        "branch": as_object(metadata.get("git")).get("branch"),
        "scripted": manifest.get("interactive") is False,
    }


def _message(message: object) -> Json:
    if not isinstance(message, dict):
        return {"type": "damaged"}
    model = as_object(message.get("modelInfo"))
    record = {field: message[field] for field in _MESSAGE_FIELDS if field in message}
    record |= {"type": "message", "model": model.get("id"), "provider": model.get("provider")}
    return record | {"timestamp": message["ts"]} if "ts" in message else record


def _insert_summary(messages: list[Json], compaction: Json) -> None:
    """The latest summary is in a file of its own, followed by the messages that it kept."""
    first, *kept = map(as_object, as_list(compaction.get("messages")) or [{}])
    summary, covered = as_object(first.get("metadata")), compaction.get("source_message_count")
    if not summary.get("summary") or type(covered) is not int or not 0 < covered <= len(messages):
        return
    # In a fork, the count also covers what was said after the summary was made.
    made = read_time(summary.get("generatedAt"))
    times = (read_time(message.get("timestamp")) for message in messages[:covered])
    position = next((n for n, time in enumerate(times) if 0 < made < time), covered)
    record = {"type": "summary", "text": summary["summary"], "timestamp": made}
    messages.insert(position, {**record, "first_kept": kept[0].get("id") if kept else None})
