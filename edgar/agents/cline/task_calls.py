"""The tool calls on an editor task's screen."""

from __future__ import annotations

import re
from typing import NamedTuple

from edgar.transcript.codec import loads
from edgar.transcript.diff_text import replacements_in, unified_hunks
from edgar.transcript.edits import PATCH_START, Hunk, file_diffs, hunk_of
from edgar.transcript.model import Json, as_list, as_object, as_text

#: The kinds of entry that are a call.
CALLS = (
    *("command", "tool", "use_mcp_server", "followup"),
    *("browser_action_launch", "browser_action", "use_subagents"),
)
_QUESTION = "ask_followup_question"
_EDITS = (
    "editedExistingFile",
    "appliedDiff",
    "newFileCreated",
    "insertContent",
    "searchAndReplace",
)
_DENIED = r'The user denied this operation|\{"status":"denied"'
_FAILED = (
    r'The tool execution failed|\{"status":"error"|Unable to apply diff|<error_details>'
    r"|Error:\n|Skipping tool|Task was interrupted|Tool execution was interrupted"
)


def fields_of(entry: Json) -> Json:
    """Many entries hold a JSON object as their text."""
    return _object_in(entry.get("text"))


def _object_in(text: object) -> Json:
    try:
        return as_object(loads(as_text(text).encode()))
    except ValueError:
        return {}


class Report(NamedTuple):
    """A tool's result, as the model got it."""

    text: str

    @property
    def was_denied(self) -> bool:
        return re.match(_DENIED, self.text) is not None

    @property
    def failed(self) -> bool:
        exited = re.search(r"Exit code:? -?[1-9]", self.text[:500])
        ran_badly = self.text.startswith("Command ") and exited is not None
        return self.was_denied or ran_badly or re.match(_FAILED, self.text) is not None


class Call:
    def __init__(self, call_id: str, kind: str, entry: Json) -> None:
        self.id = call_id
        fields = fields_of(entry)
        self.name, self.arguments = _named(kind, as_text(entry.get("text")), fields)
        self.is_question = self.name == _QUESTION
        self.answer = as_text(fields.get("selected"))
        #: A call that stays half written could not be applied.
        self.failed = entry.get("partial") is True
        self.got_feedback = False
        self.report: Report | None = None
        self._approved = entry.get("type") == "say" or entry.get("isAnswered") is True
        self._patch = _unified_hunks(fields) if self.name == "edit_file" else []
        self.output: list[str] = []

    @property
    def has_run(self) -> bool:
        return bool(self.output or self.answer or (self._approved and not self.failed))

    def add_output(self, kind: str, entry: Json, failed: bool) -> None:
        fields = fields_of(entry) if kind == "browser_action_result" else {}
        text = as_text(fields.get("logs") if fields else entry.get("text"))
        self.output += [text] if text else []
        self.failed |= failed

    def request(self) -> Json:
        return {"type": "tool_use", "id": self.id, "name": self.name, "input": self.arguments}

    def result(self) -> Json:
        if self.report:
            text, failed = self.report.text, self.report.failed
        else:
            # Words in place of an approval are a refusal.
            refused = self.got_feedback and not self.has_run
            text, failed = "\n".join(self.output), self.failed or refused
        return {
            "type": "tool_result",
            "tool_use_id": self.id,
            "content": [{"type": "text", "text": self.answer or text}],
            "is_error": failed,
            "answer": self.answer,
            "patch": self._patch,
        }


class _Named(NamedTuple):
    name: str
    arguments: Json


def _named(kind: str, text: str, fields: Json) -> _Named:
    """The screen has no tool names. An edit gets those of the tools whose arguments edgar knows."""
    if kind == "command":
        return _Named("execute_command", {"command": text.removesuffix("REQ_APP")})
    if kind == "followup":
        asked = {name: value for name, value in fields.items() if name != "selected"}
        return _Named(_QUESTION, asked or {"question": text})
    if kind == "use_mcp_server" and fields.get("toolName"):
        name = f"{as_text(fields.get('serverName'))}__{as_text(fields['toolName'])}"
        return _Named(name, _object_in(fields.get("arguments")))
    tool, path = as_text(fields.get("tool")), as_text(fields.get("path"))
    if tool == "fileDeleted":
        return _patch([f"*** Delete File: {path}"])
    if tool in _EDITS and fields.get("batchDiffs"):
        files = map(as_object, as_list(fields["batchDiffs"]))
        return _patch([line for file in files for line in _update(file)])
    if tool in _EDITS:
        return _edit(tool, path, fields)
    others = {name: value for name, value in fields.items() if name != "tool"}
    return _Named(tool or kind, others if fields else {"text": text})


def _edit(tool: str, path: str, fields: Json) -> _Named:
    hunks = _hunks(fields)
    if tool == "newFileCreated" and hunks:
        return _Named("write_file", {"path": path, "content": "".join(h.new for h in hunks)})
    if not hunks and tool in ("newFileCreated", "editedExistingFile") and "content" in fields:
        return _Named("write_file", {"path": path, "content": fields["content"]})
    edits = [{"old": hunk.old, "new": hunk.new} for hunk in hunks]
    return _Named("edit_file", {"path": path, "edits": edits})


def _hunks(fields: Json) -> list[Hunk]:
    """The change is a unified diff, blocks to search and replace, or a patch of several files."""
    unified = _unified_hunks(fields)
    if unified:
        return [hunk_of(lines) for lines in unified]
    texts = [fields.get("diff") or fields.get("content")]
    texts = [as_object(diff).get("content") for diff in as_list(fields.get("diffs"))] or texts
    text = "\n".join(map(as_text, texts)).replace("\r\n", "\n")
    if PATCH_START in text[:200]:
        diffs = file_diffs("apply_patch", text)
        return [hunk for diff in diffs if diff.path == fields.get("path") for hunk in diff.hunks]
    return replacements_in(text)


def _unified_hunks(fields: Json) -> list[list[str]]:
    for text in map(as_text, (fields.get("content"), fields.get("diff"))):
        if re.match(r"(?:(?:Index: |===|--- |\+\+\+ ).*\n)*@@ -\d", text):
            return unified_hunks(text)
    return []


def _update(file: Json) -> list[str]:
    lines = [line for hunk in _hunks(file) for line in hunk.diff()]
    return [f"*** Update File: {as_text(file.get('path'))}", *lines]


def _patch(lines: list[str]) -> _Named:
    return _Named("apply_patch", {"input": "\n".join([PATCH_START, *lines, "*** End Patch"])})
