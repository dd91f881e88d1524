"""Turning an editor task of Cline's or Roo Code's into the lines of a Cline session.

The screen's list is read, since only that tells typed text apart and outlives a compaction.
What the model was sent adds the tools' results, most of which the screen does not show.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from edgar.agents.cline.stores import HISTORY_ITEM, SENT
from edgar.agents.cline.task_calls import CALLS, Call, fields_of
from edgar.agents.cline.task_requests import Requests
from edgar.agents.document import read_list
from edgar.agents.finding import read_settings
from edgar.transcript.model import Json, as_list, as_object, as_text
from edgar.transcript.source import Revision, file_revision
from edgar.transcript.usage import tokens

_REPLIES = ("text", "completion_result", "plan_completion_result")
_RESPONSES = ("plan_mode_respond", "act_mode_respond")
_OUTPUTS = (
    *("command_output", "mcp_server_response", "browser_action_result"),
    *("codebase_search_result", "subtask_result"),
)
_REFUSALS = ("diff_error", "rooignore_error", "clineignore_error", "command_permission_denied")
_ERRORS = ("error", "api_req_failed", "mistake_limit_reached", "auto_approval_max_req_reached")
_NOTICES = (
    *("info", "user_feedback_diff", "user_edit_todos", "condense_context_error"),
    *("mcp_notification", "new_task", "report_bug", "condense"),
)
_COUNTED = ("api_req_finished", "api_req_deleted", "deleted_api_reqs", "subagent_usage")
#: These say nothing about the conversation.
_BOOKKEEPING = (
    r"(?:api_req|checkpoint|hook|shell_integration|mcp_server_request|load_mcp|task_progress"
    r"|too_many_tools|sliding_window|conditional_rules|error_retry|compaction|subagent)"
)


def from_cline_task(path: Path) -> Iterator[Json]:
    index = path.parents[2] / "state" / "taskHistory.json"
    item = _history_items(index, file_revision(str(index))).get(path.parent.name, {})
    return _from_folder("cline", path, item)


def from_roo_task(path: Path) -> Iterator[Json]:
    return _from_folder("roo", path, read_settings(path.with_name(HISTORY_ITEM)))


def from_lone_task(path: Path, agent: str = "roo") -> Iterator[Json]:
    """Only Cline's first entry notes a place in the model's history, or calls itself the task."""
    screen = _list_in(path)
    first = as_object(screen[0] if screen else None)
    is_clines = "conversationHistoryIndex" in first or first.get("say") == "task"
    if "ts" not in first or "say" not in first or is_clines != (agent == "cline"):
        return iter(())
    return _Task(agent, screen, []).records("", {})


def task_folder(path: Path) -> list[Path]:
    return [path.parent]


def _from_folder(agent: str, path: Path, item: Json) -> Iterator[Json]:
    sent = path.with_name(SENT)
    task = _Task(agent, _list_in(path), _list_in(sent) if file_revision(str(sent)) else [])
    return task.records(path.parent.name, item)


@lru_cache(maxsize=4)
def _history_items(index: Path, revision: Revision | None) -> dict[str, Json]:
    items = map(as_object, _list_in(index) if revision else ())
    return {as_text(item.get("id")): item for item in items}


def _list_in(path: Path) -> list[object]:
    with path.open("rb") as file:
        return read_list(file)


class _Task:
    def __init__(self, agent: str, screen: list[object], sent: list[object]) -> None:
        self._agent = agent
        self._screen = screen
        self._requests = Requests(screen, sent)
        self._position = 0
        self._time: object = None
        #: The calls whose results are still to come.
        self._calls: list[Call] = []
        self._has_counts = False

    def records(self, task_id: str, item: Json) -> Iterator[Json]:
        cwd = item.get("workspace") or item.get("cwdOnTaskInitialization") or self._requests.cwd()
        yield {"type": self._agent, "id": task_id, "cwd": cwd, "caller": item.get("parentTaskId")}
        for position, entry in enumerate(self._screen):
            self._position = position
            if isinstance(entry, dict) and (entry.get("say") or entry.get("ask")):
                self._time = entry.get("ts")
                yield from self._convert(as_text(entry.get("say") or entry["ask"]), entry)
            else:
                yield {"type": "damaged"}
        yield from self._results(went_on=False)
        totals = {} if self._has_counts else self._counts(item)
        yield {
            "type": "state",
            **totals,
            "id": task_id,
            "is_sum": True,
            "model": item.get("modelId"),
        }

    def _convert(self, kind: str, entry: Json) -> Iterator[Json]:
        text = as_text(entry.get("text"))
        if kind in ("task", "user_feedback") or (kind == "text" and self._position == 0):
            yield from self._prompt(entry, is_feedback=kind == "user_feedback")
        elif kind == "api_req_started":
            yield from self._request(fields_of(entry), as_object(entry.get("modelInfo")))
        elif kind in CALLS:
            yield from self._call(Call(f"call_{self._position}", kind, entry))
        elif kind in _REPLIES or kind in _RESPONSES:
            yield from self._reply(kind, entry)
        elif kind == "reasoning":
            yield self._message("assistant", {"type": "thinking", "thinking": text})
        elif kind == "image":
            yield self._message("assistant", {"type": "image", "url": ""})
        elif kind in (*_OUTPUTS, *_REFUSALS, "error") and self._calls:
            # Roo Code shows a command's output in pieces, and then says all of it again.
            if self._agent == "roo" and entry.get("say") == "command_output":
                self._calls[-1].output.clear()
            self._calls[-1].add_output(kind, entry, failed=kind not in _OUTPUTS)
        elif kind in (*_OUTPUTS, *_REFUSALS, *_NOTICES, *_ERRORS):
            role = "assistant" if kind in _ERRORS else "user"
            yield self._message(role, {"type": "context", "text": text})
        elif kind == "condense_context":
            yield from self._summary(as_object(entry.get("contextCondense")).get("summary") or text)
        elif kind in ("resume_task", "resume_completed_task"):
            yield from self._results(went_on=False)
        elif kind in _COUNTED:
            yield {**self._message("assistant"), **self._counts(fields_of(entry)), "is_sum": True}
        elif not re.match(_BOOKKEEPING, kind):
            yield {"type": "unknown", "name": kind}

    def _message(self, role: str, *parts: Json) -> Json:
        return {"type": "message", "role": role, "timestamp": self._time, "content": list(parts)}

    def _prompt(self, entry: Json, is_feedback: bool) -> Iterator[Json]:
        text, last = as_text(entry.get("text")), self._calls[-1] if self._calls else None
        parts = [{"type": "image", "url": url} for url in as_list(entry.get("images"))]
        parts += [{"type": "file", "path": path} for path in as_list(entry.get("files"))]
        if last and last.is_question:
            last.answer = text
        else:
            parts.insert(0, {"type": "typed", "text": text})
        if last:
            last.got_feedback = True
        yield from self._results(went_on=True)
        mid_turn = {"metadata": {"userRunSpan": 0}} if last else {}
        yield {**self._message("user", *parts), **mid_turn, "from_person": is_feedback}

    def _request(self, request: Json, model: Json) -> Iterator[Json]:
        yield from self._results(went_on=True)
        yield {
            **self._message("assistant"),
            **self._counts(request),
            "model": model.get("modelId") or self._requests.model(self._position),
            "provider": model.get("providerId"),
        }
        failure = request.get("streamingFailedMessage")
        if failure:
            yield self._message("assistant", {"type": "context", "text": failure})

    def _call(self, call: Call) -> Iterator[Json]:
        if call.name == "summarizeTask":
            yield from self._summary(call.arguments.get("content"))
        elif call.name != "finishTask":  # It only hands the final reply to the caller.
            self._calls.append(call)
            yield self._message("assistant", call.request())

    def _reply(self, kind: str, entry: Json) -> Iterator[Json]:
        fields = fields_of(entry) if kind in _RESPONSES else {}
        text = as_text(fields.get("response", entry.get("text"))).removesuffix("HAS_CHANGES")
        if not text.strip():
            return
        yield from self._results(went_on=True)
        yield self._message("assistant", {"type": "text", "text": text})
        if entry.get("partial") or self._requests.was_cancelled(self._position):
            yield {"type": "cancelled"}
        if fields.get("selected"):
            yield from self._prompt({"text": fields["selected"]}, is_feedback=True)

    def _summary(self, text: object) -> Iterator[Json]:
        yield from self._results(went_on=True)
        yield {"type": "summary", "text": text, "timestamp": self._time}

    def _results(self, went_on: bool) -> Iterator[Json]:
        """Close the open calls. Unless the task `went_on`, they may never have run."""
        calls, self._calls = self._calls, []
        reports = self._requests.reports(self._position) if calls and went_on else []
        if len(reports) == len(calls):
            for call, report in zip(calls, reports, strict=True):
                call.report = report
        elif any(report.was_denied for report in reports):
            calls[-1].failed = True  # No call runs after one was denied.
        parts = [call.result() for call in calls if went_on or call.has_run]
        if parts:
            yield self._message("user", *parts)

    def _counts(self, counts: Json) -> Json:
        sent, output = tokens(counts, "tokensIn"), tokens(counts, "tokensOut")
        read, written = tokens(counts, "cacheReads"), tokens(counts, "cacheWrites")
        # Only later versions of Roo Code count the cache as part of the input.
        if self._agent != "roo" or sent < read + written:
            sent += read + written
        if not sent and not output:
            return {}
        self._has_counts = True
        cache = {"cacheReadTokens": read, "cacheWriteTokens": written}
        metrics = {"inputTokens": sent, "outputTokens": output, **cache}
        return {"metrics": metrics, "timestamp": self._time}
