"""Reading Pi's sessions: a tree of entries, whose last one is the live leaf."""

from __future__ import annotations

import os
import re
from pathlib import Path

from edgar.agents.carried import reply, unwrap
from edgar.agents.content import (
    exit_code_in,
    parts_of,
    peel,
    picture,
    shell_escape,
    text_and_images,
    whole_output,
)
from edgar.agents.pi import id_in
from edgar.base.files import file_inside
from edgar.base.when import read_time
from edgar.transcript.file import spill_name
from edgar.transcript.model import (
    Block,
    Json,
    Kind,
    Message,
    as_text,
    prompt,
    tool_call,
    tool_result,
)
from edgar.transcript.reader import Reader, Spill, Usage, tokens
from edgar.transcript.scan import FLAGS, PARENT, PROMPT, RESULT
from edgar.transcript.source import Source

_TYPES = {
    *("message", "model_change", "thinking_level_change", "session_info", "custom_message"),
    *("branch_summary", "compaction", "custom", "label", "usage", "context_edit"),
}
_INJECTED: dict[str, Kind] = {"file": "attachment", "skill": "context"}


class PiReader(Reader):
    tree = True

    @classmethod
    def recognises(cls, record: Json) -> bool:
        if record.get("type") == "session":
            return "timestamp" in record or "version" in record
        return record.get("type") == "message" and "message" in record

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        name = spill_name(recorded)
        if not re.fullmatch(r"pi-[\w-]+\.(log|txt)", name):
            return None
        # Pi's temporary folder may not have been the one that edgar has now.
        folders = [*map(os.environ.get, ("TMPDIR", "TEMP", "TMP")), "/tmp", "~/tmp"]
        for folder in filter(None, folders):
            found = file_inside(Path(folder).expanduser(), name)
            if found and found.name == name:
                return found
        return None

    def feed(self, record: Json) -> None:
        kind, record_id, scan = record.get("type"), record.get("id"), self.scan
        if kind == "session":
            self._feed_header(record)
            return
        if kind not in _TYPES:
            self.note_unknown(kind)
            if "parentId" not in record:
                return
        if type(record_id) is not str:
            record_id = f"at {self.offset}"
        elif record_id in scan.ids and self.is_repeat(record_id, record):
            return
        first = len(self.entries)
        added = self.add_messages(record)
        self.link(first, record_id, record.get("parentId", False))
        entry = self.entries[first]
        if entry[FLAGS] & PROMPT and entry[PARENT] >= 0:
            if self.entries[entry[PARENT]][FLAGS] & RESULT or record.get("edgarMidTurn"):
                entry[FLAGS] &= ~PROMPT  # Typed while a tool ran.
        elif kind == "session_info":
            scan.title = as_text(record.get("name"))
        elif kind == "compaction" and added:
            kept = scan.ids.get(as_text(record.get("firstKeptEntryId")))
            if kept is None and type(index := record.get("firstKeptEntryIndex")) is int:
                kept = index - 1  # Version 1 counts lines, the header among them.
            if kept is not None:
                scan.compactions[str(first)] = {"entry": min(max(kept, 0), first)}
        elif added and added[0].role == "assistant":
            scan.model = as_text(record["message"].get("model")) or scan.model

    def _feed_header(self, header: Json) -> None:
        if not self.scan.id:
            self.end_head()
            self.scan.id, self.scan.cwd = as_text(header.get("id")), as_text(header.get("cwd"))
            parent = as_text(header.get("parentSession") or header.get("branchedFrom"))
            self.scan.parent = id_in(spill_name(parent))

    def usage(self, record: Json) -> Usage | None:
        message = record.get("message", record)
        counts = message["usage"]
        self.state["model"] = as_text(message.get("model")) or self.state.get("model", "")
        return Usage(
            as_text(message.get("responseId") or f"{record.get('id')} {record.get('timestamp')}"),
            read_time(record.get("timestamp")),
            self.state["model"],
            tokens(counts, "input", "cacheWrite"),
            tokens(counts, "cacheRead"),
            tokens(counts, "output"),
        )

    @classmethod
    def decode(cls, record: Json, spill: Spill, companion: Json | None = None) -> list[Message]:
        kind, time = record.get("type"), read_time(record.get("timestamp"))
        if kind == "message":
            return [_message(record["message"], spill, time)]
        if kind == "custom_message":
            return [Message("user", _injected(record), time)]
        if kind in ("compaction", "branch_summary"):
            message = Message("user", [Block("summary", as_text(record.get("summary")))], time)
            message.keeps = 0 if kind == "compaction" else None
            return [message]
        return []


def _message(message: Json, spill: Spill, time: float) -> Message:
    role, content = message.get("role"), message.get("content")
    if role == "user":
        blocks = []
        for part in parts_of(content):
            found = picture(part)
            blocks += [found] if found else peel(as_text(part.get("text")), _INJECTED)
        result = prompt(blocks, time)
        result.opens_turn = True  # A skill or a file alone is a prompt too.
        return result
    if role == "assistant":
        blocks = [_assistant_block(part) for part in parts_of(content)]
        return Message(
            role, [*blocks, Block("context", as_text(message.get("errorMessage")))], time
        )
    if role == "toolResult":
        text, images = text_and_images(content)
        details, failed = message.get("details"), message.get("isError")
        exit_code = exit_code_in(text) if failed else None
        if isinstance(details, dict):
            text = whole_output(text, details.get("fullOutputPath"), spill)
        result_block = tool_result(message.get("toolCallId"), text, failed, exit_code)
        return Message("tool", [result_block, *images], time)
    if role == "bashExecution":
        output = whole_output(as_text(message.get("output")), message.get("fullOutputPath"), spill)
        escape = shell_escape(message.get("command"), output, message.get("exitCode"))
        return Message("user", [escape], time)
    if role in ("branchSummary", "compactionSummary"):
        return Message("user", [Block("summary", as_text(message.get("summary")))], time)
    return Message("system" if role == "system" else "user", _injected(message), time)


def _injected(message: Json) -> list[Block]:
    text, images = text_and_images(message.get("content"))
    return [unwrap(text) or Block("context", text), *images]


def _assistant_block(part: Json) -> Block:
    if part.get("type") == "toolCall":
        return tool_call(part.get("id"), part.get("name"), part.get("arguments"))
    if part.get("type") == "thinking":
        return Block("thinking", as_text(part.get("thinking")))
    return picture(part) or reply(as_text(part.get("text")))


READER = PiReader
