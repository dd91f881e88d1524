"""Reading Vibe's sessions, as the lines that `records` makes of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import unified_diff
from pathlib import Path
from typing import Any

from edgar.agents.chat_completions import parsed
from edgar.agents.content import answer_text, element, parts_of, shell_escape, whole_output
from edgar.agents.vibe.records import SUMMARY_START
from edgar.base.files import file_inside
from edgar.base.when import read_time
from edgar.transcript.copies import FileCopy
from edgar.transcript.diff_text import replacements_in, unified_hunks
from edgar.transcript.edits import file_diffs
from edgar.transcript.ending import names_a_limit
from edgar.transcript.file import file_name
from edgar.transcript.flags import CUT_SHORT, HIT_LIMIT, PROMPT
from edgar.transcript.model import (
    Block,
    Json,
    Message,
    as_object,
    as_text,
    image,
    prompt,
    summary,
    tool_call,
    tool_result,
)
from edgar.transcript.reader import DamagedRecord, Reader, Spill
from edgar.transcript.source import Source
from edgar.transcript.usage import Usage, tokens

_ENTRIES = ("message", "reasoning", "effect", "checkpoint", "notice", "callback")
_OPEN = ("pending", "running", "blocked")
_ESCAPE = r"(?s)Manual `!` command result .*?Command: `(.*?)`\n\n.*?Exit code: (-?\d{1,9})\s*(.*)"
_SAVED = r"<system>The tool output is large\.[^\n]* under ([^\n]+)\.\n"
#: A fork is given the model's context, in which only their text marks what Vibe put there.
_INJECTED = (
    r"(?s)You are continuing a trajectory.*<previous_user_messages>\s*\Z|\s*<[\w-]+[ >].*>\s*\Z"
)


class VibeReader(Reader[Any]):
    changing_last_lines = 1
    time_field = "createdAt"

    @classmethod
    def recognises(cls, record: Json) -> bool:
        return record.get("type") == "vibe"

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        return file_inside(Path(source.path).with_name("tool-results"), file_name(recorded))

    def feed(self, record: Json) -> None:
        kind, scan = record.get("type"), self.scan
        if kind == "vibe":
            self.end_head()
            scan.id, scan.cwd = as_text(record.get("id")), as_text(record.get("cwd"))
            scan.caller = as_text(record.get("caller")) or self.source.caller
            scan.parent = "" if scan.caller else as_text(record.get("parent"))
        elif kind == "state":
            self._feed_state(record)
        elif kind in (None, "damaged"):
            raise DamagedRecord
        elif kind not in _ENTRIES:
            self.note_unknown(kind)
        elif self.add_messages(record) and self.entries[-1].flags & PROMPT:
            scan.copied_turns += _is_copied(record)
            if scan.caller:
                self.demote_to_task(len(self.entries) - 1)

    def _feed_state(self, state: Json) -> None:
        self.scan.title, self.scan.model = as_text(state.get("title")), as_text(state.get("model"))
        self.note_branch(state.get("branch"))
        turn = as_object(state.get("turn"))
        if turn.get("stopReason") == "limit" or names_a_limit(as_text(turn.get("error"))):
            self.note_stop(HIT_LIMIT)
        elif turn.get("status") in ("failed", "interrupted"):
            self.note_stop(CUT_SHORT)

    @classmethod
    def usage(cls, records: Iterable[Json]) -> Iterator[Usage]:
        session_id, time = "", 0.0
        for record in records:
            session_id = session_id or as_text(record.get("id"))
            time = read_time(record.get("createdAt")) or time
            if record.get("type") == "state":
                counts, model = as_object(record.get("usage")), as_text(record.get("model"))
                cached, output = tokens(counts, "cachedInputTokens"), tokens(counts, "outputTokens")
                fresh = max(0, tokens(counts, "inputTokens") - cached)
                yield Usage(session_id, time, model, fresh, cached, output, is_sum=True)

    @classmethod
    def file_copies(cls, record: Json, source: Source | None) -> Iterator[FileCopy]:
        before = _text_before(as_object(record.get("state")))
        if before is not None:
            arguments = as_object(as_object(record.get("detail")).get("input"))
            path = as_text(arguments.get("file_path") or arguments.get("path"))
            yield FileCopy(path, before, as_text(record.get("id")))

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        kind, time = record.get("type"), read_time(record.get("createdAt"))
        if as_object(record.get("outcome")).get("type") == "discarded":
            return []  # The request failed, and was made again.
        if kind == "effect":
            return _effect(record, spill, time)
        if kind == "reasoning":
            return [Message("assistant", [Block("thinking", as_text(record.get("text")))], time)]
        if kind == "message":
            return [_message(record, time)]
        if record.get("summary"):
            return [summary(as_text(record["summary"]), time)]
        # A compaction whose summary is gone cannot stand for the messages before it.
        note = as_text(record.get("message"))
        is_compaction = record.get("kind") == "compaction"
        return [Message("system", [Block("summary" if is_compaction else "context", note)], time)]


def _is_copied(record: Json) -> bool:
    return as_text(record.get("id")).startswith("imported-")


def _message(record: Json, time: float) -> Message:
    parts, role = parts_of(record.get("content")), record.get("role")
    text = "\n\n".join(as_text(part.get("text")) for part in parts if part.get("type") == "text")
    others = [_attached(part) for part in parts if part.get("type") != "text"]
    if role == "assistant":
        return Message(role, [Block("reply", text), *others], time)
    if _is_copied(record) and text.startswith(SUMMARY_START):
        return summary(element(text, "compaction_summary") or text, time)
    if _is_copied(record) and (escape := re.match(_ESCAPE, text)):
        return Message("user", [shell_escape(escape[1], escape[3], int(escape[2]))], time)
    source = record.get("source")
    if _is_copied(record) and role == "user" and not re.match(_INJECTED, text):
        source = "turn_start"
    if role != "user" or source not in ("turn_start", "turn_steer"):
        return Message("user" if role == "user" else "system", [Block("context", text)], time)
    message = prompt([Block("typed", text), *others], time)
    message.opens_turn &= source == "turn_start"
    return message


def _attached(part: Json) -> Block:
    if part.get("type") == "image":
        attachment = as_object(part.get("attachment"))
        return image(attachment.get("mimeType"), as_object(attachment.get("source")).get("data"))
    resource = as_object(part.get("resource", part))
    return Block("attachment", "\n".join(as_text(resource.get(n)) for n in ("uri", "text")).strip())


def _effect(record: Json, spill: Spill, time: float) -> list[Message]:
    detail, state = as_object(record.get("detail")), as_object(record.get("state"))
    if detail.get("kind") == "shell":
        output, command = as_object(state.get("output")), as_object(detail.get("input"))
        text = as_text(output.get("output") or state.get("outputText"))
        escape = shell_escape(command.get("command"), text, output.get("exit_code"))
        escape.failed |= state.get("status") == "failed"
        return [Message("user", [escape], time)]
    call = Message("assistant", [_call(record.get("id"), detail)], time)
    if state.get("status") in _OPEN:
        return [call]
    result, before = _result(record.get("id"), state, spill), _text_before(state)
    if before is not None and not result.failed:
        result.patch = _patch(before, call.blocks[0])
    return [call, Message("tool", [result], time)]


def _text_before(state: Json) -> str | None:
    """The whole file as an edit found it."""
    notes = as_object(as_object(state.get("output")).get("_meta")).values()
    texts = (as_object(note).get("previous_content") for note in notes)
    return next((text for text in texts if isinstance(text, str)), None)


def _patch(before: str, call: Block) -> list[list[str]]:
    """An edit can name a part of a line. This gives the whole lines, with their numbers."""
    before = after = before.replace("\r\n", "\n")
    for diff in file_diffs(call.name, call.arguments):
        for hunk in diff.hunks:
            edited = after.replace(hunk.old, hunk.new, -1 if hunk.everywhere else 1)
            after = hunk.new if diff.action == "write" else edited
    lines = unified_diff(before.splitlines(), after.splitlines(), lineterm="")
    return unified_hunks("\n".join(lines))


def _call(call_id: object, detail: Json) -> Block:
    """With the name that the model called it by, and its edits in the usual form."""
    name = re.sub(r"^(?:file_system|ui)\.", "", as_text(detail.get("toolName")))
    arguments = as_object(detail.get("input"))
    if name != "search_replace":
        return tool_call(call_id, name, detail.get("input"))
    content = arguments.get("content")
    if isinstance(content, str):
        content = [{"old_str": hunk.old, "new_str": hunk.new} for hunk in replacements_in(content)]
    edits = [
        {re.sub("_str$", "_string", key): value for key, value in edit.items()}
        for edit in parts_of(content)
    ]
    return tool_call(call_id, "edit", {"file_path": arguments.get("file_path"), "edits": edits})


def _result(call_id: object, state: Json, spill: Spill) -> Block:
    output, text = as_object(state.get("output")), as_text(state.get("outputText"))
    fields = as_object(output.get("structured_content"))
    if saved := re.match(_SAVED, text):
        text = whole_output(text, saved[1], spill)
        fields = as_object(parsed(text))
    if "stdout" in fields:
        text = as_text(fields["stdout"]) + as_text(fields.get("stderr"))
    elif isinstance(fields.get("content"), str):
        text = fields["content"]
    problem = as_object(state.get("error")).get("message") or state.get("reason")
    text = text or as_text(problem or fields or None)
    failed = state.get("status") != "completed" or fields.get("timed_out")
    result = tool_result(call_id, text, failed, fields.get("returncode"))
    if "answers" in fields and "cancelled" in fields:
        answers = (answer_text(each.get("answer")) for each in parts_of(fields["answers"]))
        result.answer = "\n".join(answers).strip()
    return result
