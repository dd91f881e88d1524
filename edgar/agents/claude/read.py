"""Reading Claude Code's transcripts: a tree of records, one for each block of a response."""

from __future__ import annotations

from pathlib import Path

from edgar.agents.carried import unwrap
from edgar.agents.content import (
    element,
    exit_code_in,
    parts_of,
    peel,
    picture,
    text_and_images,
    whole_output,
)
from edgar.base.files import file_inside
from edgar.base.when import read_time
from edgar.transcript.branch import live_branch
from edgar.transcript.file import path_parts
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
from edgar.transcript.scan import CALL, FLAGS, PARENT, PROMPT, RESULT, SUMMARY
from edgar.transcript.source import Source

_MESSAGE_TYPES = ("user", "assistant", "system", "attachment")
_TITLES = {
    "custom-title": (3, "customTitle"),
    "ai-title": (2, "aiTitle"),
    "summary": (1, "summary"),
}
_OTHER_TYPES = {
    *("agent-name", "mode", "permission-mode", "queue-operation", "file-history-snapshot"),
    *(
        "cost-state",
        "tools-used",
        "call-started",
        "atis-latch",
        "progress",
        "tag",
        "pr-link",
        "agent-color",
    ),
    *("api-request", "api-request-shape", "api-request-blob", "api-request-route"),
}
_OUTPUT_TAGS = ("local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr")
_INJECTED: dict[str, Kind] = {
    **dict.fromkeys(
        (
            *("system-reminder", "task-notification", "local-command-caveat", "teammate-message"),
            *("ide_opened_file", "ide_diagnostics", "user-prompt-submit-hook", "bash-notification"),
            *("session-start-hook", "post-tool-use-hook"),
        ),
        "context",
    ),
    "ide_selection": "attachment",
    "user-memory-input": "command",
}
_NOTICES = ("[Request interrupted by user", "Caveat: The messages below were generated")
_SUMMARY_START = "This session is being continued from a previous conversation"
_FILE_ATTACHMENTS = ("file", "directory", "selected_lines_in_ide", "pdf_reference")


class ClaudeReader(Reader):
    tree = True
    only_prompts_branch = True

    @classmethod
    def recognises(cls, record: Json) -> bool:
        return record.get("type") in _MESSAGE_TYPES and ("message" in record or "uuid" in record)

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        # A fork still points into its parent's folder, so look from the project's.
        tail = path_parts(recorded)[-3:]
        if len(tail) < 3 or tail[1] != "tool-results" or ".." in tail:
            return None
        folders = Path(source.path).parents
        inner = next((n for n, folder in enumerate(folders[:3]) if folder.name == "subagents"), -2)
        return file_inside(folders[inner + 2], "/".join(tail))

    def feed(self, record: Json) -> None:
        kind, record_id, scan = record.get("type"), record.get("uuid"), self.scan
        if kind not in _MESSAGE_TYPES:
            self._feed_other(kind, record)
            if record_id is None or "parentUuid" not in record:
                return
        if type(record_id) is not str:
            record_id = f"at {self.offset}"
        elif record_id in scan.ids and self.is_repeat(record_id, record):
            return
        first = len(self.entries)
        if not first or not scan.cwd:
            self._describe(record, record_id)
        if record.get("gitBranch") != self.state.get("branch"):
            self.state["branch"] = record.get("gitBranch")
            self.note_branch(record.get("gitBranch"))
        parent_id = record.get("parentUuid", False)
        if not self._add_single_block(record):
            self._add_anything(record)
            if record.get("subtype") == "compact_boundary":
                parent_id = record.get("logicalParentUuid") or False
        if record.get("isSidechain") and not scan.subagent_of:
            # Early versions wrote subagents into their caller's file.
            parent_id = False
            for number in range(first, len(self.entries)):
                self.demote(number)
        self.link(first, record_id, parent_id)

    def _add_single_block(self, record: Json) -> bool:
        """Nine records in ten are one call, result or reply, which need no decoding here."""
        try:
            (part,) = record["message"]["content"]
            kind = part["type"]
        except (LookupError, TypeError, ValueError):
            return False
        if kind == "tool_use" and record["type"] == "assistant":
            self.note_edits(self.add(CALL), as_text(part.get("name")), part.get("input"))
        elif kind == "tool_result" and record["type"] == "user":
            self.add(RESULT)
            if recorded := _spilled_to(record, part):
                self.scan.spills.append(recorded)
        elif kind == "text" and record["type"] == "assistant" and not _is_filler(record):
            self.scan.model = as_text(record["message"].get("model")) or self.scan.model
            return self.add_reply(part.get("text"), record.get("timestamp"))
        else:
            return False
        return True

    def _add_anything(self, record: Json) -> None:
        scan = self.scan
        messages = self.add_messages(record)
        if record.get("subtype") == "compact_boundary":
            kept = ((record.get("compactMetadata") or {}).get("preservedMessages") or {}).get(
                "uuids"
            )
            self.state["kept"] = [scan.ids[key] for key in kept or () if key in scan.ids]
        if not messages:
            return
        last = len(self.entries) - 1
        flags = self.entries[last][FLAGS]
        if flags & SUMMARY and (kept := self.state.pop("kept", None)):
            scan.compactions[str(last)] = {"entry": min(kept)}
        if flags & PROMPT:
            scan.scripted |= as_text(record.get("entrypoint")).startswith("sdk")
            scan.scripted |= record.get("promptSource") == "sdk"
            if not last and scan.subagent_of:
                scan.ignored = messages[0].blocks[0].text == "Warmup"
        elif record["type"] == "assistant" and messages[0].said:
            scan.model = as_text(record["message"].get("model")) or scan.model

    def _describe(self, record: Json, record_id: str) -> None:
        scan = self.scan
        scan.cwd = as_text(record.get("cwd"))
        if self.entries:
            return
        scan.id = as_text(record.get("sessionId"))
        if record.get("isSidechain"):
            scan.subagent_of, scan.id = scan.id, as_text(record.get("agentId"))
        elif "uuid" in record:
            scan.origin = f"{record_id} {as_text(record.get('timestamp'))}"
        if isinstance(source := record.get("forkedFrom"), dict):
            scan.parent = as_text(source.get("sessionId"))

    def _feed_other(self, kind: object, record: Json) -> None:
        scan = self.scan
        if kind == "last-prompt":
            leaf = scan.ids.get(as_text(record.get("leafUuid")))
            # It often lags behind, and then names a record of the branch that is live anyway.
            if leaf is not None and (record.get("explicit") or not self._is_live(leaf)):
                scan.leaf = leaf
        elif isinstance(kind, str) and kind in _TITLES:
            rank, field = _TITLES[kind]
            if rank >= self.state.get("title_rank", 0) and record.get(field):
                self.state["title_rank"], scan.title = rank, as_text(record[field])
        elif kind not in _OTHER_TYPES:
            self.note_unknown(kind)

    def _is_live(self, number: int) -> bool:
        leaf = self.scan.leaf
        for _ in range(200):  # Nearly always it is just behind, and the whole tree can be spared.
            if leaf <= number:
                break
            leaf = self.entries[leaf][PARENT]
        return leaf == number or number in live_branch(self.entries, self.scan.leaf, True)

    def usage(self, record: Json) -> Usage | None:
        if record.get("type") != "assistant":
            return None
        message = record["message"]
        counts = message["usage"]
        return Usage(
            as_text(message.get("id") or record["uuid"]),
            read_time(record.get("timestamp")),
            as_text(message.get("model")),
            tokens(counts, "input_tokens", "cache_creation_input_tokens"),
            tokens(counts, "cache_read_input_tokens"),
            tokens(counts, "output_tokens"),
        )

    @classmethod
    def decode(cls, record: Json, spill: Spill, companion: Json | None = None) -> list[Message]:
        kind, time = record.get("type"), read_time(record.get("timestamp"))
        if kind == "assistant":
            return [Message("assistant", _assistant_blocks(record), time)]
        if kind == "user":
            return [_user_message(record, spill, time)]
        if kind == "attachment":
            return [Message("user", _attachment_blocks(record), time)]
        if kind == "system" and record.get("subtype") != "compact_boundary":
            text = as_text(record.get("content"))
            command = _command(text)
            return [
                Message("user" if command else "system", [command or Block("context", text)], time)
            ]
        return []


def _is_filler(record: Json) -> bool:
    return record["message"].get("model") == "<synthetic>" or bool(record.get("isApiErrorMessage"))


def _assistant_blocks(record: Json) -> list[Block]:
    message = record["message"]
    filler = _is_filler(record)
    blocks = []
    for part in parts_of(message.get("content")):
        kind = as_text(part.get("type"))
        if kind == "text":
            blocks.append(Block("context" if filler else "reply", as_text(part.get("text"))))
        elif kind == "thinking":
            blocks.append(Block("thinking", as_text(part.get("thinking"))))
        elif kind.endswith("tool_use"):
            blocks.append(tool_call(part.get("id"), part.get("name"), part.get("input")))
        elif kind.endswith("tool_result"):
            blocks.append(tool_result(part.get("tool_use_id"), as_text(part.get("content"))))
        elif found := picture(part):
            blocks.append(found)
    return blocks


def _user_message(record: Json, spill: Spill, time: float) -> Message:
    parts = parts_of(record["message"].get("content"))
    if any(part.get("type") == "tool_result" for part in parts):
        return Message("tool", [b for p in parts for b in _result_blocks(record, p, spill)], time)
    flagless = (
        "origin" not in record
        and parts
        and as_text(parts[0].get("text")).startswith(_SUMMARY_START)
    )
    if record.get("isCompactSummary") or flagless:
        message = Message("user", [Block("summary", text_and_images(parts)[0])], time)
        message.keeps = 0
        return message
    message = prompt(_prompt_blocks(parts), time)
    injected = record.get("isMeta") or not _from_a_person(record)
    if injected or record.get("isSidechain"):
        message.opens_turn &= not injected
        _make_context(message.blocks)
    return message


def _from_a_person(record: Json) -> bool:
    origin = record.get("origin")
    return not isinstance(origin, dict) or origin.get("kind", "human") == "human"


def _make_context(blocks: list[Block]) -> None:
    for block in blocks:
        block.kind = "context" if block.kind == "typed" else block.kind


def _prompt_blocks(parts: list[Json]) -> list[Block]:
    blocks = []
    for part in parts:
        text = as_text(part.get("text"))
        if found := picture(part) or _command(text) or unwrap(text):
            blocks.append(found)
        elif part.get("type") == "document":
            blocks.append(Block("attachment", f"[document] {as_text(part.get('title'))}"))
        elif text.startswith(_NOTICES):
            blocks.append(Block("context", text))
        else:
            blocks += peel(text, _INJECTED)
            typed, opening, rest = blocks[-1].text.partition("\n<system-reminder>")
            if opening and rest.rstrip().endswith("</system-reminder>"):
                blocks[-1:] = Block("typed", typed.rstrip()), Block("context", opening[1:] + rest)
    return blocks


def _command(text: str) -> Block | None:
    start = text[:60].lstrip()
    if not start.startswith("<"):
        return None
    tag = start[1:].partition(">")[0]
    if tag in ("command-name", "command-message", "command-args"):
        name = element(text, "command-name") or element(text, "command-message")
        return Block("command", f"/{name.lstrip('/')} {element(text, 'command-args')}".strip())
    if tag == "bash-input":
        return Block("command", f"!{element(text, tag).strip()}")
    if tag in _OUTPUT_TAGS:
        return Block("command", "\n".join(filter(None, (element(text, t) for t in _OUTPUT_TAGS))))
    return None


def _spilled_to(record: Json, part: Json) -> str | None:
    detail, content = record.get("toolUseResult"), part.get("content")
    if type(detail) is dict and "persistedOutputPath" in detail:
        return as_text(detail["persistedOutputPath"])
    if type(content) is str and content.startswith("<persisted-output>"):
        return content[:2000].partition("saved to: ")[2].partition("\n")[0].strip()
    return None


def _result_blocks(record: Json, part: Json, spill: Spill) -> list[Block]:
    if part.get("type") != "tool_result":
        return [picture(part) or Block("context", as_text(part.get("text")))]
    text, images = text_and_images(part.get("content"))
    failed = part.get("is_error")
    exit_code = exit_code_in(text) if failed else None
    if "<persisted-output>" in text[:100] or len(parts_of(record["message"]["content"])) == 1:
        text = whole_output(text, _spilled_to(record, part), spill)
    return [tool_result(part.get("tool_use_id"), text, failed, exit_code), *images]


def _attachment_blocks(record: Json) -> list[Block]:
    attachment = record["attachment"]
    kind, content = attachment.get("type"), attachment.get("content")
    if kind == "queued_command":
        blocks = _prompt_blocks(parts_of(attachment.get("prompt")))
        typed = _from_a_person(attachment) and attachment.get("commandMode", "prompt") == "prompt"
        if not typed or record.get("isSidechain") or attachment.get("isMeta"):
            _make_context(blocks)
        return blocks
    rendered = "\n".join(
        text_and_images(part.get("content"))[0] for part in parts_of(record.get("rendered"))
    )
    if kind in _FILE_ATTACHMENTS:
        name = as_text(attachment.get("displayPath") or attachment.get("filename"))
        if isinstance(content, dict) and isinstance(content.get("file"), dict):
            content = content["file"].get("content")
        return [Block("attachment", f"{name}\n{content if isinstance(content, str) else rendered}")]
    if kind == "hook_additional_context":
        return [Block("context", text_and_images(content)[0])]
    return [Block("context", rendered)]


READER = ClaudeReader
