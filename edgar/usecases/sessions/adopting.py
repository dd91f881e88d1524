"""Making a session of this project from a stranger's file, whole or not at all."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator
from pathlib import Path

from edgar.agents.own import write
from edgar.agents.registry import OWN
from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy
from edgar.base.ids import new_uid
from edgar.base.text import count
from edgar.sessions.foreign import open_foreign
from edgar.sessions.session import Session
from edgar.transcript.file import TranscriptFile
from edgar.transcript.history import History
from edgar.transcript.jsonl import LINE_LIMIT
from edgar.transcript.model import Json
from edgar.transcript.source import session_key
from edgar.transcript.stream import pieces
from edgar.usecases.sessions.browsing import messages_to_copy
from edgar.usecases.sessions.forking import Created, create_transcript
from edgar.usecases.sessions.library import library_of, reads_index
from edgar.usecases.sessions.marking import set_private


@reads_index
def adopt_file(context: Context, file_name: str, *, skip_damaged: bool = False) -> Created:
    library = library_of(context)
    path = context.cwd / os.path.expanduser(file_name)
    known = library.known_file(path)
    is_private = known is not None and known.private
    if known and is_private:
        library.find(known.key)  # It refuses anyone but the person.
    file = open_foreign(path, trusted=False)
    history = _history(context, path, file, known)
    damage = _damage(file)
    # Agents' files are often cut short. A saved file never is, unless it was harmed on its way.
    if damage and (file.source.agent == OWN or file.scan.over_limit) and not skip_damaged:
        raise EdgarError(f"{path}: {damage}, so nothing was adopted.", Remedy.SKIP_DAMAGED)
    if not len(history):
        raise EdgarError(
            f"{path} holds no messages, so there is nothing to adopt.", "Choose another file."
        )
    session_id = new_uid()
    if is_private:
        set_private(context, session_key(OWN, session_id))
    title = known.title if known and known.titled else file.scan.title
    created = create_transcript(context, session_id, _records(context, session_id, title, history))
    message = f"Adopted {count(history.turns, 'turn')} as {session_id}."
    return Created(session_id, created, f"{message} Left out: {damage}." if damage else message)


def _history(context: Context, path: Path, file: TranscriptFile, known: Session | None) -> History:
    if file.scan.base is None:
        return History(file).extend()
    if known is None:
        raise EdgarError(
            f"{path} is a fork, and holds only its own turns.",
            "Ask for the output of `edgar save`, which has the whole history.",
        )
    return library_of(context).history(known)


def _records(context: Context, session_id: str, title: str, history: History) -> Iterator[Json]:
    yield write.head(session_id, str(context.cwd), history.file.scan.model, adopted=True)
    if title:
        yield write.title(title)
    yield from write.conversation(messages_to_copy(history), history.finished_turns)


def _damage(file: TranscriptFile) -> str:
    """What is wrong with the file, as a clause. Empty if nothing is."""
    scan = file.scan
    if scan.over_limit:
        return f"a line is over {LINE_LIMIT}"
    if scan.damaged or scan.torn:
        with file.stream() as stream:
            before = pieces(stream, min(scan.damaged, default=scan.offset))
            line = 1 + sum(piece.count(b"\n") for piece in before)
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
