"""Turning a Vibe session's folder into lines: a header, version 3's entries, and a state."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from edgar.agents.chat_completions import calls_in
from edgar.agents.content import element, parts_of
from edgar.agents.finding import read_settings
from edgar.base.errors import EdgarError
from edgar.base.files import file_inside
from edgar.transcript.file import file_name
from edgar.transcript.jsonl import Records
from edgar.transcript.model import Json, as_list, as_object, as_text
from edgar.transcript.stream import open_stream

SUMMARY_START = "</previous_user_messages>"
_DAMAGED: Json = {"type": "damaged"}


def session_paths(path: Path) -> list[Path]:
    return [path.parent]


class _Store:
    """The current generation of a session in version 3."""

    def __init__(self, current: Path) -> None:
        self.folder = current.parent
        name = file_name(as_text(read_settings(current).get("generation")))
        self._generation = self.folder / "generations" / name
        self._manifest = self.read("manifest.json") if name.isdecimal() else {}
        if not self._manifest:
            raise EdgarError(
                f"{current} names no generation that can be read.", "Open the session in Vibe."
            )
        self.snapshot = as_object(self.read("projection-state.json").get("snapshot"))
        inline = as_list(as_object(self.snapshot.get("history")).get("entries"))
        self.entries = [*self.chunked("projection_state"), *map(as_object, inline)]
        self._replay_journal()

    def read(self, name: str) -> Json:
        return read_settings(self._generation / name)

    def chunked(self, part: str) -> Iterator[Json]:
        from edgar.agents.document import read_list

        for name in as_list(as_object(self._manifest.get(part)).get("chunks")):
            chunk = file_inside(self.folder / "chunks", f"{file_name(as_text(name))}.json")
            if chunk is None:
                yield _DAMAGED
                continue
            with open_stream(str(chunk)) as stream:
                yield from (as_object(item) or _DAMAGED for item in read_list(stream))

    def _replay_journal(self) -> None:
        """It holds what happened since the generation was written, such as a running turn."""
        segment = as_object(self._manifest.get("recovery_journal_segment"))
        journal = file_inside(self.folder / "journal", file_name(as_text(segment.get("path"))))
        for record in _lines(journal) if journal else ():
            if record is _DAMAGED:
                self.entries.append(record)
            for change in parts_of(as_object(record.get("payload")).get("delta")):
                self._apply(change)

    def _apply(self, change: Json) -> None:
        operation, entries = change.get("op"), self.entries
        if operation == "append_entry":
            entries.append(as_object(change.get("entry")))
        elif operation == "replace_entry":
            numbers = (n for n, entry in enumerate(entries) if entry.get("id") == change.get("id"))
            number = next(numbers, len(entries))
            entries[number : number + 1] = [as_object(change.get("entry"))]
        elif operation == "remove_entry":
            self.entries = [entry for entry in entries if entry.get("id") != change.get("id")]
        elif operation == "set_history_entries":
            self.entries = parts_of(change.get("entries"))
        elif operation == "set_envelope":
            self.snapshot = as_object(change.get("state"))


def _lines(path: Path) -> Iterator[Json]:
    with open_stream(str(path)) as stream:
        records = Records(stream)
        yield from (record for _, _, record in records)
    yield from (_DAMAGED for _ in records.damaged)


def from_given_file(path: Path) -> Iterator[Json]:
    """A session's main file has no mark of Vibe's inside, so it is known by its name."""
    if path.name == "CURRENT" and path.with_name("generations").is_dir():
        yield from from_version_3(path)
    elif path.name == "messages.jsonl" and "role" in next(_lines(path), {}):
        yield from from_version_2(path)


def from_version_3(current: Path) -> Iterator[Json]:
    store, meta = _Store(current), read_settings(current.with_name("meta.json"))
    session = as_object(store.snapshot.get("session"))
    header = _header(meta) | {"id": store.folder.name, "createdAt": session.get("createdAt")}
    if not meta:  # A subagent has none.
        runtime = store.read("runtime-state.json")
        header["cwd"] = as_object(runtime.get("session_metadata")).get("cwd")
        is_subagent = as_object(runtime.get("identity")).get("kind") == "subagent"
        header["caller" if is_subagent else "parent"] = session.get("parentSessionId")
        root = current.parents[1] / file_name(as_text(session.get("rootSessionId")))
        model = as_object(runtime.get("session_metadata")).get("active_model")
        inherited = read_settings(root / "meta.json").get("config")
        meta = {"config": {"active_model": model} if model else inherited}
    yield header
    _add_summary(store)
    for entry in store.entries:
        yield {name: value for name, value in entry.items() if name != "updatedAt"}
    yield _state(meta) | {
        "title": meta.get("title") or session.get("title"),
        "usage": session.get("tokenUsage"),
        "turn": store.snapshot.get("latestTurn"),
    }


def _add_summary(store: _Store) -> None:
    """Only the model's context has a compaction's summary, and so only the latest."""
    compactions = [entry for entry in store.entries if entry.get("kind") == "compaction"]
    if not compactions:
        return
    length = as_object(compactions[-1].get("details")).get("summaryLength")
    for item in store.chunked("checkpoint"):
        parts = parts_of(as_object(item.get("message")).get("content"))
        for text in (as_text(part.get("text")) for part in parts):
            text = element(text, "compaction_summary") if text.startswith(SUMMARY_START) else ""
            # While a turn runs, the context on disk can still hold the summary before.
            if text and length in (len(text), len(text.encode())):
                compactions[-1]["summary"] = text


def _header(meta: Json) -> Json:
    return {
        "type": "vibe",
        "id": meta.get("session_id"),
        "cwd": as_object(meta.get("environment")).get("working_directory"),
        "parent": meta.get("parent_session_id"),
        "createdAt": meta.get("start_time"),
    }


def _state(meta: Json) -> Json:
    config = as_object(meta.get("config"))
    return {
        "type": "state",
        "title": meta.get("title"),
        "model": config.get("model_name") or config.get("active_model"),
        "branch": meta.get("git_branch"),
    }


def from_version_2(messages: Path) -> Iterator[Json]:
    meta = read_settings(messages.with_name("meta.json"))
    yield _header(meta)
    records = list(_lines(messages))
    results = {as_text(r.get("tool_call_id")): r for r in records if r.get("role") == "tool"}
    for record in records:
        yield from _as_version_3(record, results)
    stats = as_object(meta.get("stats"))
    usage = {
        "inputTokens": stats.get("session_prompt_tokens"),
        "cachedInputTokens": stats.get("session_cached_tokens"),
        "outputTokens": stats.get("session_completion_tokens"),
    }
    yield _state(meta) | {"usage": usage, "createdAt": meta.get("end_time")}


def _as_version_3(record: Json, results: dict[str, Json]) -> Iterator[Json]:
    role, content = record.get("role"), record.get("content")
    if role is None:
        yield _DAMAGED
    elif shell := as_object(record.get("manual_shell")):
        output = {"output": shell.get("output_text"), "exit_code": shell.get("exit_code")}
        detail = {"kind": "shell", "input": {"command": shell.get("command")}}
        yield {"type": "effect", "detail": detail, "state": {"output": output}}
    elif record.get("context_boundary") == "compaction":
        text = element(as_text(content), "compaction_summary") or content
        yield {"type": "checkpoint", "kind": "compaction", "summary": text}
    elif role == "user":
        source = "harness" if record.get("injected") else "turn_start"
        text = record.get("input_text") or content
        yield {"type": "message", "role": role, "source": source, "content": text}
    elif role == "assistant":
        yield {"type": "reasoning", "text": record.get("reasoning_content")}
        yield {"type": "message", "role": role, "content": content}
        for call in calls_in(record.get("tool_calls")):
            detail = {"toolName": call.name, "input": call.arguments}
            state = _result_as_version_3(results.get(call.id))
            yield {"type": "effect", "id": call.id, "detail": detail, "state": state}


def _result_as_version_3(result: Json | None) -> Json:
    if result is None:
        return {"status": "running"}
    text = as_text(result.get("content"))
    failed = text.startswith(("<tool_error>", "<user_cancellation>"))
    return {"status": "failed" if failed else "completed", "outputText": text}
