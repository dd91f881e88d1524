"""Turning each of OpenCode's stores into lines: a header, each message with its parts, a state.

Fields that OpenCode changes later are left out, so that the lines of finished turns stay the same.
"""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from edgar.agents.content import parts_of
from edgar.agents.storage import rows_as_objects, tables_of
from edgar.base.errors import EdgarError, Remedy
from edgar.transcript.codec import json_or_none
from edgar.transcript.model import Json, as_list, as_object, as_text

_MESSAGE_FIELDS = ("role", "modelID", "providerID", "tokens", "error")
_SHOWN_PARTS = ("text", "reasoning", "tool", "file", "subtask", "shell")
#: Version 2's messages that the client, and no person, puts before the model.
_INJECTED_TYPES = ("synthetic", "system", "skill")
_BY_USER = "The following tool was executed by the user"


class _Stored(NamedTuple):
    """A message in the form of version 1. Whatever could not be parsed is None."""

    info: object
    parts: object


def from_export(export: Json) -> Iterator[Json]:
    messages = (_Stored(m.get("info"), m.get("parts")) for m in parts_of(export["messages"]))
    return _records(as_object(export.get("info")), messages)


def from_files(session_file: Path) -> Iterator[Json]:
    storage = session_file.parents[2]
    messages = [
        _Stored(json_or_none(file.read_bytes()), _parts_in(storage / "part" / file.stem))
        for file in _json_files(storage / "message" / session_file.stem)
    ]
    messages.sort(key=lambda message: _created(message.info))
    session = as_object(json_or_none(session_file.read_bytes()))
    return _records({**session, "id": session_file.stem}, messages)


def session_paths(session_file: Path) -> list[Path]:
    storage, messages = (
        session_file.parents[2],
        session_file.parents[2] / "message" / session_file.stem,
    )
    files = [file for file in _json_files(messages) if file.stem.strip(".")]
    own_folders = [messages] if session_file.stem.strip(".") else []
    return [session_file, *own_folders, *(storage / "part" / file.stem for file in files)]


def from_version_1(db: sqlite3.Connection, session_id: str) -> Iterator[Json]:
    parts = defaultdict(list)
    query = "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id"
    for message_id, data in db.execute(query, (session_id,)):
        parts[message_id].append(json_or_none(data))
    messages = []
    query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    for message_id, data in db.execute(query, (session_id,)):
        info = json_or_none(data)
        info = {**info, "id": message_id} if isinstance(info, dict) else None
        messages.append(_Stored(info, parts[message_id]))
    return _records(_session(db, "session", session_id), messages)


def from_version_2(db: sqlite3.Connection, session_id: str) -> Iterator[Json]:
    parts = defaultdict(list)
    if "session_part" in tables_of(db):
        query = "SELECT * FROM session_part WHERE session_id = ? ORDER BY ordinal"
        for row in rows_as_objects(db, query, session_id):
            fields = {"type": row["type"], "id": row.get("call_id")}
            parts[row["message_id"]].append(fields | as_object(json_or_none(row["data"])))
    query = "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq"
    messages = [
        _as_version_1(message_id, kind, json_or_none(data), parts[message_id])
        for message_id, kind, data in db.execute(query, (session_id,))
    ]
    return _records(_session(db, "session_v2", session_id), filter(None, messages))


def _as_version_1(message_id: str, kind: str, data: object, rows: list[Json]) -> _Stored | None:
    if not isinstance(data, dict):
        return _Stored(None, None)
    info = {
        **data,
        "id": message_id,
        "role": "user",
        "modelID": as_object(data.get("model")).get("id"),
        "providerID": as_object(data.get("model")).get("providerID"),
    }
    if kind == "assistant":
        parts = rows or parts_of(data.get("content"))
        return _Stored({**info, "role": kind}, [_part_as_version_1(part) for part in parts])
    if kind == "compaction":
        text = {"type": "text", "text": data.get("summary")}
        done = data.get("status", "completed") == "completed"
        return _Stored({**info, "role": "assistant", "summary": True}, [text]) if done else None
    if kind == "shell":
        return _Stored(info, [{**data, "type": kind}])
    if kind != "user" and kind not in _INJECTED_TYPES:
        return None
    text = {"type": "text", "text": data.get("text"), "synthetic": kind != "user"}
    return _Stored(info, [text, *map(_file_part, parts_of(data.get("files")))])


def _part_as_version_1(part: Json) -> Json:
    if part.get("type") != "tool":
        return part
    state = as_object(part.get("state"))
    content = parts_of(state.get("content"))
    texts = [as_text(piece.get("text")) for piece in content]
    error = as_object(state.get("error")).get("message") or state.get("error")
    files = [_file_part(piece) for piece in content if piece.get("type") == "file"]
    state = {
        **state,
        "output": "\n".join(filter(None, [as_text(error), *texts])),
        "attachments": files,
    }
    return {"type": "tool", "callID": part.get("id"), "tool": part.get("name"), "state": state}


def _file_part(file: Json) -> Json:
    mime, url = as_text(file.get("mime")), file.get("uri") or file.get("url")
    if file.get("data"):
        url = f"data:{mime};base64,{as_text(file['data'])}"
    return {"type": "file", "mime": mime, "url": url, "filename": file.get("name")}


def _session(db: sqlite3.Connection, table: str, session_id: str) -> Json:
    """The session's row, with the field names of an export."""
    for row in rows_as_objects(db, f"SELECT * FROM {table} WHERE id = ?", session_id):
        renamed = {"parentID": row.get("parent_id"), "time": {"created": row.get("time_created")}}
        return {**row, **renamed, "revert": json_or_none(row.get("revert"))}
    raise EdgarError(f"The session {session_id} has been deleted.", Remedy.CHOOSE_LISTED_SESSION)


def _records(session: Json, messages: Iterable[_Stored]) -> Iterator[Json]:
    if "id" not in session:
        return
    fork = {"parent": session["fork_session_id"]} if session.get("fork_session_id") else {}
    yield {
        "type": "opencode",
        "id": session["id"],
        "cwd": session.get("directory"),
        "caller": session.get("parentID"),
        "timestamp": as_object(session.get("time")).get("created"),
        **fork,
    }
    yield from _with_shell_escapes(_message_records(messages))
    reverted_to = as_object(session.get("revert")).get("messageID")
    yield {"type": "state", "title": session.get("title"), "reverted_to": reverted_to}


def _message_records(messages: Iterable[_Stored]) -> Iterator[Json]:
    #: The latest response, and by a compaction request's id the first message that it keeps.
    response: Json = {}
    tails: dict[str, object] = {}
    for info, parts in messages:
        if not isinstance(info, dict) or not isinstance(parts, list):
            yield {"type": "damaged"}
            continue
        yield from ({"type": "damaged"} for part in parts if not isinstance(part, dict))
        record = {
            "type": "message",
            "id": info.get("id"),
            "timestamp": as_object(info.get("time")).get("created"),
            "summary": info.get("summary") is True,
            **{field: info[field] for field in _MESSAGE_FIELDS if field in info},
            "parts": [part for part in parts if _is_shown(as_object(part))],
        }
        for part in map(as_object, parts):
            if part.get("tail_start_id"):
                tails[as_text(info.get("id"))] = part["tail_start_id"]
        if info.get("role") != "user":
            response = info
            if record["summary"] and as_text(info.get("parentID")) in tails:
                record["keeps_from"] = tails[as_text(info["parentID"])]
        elif _was_still_working(response, _created(info)):
            record["mid_turn"] = True
        yield record


def _is_shown(part: Json) -> bool:
    is_spinner = as_object(part.get("metadata")).get("kilocode.lifecycle") == "transient"
    return part.get("type") in _SHOWN_PARTS and not is_spinner


def _was_still_working(response: Json, time: float) -> bool:
    """Whether at that time the response's tools were still to finish, and the turn with them."""
    completed = as_object(response.get("time")).get("completed")
    has_tools = response.get("finish") == "tool-calls" and not response.get("error")
    return has_tools and isinstance(completed, int | float) and time < completed


def _with_shell_escapes(records: Iterable[Json]) -> Iterator[Json]:
    """A person's `!command` is stored as a notice, then as if the model had called the shell."""
    is_announced = False
    for record in records:
        parts = as_list(record.get("parts"))
        if is_announced and [part.get("tool") for part in parts] == ["bash"]:
            state = as_object(parts[0].get("state"))
            command = as_object(state.get("input")).get("command")
            shell = {"type": "shell", "command": command, "output": state.get("output")}
            record = {**record, "role": "user", "parts": [shell]}
        is_announced = [(p.get("text"), p.get("synthetic")) for p in parts] == [(_BY_USER, True)]
        yield {**record, "parts": []} if is_announced else record


def _json_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.json") if path.is_file())


def _parts_in(folder: Path) -> list[object]:
    return [json_or_none(file.read_bytes()) for file in _json_files(folder)]


def _created(info: object) -> float:
    time = as_object(as_object(info).get("time")).get("created")
    return time if isinstance(time, int | float) else 0
