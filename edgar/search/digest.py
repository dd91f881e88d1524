"""Boiling one session down to what the index stores of it. Runs in worker processes too."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

from edgar.agents import AGENTS
from edgar.base.errors import EdgarError, explain
from edgar.base.text import one_line, well_formed
from edgar.redact import redact, redact_all
from edgar.search.index import FIRST_SLOT, SLOT_SHIFT, TITLE_SLOT
from edgar.search.tokens import prepared
from edgar.transcript.codec import dumps, loads
from edgar.transcript.file import TranscriptFile
from edgar.transcript.history import History, Ref
from edgar.transcript.jsonl import LINE_LIMIT
from edgar.transcript.scan import ASIDE, COMMAND, OFFSET, PART, PROMPT, SAID, TYPED, Scan
from edgar.transcript.source import Source

_TITLE_LENGTH = 120


class Known(NamedTuple):
    """A document that the index already has."""

    position: int
    turn: int
    place: int
    chain: int


class Digest(NamedTuple):
    #: Columns of `sessions`.
    row: dict[str, Any]
    scan: bytes | None = None
    #: How many of the known documents still hold.
    kept: int = 0
    #: Rows of `documents`, with ids that lack the session's number, and each one's FTS text.
    documents: Sequence[tuple[Any, ...]] = ()
    words: Sequence[str] = ()
    edits: Sequence[str] = ()


def digest_fresh(source: Source, title: str) -> Digest | str:
    """Digest a file from its start. If it continues another file, return that one's key."""
    file = TranscriptFile(source, AGENTS[source.agent].reader)
    try:
        file.read()
    except (OSError, EdgarError, MemoryError) as error:
        return unreadable(source, error)
    if file.scan.base:
        return str(file.scan.base["key"])
    return digest(History(file).extend(), title)


def unreadable(source: Source, error: BaseException) -> Digest:
    """The session is listed all the same, and says what is wrong."""
    history = History(
        TranscriptFile(source, AGENTS[source.agent].reader), problems=(explain(error),)
    )
    return digest(history, "")._replace(scan=None)


def digest(history: History, title: str, known: Sequence[Known] = (), start: int = 0) -> Digest:
    """`title` is the person's own. Messages before `start` are indexed under another session."""
    scan, refs = history.file.scan, history.refs
    scan.title, scan.branches = _title_text(scan.title), redact_all(scan.branches)
    scan.edits = {entry: redact_all(paths) for entry, paths in scan.edits.items()}
    given_title = _title_text(title or history.file.source.title) or scan.title
    positions = [p for p in range(start, len(refs)) if refs[p].flags & SAID]
    kept = 0
    for position, old in zip(positions, known, strict=False):
        if old[:3] != (position, refs[position].turn, place_of(refs[position], history)):
            break
        kept += 1
    # Equal chains mean equal conversations up to there, which is how copies are recognised.
    chain = known[kept - 1].chain if kept else zlib.crc32(scan.id.encode()) if start else 0
    fresh = [_said(refs[position]) for position in positions[kept:]]
    texts = redact_all([text for text, _ in fresh])
    documents: list[tuple[Any, ...]] = []
    if given_title:
        first = next((p for p, ref in enumerate(refs) if ref.flags & PROMPT), 0)
        key = zlib.crc32(given_title.encode())
        turn = refs[first].turn if refs else 0
        documents.append((_id(TITLE_SLOT, given_title), first, turn, 0, 0, 0, key, given_title))
    for slot, position, text, (_, time) in zip(
        count(FIRST_SLOT + kept), positions[kept:], texts, fresh
    ):
        ref, chain = refs[position], zlib.crc32(text.encode(), chain)
        place, typed = place_of(ref, history), ref.flags & TYPED
        documents.append((_id(slot, text), position, ref.turn, place, typed, time, chain, text))
    row = describe(history, given_title)
    row |= {"documents": len(positions), "borrowed": start}
    if not row["listed"]:
        documents, kept = [], 0
    words = [prepared(document[-1]) for document in documents]
    return Digest(row, dumps(vars(scan)), kept, documents, words, _edited(history, start))


def describe(history: History, title: str = "") -> dict[str, Any]:
    """The columns of `sessions` that come from the transcript."""
    source, scan, refs = history.file.source, history.file.scan, history.refs
    base = scan.base or {}
    own_parent = scan.parent not in ("", source.id)
    problems = list(history.problems)
    if scan.oversized:
        problems.append(f"A line over {LINE_LIMIT} was skipped.")
    has_content = any(ref.flags & ~ASIDE for ref in refs) or base or problems or scan.damaged
    return {
        "id": source.id,
        "agent": source.agent,
        "key": source.key,
        "path": well_formed(source.path),
        "cwd": well_formed(source.cwd or scan.cwd).replace("\0", "\ufffd"),
        "title": title or _title_text(scan.title) or _opening_words(history),
        "turns": history.turns,
        "messages": len(refs),
        "documents": 0,
        "borrowed": 0,
        "started": scan.started,
        "updated": scan.updated or source.modified,
        "modified": source.modified,
        "model": scan.model,
        "branches": "\n".join(scan.branches[-50:]),
        "named_parent": scan.parent if own_parent else None,
        "parent": scan.parent if own_parent else None,
        "parent_turn": base.get("turn", history.inherited_turns) if base and own_parent else None,
        "inherited_turns": history.inherited_turns if own_parent else 0,
        "subagent_of": scan.subagent_of or None,
        "origin": scan.origin or None,
        "base_agent": base.get("agent"),
        "base_key": base.get("key"),
        "scripted": scan.scripted,
        "adopted": scan.adopted,
        "listed": bool(has_content or (source.agent == "edgar" and scan.id)) and not scan.ignored,
        "damaged": len(set(scan.damaged)),
        "problems": well_formed("\n".join(problems)),
        "unknown": "\n".join(scan.unknown),
        "spills": "\n".join(dict.fromkeys(scan.spills)),
        "titled": bool(title or scan.title),
    }


def load_scan(stored: bytes | None) -> Scan | None:
    try:
        return Scan(loads(stored)) if stored else None
    except (ValueError, TypeError):
        return None


def place_of(ref: Ref, history: History | None = None) -> int:
    """A number for where the message lies. It is negative outside the history's own file."""
    entry = ref.file.scan.entries[ref.entry]
    place = (entry[OFFSET] << 10) + entry[PART] % 1024
    return place if history is None or ref.file is history.file else -1 - place


def _id(slot: int, text: str) -> int:
    size = len(text)
    return slot << SLOT_SHIFT | ((size * size >> 9).bit_length() if size < 4096 else 15)


def _said(ref: Ref) -> tuple[str, float]:
    if found := ref.file.said.get(ref.entry):
        return found
    message = ref.load()
    return message.said, message.time


def _title_text(text: str) -> str:
    return one_line(redact(text[:4000]))[:_TITLE_LENGTH] if text else ""


def _opening_words(history: History) -> str:
    for wanted in (PROMPT, SAID | COMMAND):
        if ref := next((ref for ref in history.refs if ref.flags & wanted), None):
            text = (ref.flags & SAID and _said(ref)[0]) or ref.load().blocks[0].text
            return _title_text(redact(text.lstrip()[:4000]).partition("\n")[0])
    return ""


def _edited(history: History, start: int) -> list[str]:
    if not history.file.scan.edits and start >= history.inherited:
        return []
    refs = history.refs[start:]
    paths = {path for ref in refs for path in ref.file.scan.edits.get(str(ref.entry), ())}
    return [redact(path).replace("\\", "/") for path in paths]
