"""Reading Hermes sessions, as the lines that `records` makes of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import gettempdir

import msgspec

from edgar.agents.chat_completions import Call, calls_in, parsed
from edgar.agents.content import answer_text, parts_of, text_and_images, whole_output
from edgar.base.files import file_inside
from edgar.base.when import read_time
from edgar.transcript.diff_text import unified_hunks
from edgar.transcript.file import file_name
from edgar.transcript.flags import HIT_LIMIT, PROMPT, SILENT
from edgar.transcript.model import (
    Block,
    Json,
    Message,
    as_list,
    as_object,
    as_text,
    image_from_url,
    prompt,
    request,
    summary,
    tool_call,
    tool_result,
)
from edgar.transcript.reader import Reader, Spill, required
from edgar.transcript.scan import KeepsFromEntry
from edgar.transcript.source import Source
from edgar.transcript.usage import Usage, tokens

#: Elsewhere, a schedule or someone in a chat service may have sent the prompts.
_OWN_SCREENS = ("cli", "tui", "desktop", "acp")
#: How the messages start that Hermes itself sends in the person's place.
_INJECTED = (
    *("[ASYNC DELEGATION", "[IMPORTANT: ", "[System: ", "[SYSTEM: ", "[Continuing toward "),
    *("[Your active task list was preserved", "Continue from the compressed conversation"),
    *("You've reached the maximum number of tool-calling", "You just executed tool calls but"),
)
_SKILL = r'\[(?:IMPORTANT|SYSTEM): The user has invoked the "([^"\n]+)"'
_SKILL_TASK = r"(?s)alongside the skill invocation: (.*?)(?:\n\n\[Runtime note:|\Z)"
_NOTE_BEFORE = r"(?s)\[(?:Note: model was|System note:|The user (?:attached|sent) ).*?\]\n+"
_ATTACHED = r"\n\n--- (?:Attached Context|Context Warnings) ---\n"
_SUMMARY_PREFACE = r"\A\[CONTEXT COMPACTION[^\n]*\n+(?=\S)"
_SAVED = r"<persisted-output>\n.*\nFull output saved to: (.+)"


class HermesNotes(msgspec.Struct):
    #: The entry of each message, by its id.
    ids: dict[str, int] = {}


class HermesReader(Reader[HermesNotes]):
    notes_type = HermesNotes
    branching = "any"
    changing_last_lines = 1

    @classmethod
    def recognises(cls, record: Json) -> bool:
        return record.get("type") == "hermes"

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        folders = (Path(folder, "hermes-results") for folder in (gettempdir(), "/tmp"))
        return next(filter(None, (file_inside(f, file_name(recorded)) for f in folders)), None)

    def feed(self, record: Json) -> None:
        kind, scan = record.get("type"), self.scan
        if kind == "hermes":
            self.end_head()
            scan.id = as_text(record.get("id"))
            scan.caller, scan.parent = as_text(record.get("caller")), as_text(record.get("parent"))
            scan.scripted = record.get("source") not in _OWN_SCREENS
        elif kind == "undo":
            self._undo(as_list(record.get("ids")))
        elif kind == "state":
            scan.cwd, scan.title = as_text(record.get("cwd")), as_text(record.get("title"))
            scan.model = as_text(record.get("model"))
            self.note_branch(record.get("git_branch"))
        elif self.add_messages(record):
            self._note_message(record, len(self.entries) - 1)
        scan.leaf = len(self.entries) - 1

    def _note_message(self, record: Json, number: int) -> None:
        entry, scan = self.entries[number], self.scan
        self.notes.ids[as_text(record.get("id"))] = number
        if entry.flags & PROMPT and scan.caller:
            self.demote_to_task(number)
        if entry.flags & PROMPT and record.get("inherited"):
            scan.copied_turns += 1
        if record.get("finish_reason") == "length":
            entry.flags |= HIT_LIMIT
        if (kept := self.notes.ids.get(as_text(record.get("keeps_from")))) is not None:
            scan.compactions[number] = KeepsFromEntry(kept)

    def _undo(self, ids: list[object]) -> None:
        """Take those messages out of the branch. A summary that was written after them stays."""
        undone = {self.notes.ids[name] for name in map(as_text, ids) if name in self.notes.ids}
        if not undone:
            return
        child, first = self.entries[self.add(SILENT)], min(undone)
        number = child.parent
        while number >= first:
            entry = self.entries[number]
            if number in undone:
                child.parent = entry.parent
            else:
                child = entry
            number = entry.parent

    @classmethod
    def usage(cls, records: Iterable[Json]) -> Iterator[Usage]:
        session_id, time = "", 0.0
        for record in records:
            session_id = session_id or as_text(record.get("id"))
            time = read_time(record.get("timestamp")) or time
            for number, counts in enumerate(parts_of(record.get("usage"))):
                yield Usage(
                    f"{session_id} {number}",
                    time,
                    as_text(counts.get("model")),
                    tokens(counts, "input_tokens", "cache_write_tokens"),
                    tokens(counts, "cache_read_tokens"),
                    tokens(counts, "output_tokens"),
                    written=tokens(counts, "cache_write_tokens"),
                    provider=as_text(counts.get("billing_provider")),
                    is_sum=True,
                )

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        role, time = required(record, "role", str), read_time(record.get("timestamp"))
        text, images = _content(record.get("content"))
        if role == "summary":
            return [summary(re.sub(_SUMMARY_PREFACE, "", text), time)]
        if role == "user":
            return [prompt([*_prompt_blocks(text), *images], time)]
        if role == "tool":
            return [Message(role, [_result(record, text, spill), *images], time)]
        if role != "assistant":
            return [Message("system", [Block("context", text)], time)]
        is_reply = not (record.get("retold") or text.startswith("Operation interrupted"))
        blocks = [
            Block("thinking", as_text(record.get("reasoning"))),
            Block("reply" if is_reply else "context", text),
            *map(_call, calls_in(record.get("tool_calls"))),
        ]
        return [Message(role, blocks, time)]


def _content(content: object) -> tuple[str, list[Block]]:
    parts = parts_of(content)
    addresses = [as_object(part["image_url"]).get("url") for part in parts if "image_url" in part]
    text, images = text_and_images([part for part in parts if "image_url" not in part])
    return text, [*images, *map(image_from_url, addresses)]


def _prompt_blocks(text: str) -> list[Block]:
    if skill := re.match(_SKILL, text):
        task = re.search(_SKILL_TASK, text)
        command = f"/{skill[1]} {task[1] if task else ''}".strip()
        return [request("command", command), Block("context", text)]
    blocks = []
    while note := re.match(_NOTE_BEFORE, text):
        blocks.append(Block("context", note[0].strip()))
        text = text[note.end() :]
    if text.startswith((*_INJECTED, "[System note:")):
        return [*blocks, Block("context", text)]
    typed, *attached = re.split(_ATTACHED, text)
    return [*blocks, Block("typed", typed), *(Block("attachment", a.strip()) for a in attached)]


def _call(call: Call) -> Block:
    arguments = as_object(call.arguments)
    if call.name == "patch" and arguments.get("mode") == "patch":
        # Some models fill in every argument, also those of the other mode.
        return tool_call(call.id, call.name, {"mode": "patch", "patch": arguments.get("patch")})
    return tool_call(*call)


def _result(record: Json, text: str, spill: Spill) -> Block:
    saved = re.match(_SAVED, text)
    text = whole_output(text, saved and saved[1], spill)
    # Hermes appends notes to the JSON, such as one about a tool that keeps failing.
    body, _, note = text.partition("}\n\n")
    fields = as_object(parsed(body + "}" if note else text))
    failed = fields.get("error") or fields.get("success") is False
    if "output" in fields:
        pieces = (fields["output"], fields.get("error"), note)
        text = "\n".join(filter(None, map(as_text, pieces)))
    failed = failed or text.startswith(("Error executing tool", "[Tool execution "))
    result = tool_result(record.get("tool_call_id"), text, failed, fields.get("exit_code"))
    if len(as_list(fields.get("files_modified"))) == 1 and not fields.get("files_created"):
        # Its patch tool matches loosely, so only the result says which lines were replaced.
        result.patch = unified_hunks(as_text(fields.get("diff")))
    if record.get("tool_name") == "clarify":
        result.answer = answer_text(fields.get("user_response"))
    return result
