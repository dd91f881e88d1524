"""The fields of Claude Code's records that a scan looks at. The rest is most of the bytes."""

from typing import Any, TypedDict

from msgspec import Raw

#: How the result of a dialog of questions starts.
ANSWERS_START = "User has answered your question"


class Part(TypedDict, total=False):
    type: Any
    text: Any
    thinking: Any
    id: Any
    name: Any
    input: Any
    tool_use_id: Any
    is_error: Any
    content: Raw


class Body(TypedDict, total=False):
    model: Any
    content: list[Part] | str


class PatchHunk(TypedDict, total=False):
    lines: Any


class Relayed(TypedDict, total=False):
    message: Body


class Progress(TypedDict, total=False):
    type: Any
    message: Relayed | str


class ResultDetail(TypedDict, total=False):
    structuredPatch: list[PatchHunk]
    answers: Raw
    persistedOutputPath: Raw


class Skimmed(TypedDict, total=False):
    type: Any
    uuid: Any
    parentUuid: Any
    timestamp: Any
    cwd: Any
    gitBranch: Any
    isSidechain: Any
    isMeta: Any
    isApiErrorMessage: Any
    message: Body
    data: Progress
    toolUseResult: ResultDetail | list[Raw] | str | None


def may_be_spilled(record: dict[str, Any], part: dict[str, Any]) -> bool:
    """Whether a tool's result may name a file that holds its whole output."""
    detail, content = record.get("toolUseResult"), part.get("content")
    if type(detail) is dict and "persistedOutputPath" in detail:
        return True
    if type(content) is Raw:
        return b"persisted-output" in memoryview(content)[:32].tobytes()
    return type(content) is str and content.startswith("<persisted-output>")


def may_have_answer(record: dict[str, Any], part: dict[str, Any]) -> bool:
    """Whether a tool's result may hold what the person wrote in its dialog."""
    detail, content = record.get("toolUseResult"), part.get("content")
    if part.get("is_error") or (type(detail) is dict and "answers" in detail):
        return True
    if detail is not None:
        return False
    if type(content) is Raw:
        return ANSWERS_START.encode() in memoryview(content)[:80].tobytes()
    return type(content) is not str or content.startswith(ANSWERS_START)
