"""Turning a chat in the editor's database into steps. Its messages are called bubbles."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator

from edgar.agents.content import parsed_json
from edgar.agents.cursor.decode import asked, call
from edgar.agents.cursor.folders import listed_folder, own_folder
from edgar.agents.cursor.records import CursorReader
from edgar.agents.editors import inside, path_of
from edgar.agents.steps import Event, Head, Step, Tokens, session_records, unreadable
from edgar.agents.storage import tables_of
from edgar.base.errors import EdgarError, Remedy
from edgar.base.when import read_time
from edgar.transcript.edits import Hunk, file_diffs, hunk_of
from edgar.transcript.model import (
    Block,
    Json,
    Message,
    as_list,
    as_object,
    as_text,
    image,
    prompt,
    summary,
    tool_result,
)
from edgar.transcript.usage import tokens

_PERSON = 1
_UNFINISHED = ("loading", "running", "pending")


def from_editor(db: sqlite3.Connection, chat_id: str) -> Iterator[Json]:
    stored = _value(db, f"composerData:{chat_id}")
    if stored is None:
        raise EdgarError(f"Cursor no longer has the chat {chat_id}.", Remedy.CHOOSE_LISTED_SESSION)
    chat = parsed_json(stored)
    if not isinstance(chat, dict):
        return unreadable()
    bubbles, header = list(_bubbles(db, chat_id, chat)), _header(db, chat_id)
    about = {**header, **{name: value for name, value in chat.items() if value}}
    head = Head(
        chat_id,
        own_folder(about) or _folder(db, chat_id, bubbles),
        caller=as_text(inside(about, "subagentInfo", "parentComposerId")),
        title=as_text(about.get("name")),
        model=_model(chat.get("modelConfig")),
        started=read_time(chat.get("createdAt")),
        updated=read_time(chat.get("lastUpdatedAt")),
        is_subagent=bool(about.get("subagentInfo") or about.get("isSubagent")),
    )
    return session_records(CursorReader.agent, head, list(_events(db, chat, bubbles)))


def _value(db: sqlite3.Connection, key: str) -> object:
    row = db.execute("SELECT value FROM cursorDiskKV WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def _header(db: sqlite3.Connection, chat_id: str) -> Json:
    if "composerHeaders" not in tables_of(db):
        return {}
    query = "SELECT value, isSubagent FROM composerHeaders WHERE composerId = ?"
    value, is_subagent = db.execute(query, (chat_id,)).fetchone() or (None, False)
    return {"isSubagent": is_subagent, **as_object(parsed_json(value))}


def _bubbles(db: sqlite3.Connection, chat_id: str, chat: Json) -> Iterator[Json | None]:
    """In the order of the chat's list. A bubble that is listed may be missing, and is no loss."""
    query = "SELECT value FROM cursorDiskKV WHERE key > ?1 || ':' AND key < ?1 || ';' ORDER BY key"
    pages = [
        parsed_json(page) for (page,) in db.execute(query, (f"composerConvHeaders:{chat_id}",))
    ]
    yield from (None for page in pages if not isinstance(page, list | None))
    listed = [header for page in pages for header in as_list(page)]
    listed = listed or as_list(chat.get("fullConversationHeadersOnly"))
    inline = as_object(chat.get("conversationMap"))
    if not listed:
        yield from map(as_object, as_list(chat.get("conversation")) or inline.values())
    for header in map(as_object, listed):
        key = as_text(header.get("bubbleId"))
        bubble = parsed_json(_value(db, f"bubbleId:{chat_id}:{key}")) or inline.get(key)
        if bubble is not None:
            yield {**header, **bubble} if isinstance(bubble, dict) else None


def _folder(db: sqlite3.Connection, chat_id: str, bubbles: list[Json | None]) -> str:
    if not bubbles:
        return ""
    named = (uri for bubble in bubbles for uri in as_list(inside(bubble, "workspaceUris")))
    return listed_folder(db, chat_id) or path_of(next(named, ""))


def _model(about: object) -> str:
    name = as_text(inside(about, "modelName"))
    return "" if name == "default" else name


def _events(db: sqlite3.Connection, chat: Json, bubbles: list[Json | None]) -> Iterator[Event]:
    summaries = _summaries(chat, bubbles)
    model = ""
    for number, bubble in enumerate(bubbles):
        if bubble is None:
            yield None
            continue
        time = read_time(bubble.get("createdAt") or bubble.get("timestamp"))
        model = _model(bubble.get("modelInfo")) or model
        if bubble.get("type") == _PERSON:
            yield Step(prompt(_prompt_blocks(bubble), time), model=model)
        else:
            tool = _tool_blocks(db, as_object(bubble.get("toolFormerData")), number)
            blocks = [
                Block("thinking", as_text(inside(bubble, "thinking", "text"))),
                Block("reply", _text(bubble)),
                *tool[:1],
                Block("context", as_text(inside(bubble, "errorDetails", "message"))),
            ]
            used = _tokens(bubble)
            # The chat's model can change, so it stands in only where a price depends on it.
            priced = model or (_model(chat.get("modelConfig")) if used else "")
            yield Step(Message("assistant", blocks, time), model=priced, tokens=used)
            yield from (Step(Message("tool", [result], time)) for result in tool[1:])
        keys = (as_text(bubble.get(name)) for name in ("bubbleId", "serverBubbleId"))
        if text := next((summaries[key] for key in keys if key and key in summaries), ""):
            yield Step(summary(text, time))


def _summaries(chat: Json, bubbles: list[Json | None]) -> dict[str, str]:
    """The text of each compaction, by the last bubble that it stands for."""
    stored = [parsed_json(inside(bubble, "conversationSummary")) for bubble in bubbles]
    stored.append(inside(chat, "latestConversationSummary", "summary"))
    return {
        as_text(each.get("truncationLastBubbleIdInclusive")): as_text(each.get("summary"))
        for each in map(as_object, stored)
    }


def _text(bubble: Json) -> str:
    return as_text(bubble.get("text") or bubble.get("rawText"))


def _tokens(bubble: Json) -> Tokens | None:
    counts = as_object(bubble.get("tokenCount"))
    sent, output = tokens(counts, "inputTokens"), tokens(counts, "outputTokens")
    key = f"{bubble.get('bubbleId')} {sent} {output}"
    return Tokens(key, sent, 0, output) if sent or output else None


def _prompt_blocks(bubble: Json) -> list[Block]:
    first = asked(_text(bubble))
    if bubble.get("isSimulatedMsg") and first.kind == "typed":
        first = Block("context", first.text)
    blocks = [first]
    for chunk in map(as_object, as_list(bubble.get("attachedCodeChunks"))):
        lines = [chunk.get("relativeWorkspacePath"), *as_list(chunk.get("lines"))]
        blocks.append(Block("attachment", "\n".join(map(as_text, lines))))
    context = as_object(bubble.get("context"))
    for chosen in (*as_list(context.get("fileSelections")), *as_list(context.get("selections"))):
        text = f"{path_of(inside(chosen, 'uri'))}\n{as_text(inside(chosen, 'text'))}"
        blocks.append(Block("attachment", text.strip()))
    pictures = as_list(bubble.get("images")) or as_list(context.get("selectedImages"))
    return [*blocks, *(image("", "") for _ in pictures)]


def _tool_blocks(db: sqlite3.Connection, tool: Json, number: int) -> list[Block]:
    """The call, and its result once it has one."""
    if not tool.get("name"):
        return []
    result = parsed_json(tool.get("result"))
    arguments = parsed_json(tool.get("rawArgs")) or parsed_json(tool.get("params"))
    made = call(tool.get("toolCallId") or f"call_{number}", tool["name"], arguments)
    diffs = file_diffs(made.name, made.arguments)
    if len(diffs) == 1 and not diffs[0].hunks and (changes := _changes(db, as_object(result))):
        made = call(made.call_id, made.name, {"path": diffs[0].path, **changes})
    status, fields = tool.get("status"), as_object(result)
    if status in _UNFINISHED:
        return [made]
    is_rejected = fields.get("rejected") or tool.get("userDecision") == "rejected"
    failed = status in ("error", "cancelled") or is_rejected
    error = inside(parsed_json(tool.get("error")), "modelVisibleErrorMessage") or tool.get("error")
    texts = (fields.get(name) for name in ("output", "contents", "resultForModel"))
    text = next((text for text in texts if isinstance(text, str)), None)
    if text is None:
        text = as_text(error or (None if diffs and not failed else result) or None)
    exit_code = fields.get("exitCodeV2", fields.get("exitCode"))
    return [made, tool_result(made.call_id, text, failed, exit_code)]


def _changes(db: sqlite3.Connection, result: Json) -> Json:
    """What an edit did, as arguments. The editor keeps the file from before and after it."""
    before, after = (_content(db, result.get(f"{when}ContentId")) for when in ("before", "after"))
    if after is not None and (before == "" or "beforeContentId" not in result):
        return {"content": after}
    if before is not None and after is not None:
        diff = "\n".join(Hunk(before, after).diff())
        sections = re.split(r"(?m)^@@\n", diff)
    else:
        chunks = as_list(inside(result, "diff", "chunks"))
        sections = [as_text(inside(chunk, "diffString")) for chunk in chunks]
        # Some versions put a blank after the sign at the start of each line.
        if not any(re.search(r"(?m)^[-+ ]\S", section) for section in sections):
            sections = [re.sub(r"(?m)^([-+ ]) ", r"\1", section) for section in sections]
    hunks = [hunk_of(section.removesuffix("\n").split("\n")) for section in sections if section]
    edits = [{"old_string": hunk.old, "new_string": hunk.new} for hunk in hunks]
    return {"edits": edits} if edits else {}


def _content(db: sqlite3.Connection, key: object) -> str | None:
    # Other keys hold the rest of the editor's state.
    value = _value(db, key) if isinstance(key, str) and key.startswith("composer.content") else None
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    return value if isinstance(value, str) else None
