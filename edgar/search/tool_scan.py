"""Searching what the index leaves out, by scanning the files. Runs in worker processes."""

from __future__ import annotations

import os
import re
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, TYPE_CHECKING, NamedTuple

from edgar.search.tokens import fold
from edgar.transcript.source import Source

if TYPE_CHECKING:
    from edgar.transcript.history import History

_PIECE_BYTES = 2**18
_OVERLAP = 512
#: The kinds that the index has, or that are neither a tool's nor attached.
_SKIPPED_KINDS = ("typed", "reply", "image", "context", "thinking", "summary")


class Found(NamedTuple):
    position: int
    turn: int
    kind: str
    snippet: str
    #: Equal in a fork that copied the block.
    mark: int


def raw_forms(text: str) -> list[bytes]:
    """Bytes of which a JSON file, in lower case, must have one if it holds the text."""
    longest = max(re.findall(r"[a-z0-9_. -]+", text.lower()), key=len, default="")
    if len(longest) >= 4 or (longest and text.isascii()):
        return [longest[:_OVERLAP].encode()]
    if text.isascii():
        # JSON writers escape what they like: `/` as `\/`, `<` as `\u003c`.
        return [text[:1].encode(), f"\\u{ord(text[0]):04x}".encode(), *([b"\\"] * (text[0] < " "))]
    run = max(re.findall(r"[^\x00-\x7f]+", text), key=len)[:20]
    cases = {run, run.lower(), run.upper(), run.capitalize()}
    escaped = (case.encode("utf-16-be").hex(" ", 2).replace(" ", "\\u") for case in cases)
    return [*(case.encode() for case in cases), *(f"\\u{digits}".encode() for digits in escaped)]


def offsets_of(source: Source, side_files: list[str], forms: list[bytes]) -> list[int] | None:
    """Where the transcript may hold the text. None stands for anywhere: a side file has it."""
    from edgar.agents import AGENTS
    from edgar.base.errors import EdgarError
    from edgar.transcript.source import open_stream

    for path in side_files:
        with suppress(OSError), open(path, "rb", buffering=0) as side:
            if next(_find(side, forms), None) is not None:
                return None
    with suppress(OSError, EdgarError):
        plain = os.path.splitext(source.path)[1] == ".jsonl"
        with (
            open_stream(source.path) if plain else AGENTS[source.agent].reader.open(source) as file
        ):
            return sorted(_find(file, forms))
    return []


def _find(file: IO[bytes], forms: list[bytes]) -> Iterator[int]:
    """One offset for each line, and piece of a long line, that has a form."""
    position = 0
    while True:
        file.seek(position)
        piece = file.read(_PIECE_BYTES + _OVERLAP).lower()
        for form in forms:
            start = piece.find(form)
            while start >= 0:
                yield position + start
                line_end = piece.find(b"\n", start)
                start = piece.find(form, line_end + 1) if line_end >= 0 else -1
        if len(piece) <= _PIECE_BYTES:
            return
        position += _PIECE_BYTES


def confirm(
    history: History,
    start: int,
    offsets: list[int] | None,
    wanted: list[str],
    unwanted: list[str],
    cancelled: Callable[[], bool],
) -> Iterator[Found]:
    """Check the messages at those offsets, as they read once decoded and redacted."""
    from edgar.search.hits import Highlighter
    from edgar.transcript.blocks import readable_text, redacted_block
    from edgar.transcript.scan import LENGTH, OFFSET

    scan = history.file.scan
    highlighter = Highlighter(map(re.escape, wanted))

    def holds(offset: int, length: int) -> bool:
        assert offsets is not None
        return bisect_right(offsets, offset + length) > bisect_right(offsets, offset - 1)

    def matches(text: str) -> bool:
        folded = fold(text)
        return all(w in folded for w in wanted) and not any(u in folded for u in unwanted)

    for position, ref in enumerate(history.refs[start:], start):
        if ref.file is history.file and offsets is not None:
            entry = scan.entries[ref.entry]
            companion = scan.companions.get(str(ref.entry))
            if not (holds(entry[OFFSET], entry[LENGTH]) or (companion and holds(*companion))):
                continue
        if cancelled():
            return
        for block in ref.load().blocks:
            if block.kind not in _SKIPPED_KINDS and matches(readable_text(block)):
                text = readable_text(redacted_block(block))
                if matches(text):
                    mark = zlib.crc32(f"{block.call_id} {block.kind} {text}".encode())
                    yield Found(position, ref.turn, block.kind, highlighter.snippet(text), mark)
                    break
