"""Searching what the index leaves out, by scanning the files."""

from __future__ import annotations

import re
import threading
import zlib
from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator
from itertools import product
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from edgar.base import log
from edgar.base.errors import EdgarError
from edgar.search.hits import Highlighter
from edgar.search.query import Query
from edgar.search.tokenizer import fold
from edgar.search.workers import cores
from edgar.sessions.catalog import adapter_problem
from edgar.transcript.source import Source

if TYPE_CHECKING:
    from edgar.transcript.history import History

_PIECE_BYTES = 2**19
_OVERLAP = 512
_BATCH = 16
#: The kinds that the index has, or that are neither a tool's nor attached.
_SKIPPED_KINDS = ("typed", "reply", "image", "context", "thinking", "summary")


class Found(NamedTuple):
    position: int
    turn: int
    kind: str
    snippet: str
    #: Equal in a fork that copied the block.
    checksum: int


class Target(NamedTuple):
    source: Source
    side_files: list[str]


class Terms(NamedTuple):
    """Folded texts that a block must have, and must not have."""

    wanted: list[str]
    unwanted: list[str]
    #: Bytes of which a file that has the terms must have one.
    raw_forms: list[bytes]

    @classmethod
    def of(cls, query: Query) -> Terms:
        texts = [term.text.strip("*") or term.text for term in query.terms]
        longest = max(map(_raw_forms, texts), key=lambda forms: min(map(len, forms)), default=[])
        return cls(list(map(fold, texts)), [fold(term.text) for term in query.excluded], longest)

    def match(self, text: str) -> bool:
        folded = fold(text)
        return all(w in folded for w in self.wanted) and not any(u in folded for u in self.unwanted)


def _raw_forms(text: str) -> list[bytes]:
    """Bytes of which a JSON file, in lower case, must have one if it holds the text."""
    longest = max(re.findall(r"[a-z0-9_. -]+", text.lower()), key=len, default="")
    if len(longest) >= 4 or (longest and text.isascii()):
        return [longest[:_OVERLAP].encode()]
    if text.isascii():
        # JSON writers escape what they like: `/` as `\/`, `<` as `\u003c`.
        forms = [text[:1].encode(), f"\\u{ord(text[0]):04x}".encode()]
        return [*forms, b"\\"] if text[0] < " " else forms
    run = max(re.findall(r"[^\x00-\x7f]+", text), key=len)
    # Each letter with a case doubles the forms.
    run = run[:20] if run.lower() == run.upper() else run[:4]
    cases = {"".join(case) for case in product(*({c, c.lower(), c.upper()} for c in run))}
    escaped = (case.encode("utf-16-be").hex(" ", 2).replace(" ", "\\u") for case in cases)
    return [*(case.encode() for case in cases), *(f"\\u{digits}".encode() for digits in escaped)]


class Scanner:
    """Finds the raw forms in files. Hyperscan and reading both let other threads run."""

    def __init__(self, forms: list[bytes], problems: list[EdgarError]) -> None:
        """What cannot be read is added to `problems`."""
        self._forms = forms
        self._problems = problems
        self._local = threading.local()
        self._stopped = False

    def scan_all(self, jobs: list[Target]) -> Generator[list[int] | None, None, None]:
        """Yield `offsets_of` each job, in order, from all cores. Closing it stops the work."""
        from concurrent.futures import ThreadPoolExecutor

        batches = [jobs[start : start + _BATCH] for start in range(0, len(jobs), _BATCH)]
        pool = ThreadPoolExecutor(cores())
        try:
            for results in pool.map(
                lambda batch: [self.offsets_of(*job) for job in batch], batches
            ):
                yield from results
        finally:
            self._stopped = True
            pool.shutdown(cancel_futures=True)

    def offsets_of(self, source: Source, side_files: list[str]) -> list[int] | None:
        """Where the transcript may hold the text. None stands for anywhere: a side file has it."""
        try:
            for path in side_files:
                with open(path, "rb", buffering=0) as side:
                    if next(self._find(side), None) is not None:
                        return None
            with source.open() as file:
                return sorted(self._find(file))
        except Exception as error:
            self._problems.append(adapter_problem(source.agent, source.path, error))
            return []

    def _find(self, file: IO[bytes]) -> Iterator[int]:
        """One offset for each line, and piece of a long line, that has a form."""
        position = 0
        while not self._stopped:
            file.seek(position)
            piece = file.read(_PIECE_BYTES + _OVERLAP)
            lowered = piece.lower() if self._may_hold(piece) else b""
            for form in self._forms:
                start = lowered.find(form)
                while start >= 0:
                    yield position + start
                    line_end = lowered.find(b"\n", start)
                    start = lowered.find(form, line_end + 1) if line_end >= 0 else -1
            if len(piece) <= _PIECE_BYTES:
                return
            position += _PIECE_BYTES

    def _may_hold(self, piece: bytes) -> bool:
        """Eight times as quick as `lower` and `find`, on the machines that Hyperscan supports."""
        if not hasattr(self._local, "database"):
            self._local.database = _compile(self._forms)
        if self._local.database is None:
            return True
        found: list[object] = []
        self._local.database.scan(piece, lambda *match: found.append(match))
        return bool(found)


def _compile(forms: list[bytes]) -> Any:
    try:
        import hyperscan
    except ImportError:
        return None
    database = hyperscan.Database()
    patterns = [b"".join(b"\\x%02x" % byte for byte in form) for form in forms]
    try:
        database.compile(patterns, flags=hyperscan.HS_FLAG_CASELESS | hyperscan.HS_FLAG_SINGLEMATCH)
    except hyperscan.error as error:  # A processor without the instructions that it needs.
        log.fault("Hyperscan cannot run here, so the slower scan is used", error)
        return None
    return database


def confirm(
    history: History,
    positions: Iterable[int],
    terms: Terms,
    by_a_person: bool,
) -> Iterator[Found]:
    """Check those messages, as they read once decoded and redacted."""
    from edgar.transcript.blocks import readable_text, redacted_block

    highlighter = Highlighter(map(re.escape, terms.wanted))
    for position in positions:
        message = history[position]
        for block in message.blocks if by_a_person or not message.person_only else ():
            if block.kind not in _SKIPPED_KINDS and terms.match(readable_text(block)):
                text = readable_text(redacted_block(block))
                if terms.match(text):
                    checksum = zlib.crc32(f"{block.call_id} {block.kind} {text}".encode())
                    snippet = highlighter.snippet(text)
                    yield Found(position, message.turn, block.kind, snippet, checksum)
                    break


def positions_at(history: History, start: int, offsets: list[int] | None) -> Iterator[int]:
    """The messages from `start` on that may hold the text: those at the offsets, and inherited."""
    scan = history.file.scan
    for position, ref in enumerate(history.refs[start:], start):
        if offsets is None or ref.file is not history.file:
            yield position
            continue
        entry = scan.entries[ref.entry]
        for offset, length in ((entry.offset, entry.length), *scan.companions.get(ref.entry, ())):
            if bisect_right(offsets, offset + length) > bisect_right(offsets, offset - 1):
                yield position
                break
