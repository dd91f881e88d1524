"""What the steps of Antigravity's transcript mean."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator

from edgar.agents.content import parsed_json
from edgar.agents.steps import Event, Rewind, Step, Tokens
from edgar.base.when import read_time
from edgar.transcript.model import (
    Block,
    Json,
    Message,
    as_list,
    as_object,
    as_text,
    prompt,
    request,
    summary,
    tool_call,
    tool_result,
)
from edgar.transcript.usage import tokens

#: Its names for arguments, and the usual ones, by which commands and edits are known.
_SUBJECTS = {
    "CommandLine": "command",
    "TargetFile": "path",
    "AbsolutePath": "path",
    "DirectoryPath": "path",
    "Path": "path",
    "Query": "query",
    "Url": "url",
}
_CONTENTS = {
    "CodeContent": "content",
    "Content": "content",
    "TargetContent": "old_string",
    "ReplacementContent": "new_string",
    "ReplacementChunks": "edits",
    "AllowMultiple": "allow_multiple",
}
_INJECTED = ("SYSTEM_MESSAGE", "EPHEMERAL_MESSAGE", "CONVERSATION_HISTORY", "KNOWLEDGE_ARTIFACTS")
_CUT = r"\n<truncated \d+ (?:bytes|lines)>"
_TIMES = r"\A(?:(?:Created|Completed) At: .*\n?)+"
_EXIT_CODE = r"\s*The command (?:failed with exit code:|exited with code) (-?\d{1,9})"
_METADATA = r"(?=<(?:ADDITIONAL_METADATA|USER_SETTINGS_CHANGE)>)"


def events(steps: Iterable[Json | None]) -> Iterator[Event]:
    """Calls have no ids, so each result answers the oldest call that is still open."""
    open_calls: deque[Block] = deque()
    model, previous = "", -1
    for number, step in enumerate(_in_order(steps)):
        if not isinstance(step, dict):
            yield step
            continue
        kind, time, index = step.get("type"), read_time(step.get("created_at")), _index(step)
        # A result that was never written leaves a gap in the numbers.
        for _ in range(min(index - previous, len(open_calls)) - 1):
            open_calls.popleft()
        previous = index
        if kind == "USER_INPUT":
            open_calls.clear()
            model = _chosen_model(_content(step)) or model
            yield Step(prompt(_prompt_blocks(step), time), index)
        elif kind == "PLANNER_RESPONSE":
            calls = enumerate(map(as_object, as_list(step.get("tool_calls"))))
            open_calls = deque(_call(f"call_{number}_{n}", call) for n, call in calls)
            model = as_text(step.get("model")) or model
            texts = Block("thinking", as_text(step.get("thinking"))), Block("reply", _content(step))
            message = Message("assistant", [*texts, *open_calls], time)
            yield Step(message, index, model, _tokens(step), step.get("status") == "CANCELED")
        elif open_calls and _is_result(step):
            yield Step(Message("tool", [_result(open_calls.popleft(), step)], time), index)
        else:
            yield Step(_aside(step, time), index)


def _in_order(steps: Iterable[Json | None]) -> Iterator[Json | Rewind | None]:
    """A step is written when it ends. After a rewind, the next prompt has an earlier number."""
    run: dict[tuple[int, str], Json] = {}
    used: set[int] = set()
    for step in steps:
        if step is None or type(step.get("step_index")) is not int:
            yield None
            continue
        index, kind = _index(step), f"{step.get('source')} {step.get('type')}"
        earlier = run.get((index, kind))
        is_repeat = earlier is not None and _content(earlier) == _content(step)
        if kind == "USER_EXPLICIT USER_INPUT" and index in used and not is_repeat:
            yield from (run[key] for key in sorted(run, key=lambda key: key[0]))
            yield Rewind(index)
            run, used = {}, {number for number in used if number < index}
        run[index, kind] = step
        used.add(index)
    yield from (run[key] for key in sorted(run, key=lambda key: key[0]))


def _index(step: Json) -> int:
    return int(step["step_index"])


def _content(step: Json) -> str:
    return re.sub(_TIMES, "", as_text(step.get("content") or step.get("error")))


def _is_result(step: Json) -> bool:
    if step.get("type") == "ERROR_MESSAGE":
        return True
    return step.get("source") == "MODEL" and step.get("type") not in (*_INJECTED, "CHECKPOINT")


def _aside(step: Json, time: float) -> Message:
    text = _content(step)
    # The first checkpoint comes after the first reply, and only gives the conversation a name.
    if step.get("type") == "CHECKPOINT" and text and not text.startswith("{{ CHECKPOINT 0 }}"):
        return summary(text, time)
    role = "assistant" if step.get("type") == "ERROR_MESSAGE" else "system"
    return Message(role, [Block("context", text)], time)


def _prompt_blocks(step: Json) -> list[Block]:
    text = _content(step)
    if step.get("source") != "USER_EXPLICIT":
        return [Block("context", text)]
    before, opened, rest = text.partition("<USER_REQUEST>")
    if not opened:
        before, rest = "", text
    inner, *metadata = re.split(_METADATA, rest, maxsplit=1)
    if "</USER_REQUEST>" in inner:
        inner, _, unknown = inner.rpartition("</USER_REQUEST>")
        metadata.insert(0, unknown)
    typed, after = inner.strip(), "".join(metadata).strip()
    if not typed:  # The person pressed a button, as to approve a plan.
        return [request("context", before.strip() or after)]
    is_command = f"{typed.split()[0]} is a [Slash Command]" in after
    asked = request("command", typed) if is_command else Block("typed", typed)
    return [Block("context", before.strip()), asked, Block("context", after)]


def _chosen_model(text: str) -> str:
    chosen = re.search(r"`Model Selection` from .{1,80}? to (.{1,80}?)(?: \(\w+\))?\.\s", text)
    return chosen[1].lower().replace(" ", "-") if chosen else ""


def _tokens(step: Json) -> Tokens | None:
    counts = [tokens(step, f"{name}_tokens") for name in ("input", "cache_read", "output")]
    key = f"{step.get('created_at')} {_index(step)} {counts}"
    return Tokens(key, *counts) if any(counts) else None


def _call(call_id: str, call: Json) -> Block:
    given = as_object(call.get("args"))
    texts = [value for value in given.values() if isinstance(value, str)]
    whole = [text for text in texts if not re.search(_CUT, text)]
    # The short transcript has each value as JSON. In the full one, only a file's text can be.
    if all(parsed_json(text) is not text for text in whole):
        given = {name: parsed_json(value) for name, value in given.items()}
    # An edit whose text was cut must not pass for the file's content.
    names = _SUBJECTS | _CONTENTS if len(whole) == len(texts) else _SUBJECTS
    arguments = _renamed(given, names)
    if "edits" in arguments:
        arguments["edits"] = [_renamed(as_object(e), names) for e in as_list(arguments["edits"])]
    return tool_call(call_id, call.get("name"), arguments)


def _renamed(fields: Json, names: dict[str, str]) -> Json:
    return {names.get(name, name): value for name, value in fields.items()}


def _result(call: Block, step: Json) -> Block:
    text = _content(step)
    failed = step.get("type") == "ERROR_MESSAGE" or step.get("status") in ("ERROR", "CANCELED")
    reported = re.match(_EXIT_CODE, text)
    exit_code = int(reported[1]) if reported else step.get("exit_code")
    # The tool indents its own lines, and with them the first line of the output.
    result = tool_result(call.call_id, re.sub(r"(?m)^\t{4}", "", text), failed, exit_code)
    diff = text.partition("[diff_block_start]\n")[2].rpartition("[diff_block_end]")[0]
    if "path" in call.arguments and diff.startswith("@@") and not re.search(_CUT, diff):
        hunks = re.split(r"(?m)^(?=@@)", diff)[1:]
        result.patch = [hunk.rstrip("\n").split("\n") for hunk in hunks]
    if call.name == "ask_question" and not failed:
        result.answer = re.sub(r"(?m)^A\d+: ", "", text).strip()
    return result
