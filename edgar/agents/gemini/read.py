"""Reading Gemini CLI's chats: a change log, in which a repeated id replaces its message."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import IO

from edgar.agents.content import exit_code_in, parts_of, peel
from edgar.agents.document import unfold
from edgar.base.when import read_time
from edgar.transcript.model import (
    Block,
    Json,
    Kind,
    Message,
    as_text,
    image,
    prompt,
    tool_call,
    tool_result,
)
from edgar.transcript.reader import Reader, Spill, Usage, no_spill, tokens
from edgar.transcript.scan import FLAGS, PROMPT, SILENT, UNDO
from edgar.transcript.source import Source, open_stream

_INJECTED: dict[str, Kind] = {
    "session_context": "context",
    "hook_context": "context",
    "state_snapshot": "summary",
}
_FILES_START = "--- Content from referenced files ---"


class GeminiReader(Reader):
    """`state["parts"]` has the entries of each message id."""

    @classmethod
    def open(cls, source: Source) -> IO[bytes]:
        return unfold(open_stream(source.path), _records_of)

    @classmethod
    def recognises(cls, record: Json) -> bool:
        return "sessionId" in record and ("projectHash" in record or "startTime" in record)

    def feed(self, record: Json) -> None:
        if "$set" in record:
            self._feed_changes(record["$set"])
        elif "$patch" in record:
            self._remove(record["$patch"].get("removeIds") or [])
        elif "$rewindTo" in record:
            self._rewind_to(self.state.get("parts", {}).get(record["$rewindTo"], ()))
        elif "sessionId" in record and "type" not in record:
            self._feed_header(record)
        elif "id" in record and "type" in record:
            self._feed_message(record, 0)
        else:
            self.note_unknown(record.get("type"))

    def _feed_header(self, header: Json) -> None:
        scan = self.scan
        scan.head_end = scan.head_end or self.offset + self.length
        scan.id, scan.title = as_text(header["sessionId"]), as_text(header.get("summary"))
        scan.started = read_time(header.get("startTime"))
        if header.get("kind") == "subagent":
            caller = Path(self.source.path).parent.name
            scan.scripted, scan.subagent_of = True, "" if caller == "chats" else caller
            self.state["subagent"] = True

    def _feed_changes(self, changes: Json) -> None:
        self.scan.title = as_text(changes.get("summary")) or self.scan.title
        first_part = 0
        for message in changes.get("messages") or ():
            if as_text(message["id"]) not in self.state.get("parts", {}):
                self._feed_message(message, first_part)
            first_part += len(self.messages(message, no_spill))

    def _feed_message(self, record: Json, first_part: int) -> None:
        numbers = self.state.setdefault("parts", {}).setdefault(as_text(record["id"]), [])
        answered = self.state.get("answered", [])
        for part, message in enumerate(self.messages(record, no_spill)):
            results = [b.call_id for b in message.blocks if b.kind == "tool_result"]
            if part >= len(numbers) and results and all(r in answered for r in results):
                continue  # Results stand twice: with their call, and as a message of the user's.
            self.state["answered"] = [*answered, *results][-100:]
            if part < len(numbers):
                self.replace(numbers[part], message, first_part + part)
            else:
                numbers.append(self.add_message(message, first_part + part))
            if "subagent" in self.state and message.opens_turn:
                self.demote(numbers[-1], keep=PROMPT)
        self.scan.model = as_text(record.get("model")) or self.scan.model

    def _remove(self, ids: list[str]) -> None:
        """Only a removed tail is a rewind.

        Gemini also drops prompts that hold hook context, and compacted history, from what the
        model sees. Those were really said, so they stay.
        """
        removed = {n for key in ids for n in self.state.get("parts", {}).get(key, ())}
        tail = []
        for number in range(len(self.entries) - 1, -1, -1):
            if number in removed:
                tail.append(number)
            elif not self.entries[number][FLAGS] & SILENT:
                break
        self._rewind_to(tail[::-1])

    def _rewind_to(self, numbers: list[int]) -> None:
        if not numbers:
            return
        prompts = self.state.setdefault("undone", [])
        dropped = [
            number
            for number in range(numbers[0], len(self.entries))
            if self.entries[number][FLAGS] & PROMPT and number not in prompts
        ]
        prompts += dropped
        self.add(SILENT | UNDO, len(dropped))

    def usage(self, record: Json) -> Usage | None:
        counts = record["tokens"]
        cached = tokens(counts, "cached")
        return Usage(
            as_text(record["id"]),
            read_time(record.get("timestamp")),
            as_text(record.get("model")),
            max(0, tokens(counts, "input", "tool") - cached),
            cached,
            tokens(counts, "output", "thoughts"),
        )

    @classmethod
    def decode(cls, record: Json, spill: Spill, companion: Json | None = None) -> list[Message]:
        if "$set" in record:
            return [m for inner in record["$set"]["messages"] for m in cls.decode(inner, spill)]
        parts, time = parts_of(record.get("content")), read_time(record.get("timestamp"))
        if record.get("type") == "gemini":
            return _response(record, parts, time)
        if record.get("type") != "user":
            return [
                Message("system", [Block("context", as_text(p.get("text"))) for p in parts], time)
            ]
        if results := [_result(part, part) for part in parts if "functionResponse" in part]:
            return [Message("tool", results, time)]
        return [prompt(list(_prompt_blocks(parts)), time)]


def _records_of(document: Json) -> list[object]:
    fields = ("sessionId", "projectHash", "startTime", "kind", "summary")
    return [{field: document.get(field) for field in fields}, *document["messages"]]


def _prompt_blocks(parts: list[Json]) -> Iterator[Block]:
    attached: list[str] = []
    for part in parts:
        if "inlineData" in part:
            yield from _pictures([part])
        elif attached:
            attached.append(as_text(part.get("text")))
        else:
            typed, start, rest = as_text(part.get("text")).partition(_FILES_START)
            yield from peel(typed.rstrip() if start else typed, _INJECTED)
            attached += [start, rest] if start else []
    yield Block("attachment", "".join(attached))


def _response(record: Json, parts: list[Json], time: float) -> list[Message]:
    thoughts = [
        "\n".join(filter(None, (as_text(t.get("subject")), as_text(t.get("description")))))
        for t in parts_of(record.get("thoughts"))
    ] or [as_text(part.get("text")) for part in parts if part.get("thought")]
    text = "".join(as_text(part.get("text")) for part in parts if not part.get("thought"))
    calls = parts_of(record.get("toolCalls"))
    asked = calls or [part["functionCall"] for part in parts if "functionCall" in part]
    blocks = [Block("thinking", "\n\n".join(thoughts)), Block("reply", text)]
    blocks += [tool_call(call.get("id"), call.get("name"), call.get("args")) for call in asked]
    results = []
    for call in calls:
        if answer := parts_of(call.get("result") or None):
            results += [_result(answer[0], call), *_pictures(answer)]
    return [Message("assistant", blocks, time), Message("tool", results, time)]


def _pictures(parts: list[Json]) -> list[Block]:
    found = (part.get("inlineData") for part in parts)
    return [image(data.get("mimeType"), data.get("data")) for data in found if type(data) is dict]


def _result(part: Json, call: Json) -> Block:
    answer = part.get("functionResponse") or {"response": part.get("text")}
    response = answer.get("response")
    failed = call.get("status") in ("error", "cancelled")
    if isinstance(response, dict):
        failed |= "error" in response
        response = response.get("output", response.get("error", response))
    text = as_text(response)
    return tool_result(call.get("id") or answer.get("id"), text, failed, exit_code_in(text))


READER = GeminiReader
