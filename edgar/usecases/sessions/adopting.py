"""Making a session of this project from a stranger's file, whole or not at all."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from edgar.agents.own import write
from edgar.agents.own.head import head_of
from edgar.agents.registry import OWN
from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy, UsageError
from edgar.base.ids import new_uid
from edgar.base.text import count
from edgar.sessions.foreign import open_foreign
from edgar.sessions.session import Session
from edgar.transcript.file import TranscriptFile
from edgar.transcript.history import History
from edgar.transcript.jsonl import LINE_LIMIT, Records
from edgar.transcript.model import Json
from edgar.transcript.source import session_key
from edgar.transcript.stream import pieces
from edgar.usecases.sessions.browsing import messages_to_copy
from edgar.usecases.sessions.forking import Created, create_transcript
from edgar.usecases.sessions.library import library_of, reads_index
from edgar.usecases.sessions.marking import set_private

MOST_FILES = 1_000
_SUFFIXES = (".jsonl", ".json", ".jsonl.zst")


class Offered(NamedTuple):
    """A file that has been read, and can be adopted."""

    file: TranscriptFile
    history: History
    #: The session of this machine whose own file it is.
    known: Session | None
    private: bool
    #: What will be left out, as a clause.
    damage: str


def files_to_adopt(context: Context, names: Sequence[str]) -> list[Path]:
    """A folder stands for the transcripts that lie directly in it."""
    files = []
    for name in names:
        if not name:
            raise UsageError("A file's name is empty.", "Name a file, or `.` for this folder.")
        path = context.cwd / os.path.expanduser(name)
        if not path.is_dir():
            files.append(path)
            continue
        inside = [
            file
            for file in sorted(path.iterdir())
            if file.name.lower().endswith(_SUFFIXES)
            and not (file.name.startswith(".") or file.is_dir())
        ]
        if not inside:
            raise EdgarError(
                f"{path} is a folder with no .jsonl or .json file directly in it.",
                "Name a file, or the folder that holds it.",
            )
        files += inside
    if len(files) > MOST_FILES:
        raise EdgarError(
            f"That is {len(files):,} files, and the limit is {MOST_FILES:,} at once.", "Name fewer."
        )
    return list(dict.fromkeys(files))


def adopt_file(context: Context, file_name: str, *, skip_damaged: bool = False) -> Created:
    path = context.cwd / os.path.expanduser(file_name)
    return adopt(context, read_offered(context, path, skip_damaged=skip_damaged))


@reads_index
def read_offered(context: Context, path: Path, *, skip_damaged: bool) -> Offered:
    if path.is_fifo():
        raise EdgarError(f"{path} is a pipe, not a file.", Remedy.READ_FROM_STREAM)
    library = library_of(context)
    known = library.known_file(path)
    if known and known.private:
        library.find(known.key)  # It refuses anyone but the person.
    file = open_foreign(path, trusted=False)
    if file.source.agent == OWN and (line := _line_of_second_head(file)):
        raise EdgarError(
            f"{path} holds several saved sessions: another starts at line {line}.",
            "Adopt each from a file of its own.",
        )
    history = _history(context, path, file, known)
    damage = _damage(file)
    # Agents' files are often cut short. A saved file never is, unless it was harmed on its way.
    if damage and (file.source.agent == OWN or file.scan.over_limit) and not skip_damaged:
        raise EdgarError(f"{path}: {damage}, so nothing was adopted.", Remedy.SKIP_DAMAGED)
    if not len(history):
        raise EdgarError(
            f"{path} holds no messages, so there is nothing to adopt.", "Choose another file."
        )
    was_private = file.source.agent == OWN and head_of(path).get("private") is True
    return Offered(file, history, known, was_private or bool(known and known.private), damage)


def adopt(context: Context, offered: Offered, batch: str = "") -> Created:
    """Sessions that are adopted together share a `batch`, so that one undo takes them all."""
    session_id, history, known = new_uid(), offered.history, offered.known
    message = f"Adopted {count(history.turns, 'turn')} as {session_id}."
    if offered.private:
        set_private(context, session_key(OWN, session_id))
        message += " It is private, as its source is."
    if offered.damage:
        message += f" Left out: {offered.damage}."
    title = known.title if known and known.titled else offered.file.scan.title

    def records() -> Iterator[Json]:
        model = history.file.scan.model
        yield write.head(session_id, str(context.cwd), model, adopted=True, batch=batch)
        if title:
            yield write.title(title)
        yield from write.conversation(messages_to_copy(history), history.finished_turns)

    return Created(session_id, create_transcript(context, session_id, records()), message)


@reads_index
def already_here(context: Context, offered: Offered) -> Session | None:
    """The session of this project that the file was saved from, or was adopted as."""
    library, history = library_of(context), offered.history
    for session in library.visible():
        if session.turns != history.turns or session.project != str(context.project.root):
            continue
        if session.id == offered.file.scan.id and session.messages == len(history):
            return session
        if session.adopted and session.agent == OWN and not session.parent:
            pairs = zip_longest(_contents(library.history(session)), _contents(history))
            if all(ours == theirs for ours, theirs in pairs):
                return session
    return None


def _contents(history: History) -> Iterator[str]:
    """Results are left out, because adopting adds one for each interrupted call."""
    blocks = (block for message in history for block in message.blocks)
    return (block.text for block in blocks if block.kind != "tool_result")


def _history(context: Context, path: Path, file: TranscriptFile, known: Session | None) -> History:
    if file.scan.base is None:
        return History(file).extend()
    if known is None:
        raise EdgarError(
            f"{path} is a fork, and holds only its own turns.",
            "Ask for the output of `edgar save`, which has the whole history.",
        )
    return library_of(context).history(known)


def _line_of_second_head(file: TranscriptFile) -> int | None:
    """Files that were joined would pass for one session, with the first one's privacy."""
    with file.stream() as stream:
        heads = ((at, r) for at, _, r in Records(stream) if r.get("type") == "session")
        _, first = next(heads, (0, None))
        offset = next((at for at, head in heads if head != first), None)
    return None if offset is None else _line_at(file, offset)


def _line_at(file: TranscriptFile, offset: int) -> int:
    with file.stream() as stream:
        return 1 + sum(piece.count(b"\n") for piece in pieces(stream, offset))


def _damage(file: TranscriptFile) -> str:
    """What is wrong with the file, as a clause. Empty if nothing is."""
    scan = file.scan
    if scan.over_limit:
        return f"a line is over {LINE_LIMIT}"
    if scan.damaged or scan.torn:
        line = _line_at(file, min(scan.damaged, default=scan.offset))
        others = len(scan.damaged) if scan.torn else len(scan.damaged) - 1
        state = "damaged" if scan.damaged else "cut short"
        return f"line {line} is {state}" + (f" (and {others} more)" if others else "")
    if 0 < scan.saved_messages < scan.promised_messages:
        return f"it is cut short, after {scan.saved_messages} of {scan.promised_messages} messages"
    return _wrong_encoding(file)


def _wrong_encoding(file: TranscriptFile) -> str:
    """The reader replaces bytes that are not UTF-8, which would pass for a whole copy."""
    decoder, line = codecs.getincrementaldecoder("utf-8")(), 1
    with file.stream() as stream:
        for piece in pieces(stream):
            try:
                line += decoder.decode(piece).count("\n")
            except UnicodeDecodeError as error:
                line += piece.count(b"\n", 0, error.start)
                return f"line {line} has characters that are not UTF-8"
    return ""
