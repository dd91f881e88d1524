"""The tool calls of one response in VS Code.

A part of the response shows each call, with no arguments. Those, and the output, are in the
rounds of the request's metadata, once it has ended. The text of an edit follows as its own part.
"""

from __future__ import annotations

import re

from edgar.agents.content import parsed_json
from edgar.agents.editors import inside, path_of
from edgar.transcript.edits import file_diffs
from edgar.transcript.model import Block, Json, as_list, as_object, as_text, tool_call, tool_result

#: The name that the model uses for a tool, where it is not the id in snake case.
_NAMES = {
    "copilot_replaceString": "replace_string_in_file",
    "copilot_multiReplaceString": "multi_replace_string_in_file",
    "copilot_insertEdit": "insert_edit_into_file",
    "copilot_listDirectory": "list_dir",
    "copilot_findFiles": "file_search",
    "copilot_findTextInFiles": "grep_search",
    "copilot_searchCodebase": "semantic_search",
}
_EDITING = r"replace_string|insert_edit|create_file|apply_patch"
_FAILURE = r"ERROR while calling tool|String replacement failed|Applying patch failed"
_DENIED, _SKIPPED = 0, 5


class Calls:
    def __init__(self, parts: list[Json], metadata: Json, request_id: str) -> None:
        self._parts, self._request_id = parts, request_id
        self._results = as_object(metadata.get("toolCallResults"))
        shown = {n: p for n, p in enumerate(parts) if p.get("kind") == "toolInvocationSerialized"}
        rounds = as_list(metadata.get("toolCallRounds"))
        asked = [as_object(call) for each in rounds for call in as_list(inside(each, "toolCalls"))]
        self._asked = _paired(shown, asked)
        #: The edits that each part stands for. Outside agent mode, an edit comes with no call.
        self._edits: dict[int, list[Json]] = {}
        editing = None
        for number, part in enumerate(parts):
            if number in shown:
                self._edits[number] = []
                editing = number if re.search(_EDITING, _name(part)) else editing
            elif part.get("kind") == "textEditGroup":
                self._edits.setdefault(number if editing is None else editing, []).append(part)

    def at(self, number: int) -> list[Block]:
        """The call of that part and its result, if it has either."""
        if number not in self._edits:
            return []
        part, asked = self._parts[number], self._asked.get(number, {})
        call_id = part.get("toolCallId") or f"{self._request_id}_{number}"
        name = as_text(asked.get("name")) or _name(part) or "edit"
        arguments = as_object(parsed_json(asked.get("arguments"))) or _shown_arguments(part)
        if self._edits[number] and not any(d.hunks for d in file_diffs(name, arguments)):
            changed = [_change(group, name) for group in self._edits[number]]
            arguments = changed[0] if len(changed) == 1 else {"replacements": changed}
            # No patch is recorded, only its outcome.
            name = "edit" if name == "apply_patch" else name
        call = tool_call(call_id, name, arguments)
        if part.get("isComplete") is False:
            return [call]
        data = as_object(part.get("toolSpecificData"))
        output = _output(self._results.get(as_text(asked.get("id")))) or _shown_output(part)
        failed = _was_refused(part) or inside(part, "resultDetails", "isError")
        exit_code = inside(data, "terminalCommandState", "exitCode")
        return [call, tool_result(call_id, output, failed or re.match(_FAILURE, output), exit_code)]


def _name(part: Json) -> str:
    tool = as_text(part.get("toolId"))
    if not tool.startswith("copilot_"):
        return tool
    return _NAMES.get(tool) or re.sub(r"(?=[A-Z])", "_", tool.removeprefix("copilot_")).lower()


def _paired(shown: dict[int, Json], asked: list[Json]) -> dict[int, Json]:
    """Each part's call in the rounds: by its id, or else the next one of that tool."""
    unused = {as_text(call.get("id")).partition("__vscode")[0]: call for call in asked}
    ids = {number: as_text(part.get("toolCallId")) for number, part in shown.items()}
    pairs = {number: unused.pop(key) for number, key in ids.items() if key in unused}
    # A subagent's calls are shown among its caller's, but are in none of the rounds.
    own = {n: p for n, p in shown.items() if not p.get("subAgentInvocationId")}
    rest = [n for n, part in own.items() if n not in pairs and not part.get("fromSubAgent")]
    for number in rest:
        name = _name(shown[number])
        key = next((key for key, call in unused.items() if call.get("name") == name), None)
        if key is not None:
            pairs[number] = unused.pop(key)
    rest = [number for number in rest if number not in pairs]
    if len(rest) == len(unused):
        pairs.update(zip(rest, unused.values(), strict=True))
    return pairs


def _shown_arguments(part: Json) -> Json:
    data = as_object(part.get("toolSpecificData"))
    line = as_object(data.get("commandLine"))
    if command := line.get("userEdited") or line.get("original") or data.get("command"):
        return {"command": command}
    if data.get("kind") == "subagent":
        return {"description": data.get("description"), "prompt": data.get("prompt")}
    given = as_object(data.get("rawInput") or parsed_json(inside(part, "resultDetails", "input")))
    return given or {"description": _plain(part.get("invocationMessage"))}


def _shown_output(part: Json) -> str:
    data = as_object(part.get("toolSpecificData"))
    details = as_list(inside(part, "resultDetails", "output"))
    texts = [as_text(inside(each, "value")) for each in details if inside(each, "isText")]
    output = as_text(inside(data, "terminalCommandOutput", "text") or data.get("result"))
    return output or "\n".join(texts) or _plain(part.get("pastTenseMessage"))


def _plain(message: object) -> str:
    """A file is a link with no text, which only the editor fills in."""
    text = as_text(message.get("value") if isinstance(message, dict) else message)
    return re.sub(r"\[\]\(([^()\s]+)\)", lambda link: path_of(link[1].partition("#")[0]), text)


def _was_refused(part: Json) -> bool:
    answer = part.get("isConfirmed")
    return answer is False or inside(answer, "type") in (_DENIED, _SKIPPED)


def _change(group: Json, tool: str) -> Json:
    """Only the new text is recorded. Lines that were streamed one by one belong together."""
    texts: list[str] = []
    for edit in (edit for batch in as_list(group.get("edits")) for edit in as_list(batch)):
        text = as_text(inside(edit, "text"))
        if texts and text.startswith("\n"):
            texts[-1] += text
        else:
            texts.append(text)
    path = path_of(group.get("uri"))
    if tool == "create_file":
        return {"filePath": path, "content": "".join(texts)}
    return {"filePath": path, "edits": [{"newString": text} for text in texts if text]}


def _output(result: object) -> str:
    """A result is plain text, or the tree from which the prompt was rendered."""
    pieces: list[str] = []
    stack = [inside(part, "value") for part in reversed(as_list(inside(result, "content")))]
    while stack:
        node = stack.pop()
        if not isinstance(node, dict):
            pieces.append(as_text(node))
            continue
        if node.get("lineBreakBefore") and pieces and not pieces[-1].endswith("\n"):
            pieces.append("\n")
        inner = [node.get("node"), node.get("text"), *as_list(node.get("children"))]
        stack += filter(None, reversed(inner))
    return "".join(pieces)
