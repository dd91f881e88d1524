"""Sessions that leave the machine: saved for another edgar, or exported to be read."""

from __future__ import annotations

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
from edgar.sessions.describe import problems_of
from edgar.sessions.session import Session
from edgar.transcript.blocks import redacted
from edgar.transcript.history import History
from edgar.transcript.model import Json, Message
from edgar.usecases.sessions.browsing import messages_to_copy, open_session
from edgar.usecases.sessions.library import library_of

EXPORT_FORMATS = ("md", "html")


class Written(NamedTuple):
    path: Path
    #: How many secrets were removed, by kind.
    redacted: dict[str, int]
    problems: tuple[str, ...]

    @property
    def message(self) -> str:
        return f"Wrote {self.path}\n{self.cautions}"

    @property
    def cautions(self) -> str:
        kinds = ", ".join(f"{kind} {number}" for kind, number in sorted(self.redacted.items()))
        total = sum(self.redacted.values())
        secrets = f"Redacted {count(total, 'secret')} ({kinds})." if total else "Redacted nothing."
        report = f"{secrets} Images are not inspected. Read it before you share it."
        return "\n".join([report, *self.problems])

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
        raise UsageError(f"`{file_format}` is not a format.", "Choose md or html.")
    session, history = open_session(context, name)
    found: Counter[str] = Counter()
    about = redact(f"{session.agent} · {session.project_name} · {session.id}", found)
    page = Page(session.title or session.id, about, _clean(history, found))
    pieces = (html if file_format == "html" else markdown).render(page)
    path = _write(context, session, output, file_format, (p.encode() for p in pieces), force)
    return Written(path, dict(found), _problems(history))


def _clean(history: History, found: Counter[str]) -> Iterator[Message]:
    return (redacted(message, found) for message in messages_to_copy(history))


def _problems(history: History) -> tuple[str, ...]:
    problems = [problem.cause for problem in problems_of(history)]
    if history.file.scan.damaged:
        problems.append(f"Left out {count(len(history.file.scan.damaged), 'damaged line')}.")
    return tuple(problems)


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
