"""Sessions that leave the machine, and sessions that come from another."""

from __future__ import annotations

import codecs
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from edgar.agents.own import write
from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy, UsageError
from edgar.base.files import write_file
from edgar.base.text import count
from edgar.redact import redact, redact_value
from edgar.search.sessions import Session
from edgar.sessions.foreign import open_foreign
from edgar.transcript.blocks import redacted
from edgar.transcript.file import TranscriptFile
from edgar.transcript.history import History
from edgar.transcript.jsonl import LINE_LIMIT
from edgar.transcript.model import Json, Message
from edgar.usecases.sessions.browsing import open_session
from edgar.usecases.sessions.forking import Created, create_transcript
from edgar.usecases.sessions.library import library_of, reads_index

EXPORT_FORMATS = ("md", "html")


class Written(NamedTuple):
    path: Path
    #: How many secrets were removed, by kind.
    redacted: dict[str, int]
    problems: tuple[str, ...]

    @property
    def message(self) -> str:
        kinds = ", ".join(f"{kind} {number}" for kind, number in sorted(self.redacted.items()))
        total = sum(self.redacted.values())
        secrets = f"Redacted {count(total, 'secret')} ({kinds})." if total else "Redacted nothing."
        report = f"{secrets} Images are not inspected. Read it before you share it."
        return "\n".join([f"Wrote {self.path}", report, *self.problems])

    def as_json(self) -> Json:
        return {
            "path": str(self.path),
            "redacted": self.redacted,
            "images_inspected": False,
            "problems": list(self.problems),
        }


def save_session(
    context: Context, name: str, output: str | None = None, *, force: bool = False
) -> Written:
    """Flatten a session into one portable file, without its secrets."""
    session, history = open_session(context, name)
    found: Counter[str] = Counter()

    def records() -> Iterator[Json]:
        yield redact_value(
            write.head(session.id, session.cwd, session.model, message_count=len(history)), found
        )
        if session.titled:
            yield write.title(session.title)
        yield from write.conversation(_clean(history, found), history.finished_turns)

    path = _write(context, session, output, "jsonl", write.encode(records()), force)
    return Written(path, dict(found), _problems(history))


def export_session(
    context: Context,
    name: str,
    file_format: str | None,
    output: str | None = None,
    *,
    force: bool = False,
) -> Written:
    from edgar.render import html, markdown
    from edgar.render.page import Page

    file_format = file_format or ("html" if (output or "").endswith((".html", ".htm")) else "md")
    if file_format not in EXPORT_FORMATS:
        raise UsageError(f"`{file_format}` is not a format. Choose md or html.")
    session, history = open_session(context, name)
    found: Counter[str] = Counter()
    about = redact(f"{session.agent} · {session.project_name} · {session.id}", found)
    page = Page(session.title or session.id, about, _clean(history, found))
    pieces = (html if file_format == "html" else markdown).render(page)
    path = _write(context, session, output, file_format, (p.encode() for p in pieces), force)
    return Written(path, dict(found), _problems(history))


@reads_index
def adopt_file(context: Context, file_name: str, *, skip_damaged: bool = False) -> Created:
    """Make a new session of this project from a stranger's file, whole or not at all."""
    library = library_of(context)
    path = context.cwd / os.path.expanduser(file_name)
    known = library.known_file(path)
    if known and known.private:
        library.find(known.id)  # Refuses anyone but the person.
    file = open_foreign(path, trusted=False)
    if file.scan.base and known:
        history = library.history(known)
    elif file.scan.base:
        raise EdgarError(
            f"{path} is a fork, and holds only its own turns. "
            "Ask for the output of `edgar save`, which has the whole history."
        )
    else:
        history = History(file).extend()
    damage = _damage(file)
    if not damage and 0 < len(history) < file.scan.promised:
        damage = f"it is cut short, after {len(history)} of {file.scan.promised} messages"
    # Agents' files are often cut short. A saved file never is, unless it was harmed on its way.
    if damage and (file.source.agent == "edgar" or file.scan.oversized) and not skip_damaged:
        raise EdgarError(f"{path}: {damage}, so nothing was adopted.", Remedy.SKIP_DAMAGED)
    if not len(history):
        raise EdgarError(f"{path} holds no messages, so there is nothing to adopt.")
    session_id = write.new_id()

    def records() -> Iterator[Json]:
        yield write.head(session_id, str(context.cwd), file.scan.model, adopted=True)
        if title := known.title if known and known.titled else file.scan.title:
            yield write.title(title)
        yield from write.conversation(history, history.finished_turns)

    if known and known.private:
        from edgar.usecases.sessions.marking import set_private

        set_private(context, [session_id])
    created = create_transcript(context, session_id, records())
    message = f"Adopted {count(history.turns, 'turn')} as {session_id}."
    return Created(session_id, created, f"{message} Left out: {damage}." if damage else message)


def _clean(history: History, found: Counter[str]) -> Iterator[Message]:
    return (redacted(message, found) for message in history)


def _problems(history: History) -> tuple[str, ...]:
    damaged = len(set(history.file.scan.damaged))
    return (*history.problems, *([f"Left out {count(damaged, 'damaged line')}."] * bool(damaged)))


def _damage(file: TranscriptFile) -> str:
    scan = file.scan
    if not scan.damaged and not scan.torn:
        return _wrong_encoding(file)
    first, line = min(scan.damaged, default=scan.offset), 1
    with file.stream() as stream:
        stream.seek(0)
        while first > 0 and (piece := stream.read(min(first, 2**20))):
            first, line = first - len(piece), line + piece.count(b"\n")
    if scan.oversized:
        return f"a line is over {LINE_LIMIT}"
    others = len(set(scan.damaged)) + scan.torn - 1
    state = "damaged" if scan.damaged else "cut short"
    return f"line {line} is {state}" + (f" (and {others} more)" if others else "")


def _wrong_encoding(file: TranscriptFile) -> str:
    """The reader replaces bytes that are not UTF-8, which would pass for a whole copy."""
    decoder, line = codecs.getincrementaldecoder("utf-8")(), 1
    with file.stream() as stream:
        stream.seek(0)
        while piece := stream.read(2**20):
            try:
                line += decoder.decode(piece).count("\n")
            except UnicodeDecodeError as error:
                line += piece.count(b"\n", 0, error.start)
                return f"line {line} has characters that are not UTF-8"
    return ""


def _write(
    context: Context,
    session: Session,
    output: str | None,
    suffix: str,
    data: Iterable[bytes],
    force: bool,
) -> Path:
    path = Path(os.path.normpath(context.cwd / os.path.expanduser(output or "")))
    if path.is_dir() or (output or "").endswith(("/", os.sep)):
        name = "".join(c if c.isalnum() or c in "-_" else "_" for c in session.id[:80])
        path /= f"edgar-{name}.{suffix}"
    if path.exists() and (not path.is_file() or library_of(context).known_file(path)):
        raise EdgarError(f"{path} is a live transcript, or not a file.", Remedy.CHOOSE_FILE_NAME)
    try:
        if os.path.lexists(path) and not force:
            raise FileExistsError
        write_file(path, data, replace=force)
    except FileExistsError:
        raise EdgarError(f"{path} exists.", Remedy.REPLACE_FILE) from None
    return path
