"""Codex's tool calls and their outputs."""

from __future__ import annotations

from edgar.agents.content import answer_text, exit_code_in, parsed_json, text_and_images
from edgar.transcript.edits import PATCH_START
from edgar.transcript.model import Block, Json, Message, as_object, as_text, tool_call, tool_result
from edgar.transcript.tools import shell_command

CALLS = ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call")
OUTPUTS = (
    *("function_call_output", "custom_tool_call_output"),
    *("local_shell_call_output", "tool_search_output"),
)
COMMAND_EVENTS = ("exec_command_end", "CommandExecution")
PATCH_EVENTS = ("patch_apply_end", "FileChange")
MCP_EVENTS = ("mcp_tool_call_end", "McpToolCall")
QUESTION_TOOL = "request_user_input"
#: The starts of the outputs of calls that never ran, and so have no exit code.
_REFUSALS = (
    *("apply_patch verification failed", "patch rejected", "invalid patch", "aborted"),
    *("exec command rejected", "exec_command failed", "failed to parse function arguments"),
)


def arguments_of(item: Json) -> object:
    arguments = item.get("arguments", item.get("input", item.get("action")))
    return parsed_json(arguments) if "arguments" in item else arguments


def is_script(item: Json) -> bool:
    """Newer models have one tool, which runs JavaScript that calls the others."""
    return item.get("name") == "exec" and item.get("type") == "custom_tool_call"


def call_block(item: Json) -> Block:
    name = as_text(item.get("name")) or as_text(item.get("type")).removesuffix("_call")
    namespace = as_text(item.get("namespace"))
    if namespace.startswith("mcp__"):
        name = f"{namespace.rstrip('_')}__{name}"
    return tool_call(item.get("call_id") or item.get("id"), name, arguments_of(item))


def output_blocks(item: Json, event: Json | None) -> list[Block]:
    """A command's `event` holds all of its output, where the model may have been sent less."""
    output = item.get("output", item.get("tools"))
    if isinstance(output, str) and output.startswith('{"output":'):
        output = parsed_json(output)
    exit_code = None
    if isinstance(output, dict) and ("output" in output or "content" in output):
        exit_code = as_object(output.get("metadata")).get("exit_code")
        output = output.get("output", output.get("content"))
    text, images = text_and_images(output)
    if exit_code is None:
        exit_code = exit_code_in(text)
    failed = exit_code is None and text.startswith((*_REFUSALS, "Script failed"))
    if event is not None:
        exit_code = event.get("exit_code", exit_code)
        whole = as_text(event.get("aggregated_output"))
        if whole.strip() not in text:
            text = whole
    result = tool_result(item.get("call_id") or item.get("id"), text, failed, exit_code)
    result.answer = _answers(text)
    return [result, *images]


def _answers(output: str) -> str:
    """What the person chose or wrote when the model asked questions."""
    if not output.startswith('{"answers":'):
        return ""
    questions = as_object(as_object(parsed_json(output)).get("answers")).values()
    answers = (answer_text(as_object(question).get("answers")) for question in questions)
    return "\n".join(filter(None, answers)).replace("user_note: ", "")


def nested_call(event: Json, time: float) -> list[Message]:
    """A call that a script made. One event is all that is recorded of it and of its result."""
    kind, call_id = event.get("type"), event.get("call_id") or event.get("id")
    failed = event.get("status") in ("failed", "declined") or event.get("success") is False
    if kind in COMMAND_EVENTS:
        call = tool_call(call_id, "exec_command", {"cmd": shell_command(event)})
        output = as_text(event.get("aggregated_output"))
    elif kind in PATCH_EVENTS:
        call = tool_call(call_id, "apply_patch", _patch(as_object(event.get("changes"))))
        output = as_text(event.get("stdout")) + as_text(event.get("stderr"))
    else:
        asked, answer = as_object(event.get("invocation")) or event, as_object(event.get("result"))
        name = f"mcp__{as_text(asked.get('server'))}__{as_text(asked.get('tool'))}"
        call = tool_call(call_id, name, asked.get("arguments"))
        error = event.get("error") or answer.get("Err")
        failed = failed or bool(error)
        output = text_and_images(error or as_object(answer.get("Ok", answer)).get("content"))[0]
    result = tool_result(call_id, output, failed, event.get("exit_code"))
    return [Message("assistant", [call], time), Message("tool", [result], time)]


def _patch(changes: Json) -> str:
    lines = [PATCH_START]
    for path, fields in changes.items():
        change = as_object(fields)
        if change.get("type") == "add":
            content = as_text(change.get("content")).removesuffix("\n")
            lines += [f"*** Add File: {path}", *(f"+{line}" for line in content.split("\n"))]
        elif change.get("type") == "delete":
            lines.append(f"*** Delete File: {path}")
        else:
            lines.append(f"*** Update File: {path}")
            if change.get("move_path"):
                lines.append(f"*** Move to: {as_text(change['move_path'])}")
            lines.append(as_text(change.get("unified_diff")).removesuffix("\n"))
    return "\n".join([*lines, "*** End Patch"])
