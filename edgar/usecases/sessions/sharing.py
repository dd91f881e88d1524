"""Sessions that leave the machine: saved for another edgar, or exported to be read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PureWindowsPath
from typing import BinaryIO, NamedTuple

from edgar.agents.own import write
from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy, UsageError
from edgar.base.files import write_file
from edgar.base.paths import with_tilde
from edgar.base.text import count
from edgar.sessions.cleaning import Cleaner, Redaction
from edgar.sessions.describe import problems_of
from edgar.sessions.session import Session
from edgar.transcript.anonymous import EMAIL, HOME
from edgar.transcript.history import History
from edgar.transcript.model import Json, Message
from edgar.transcript.part import part_of
from edgar.usecases.sessions.browsing import messages_to_copy, open_session, positions_of_turns
from edgar.usecases.sessions.library import library_of

EXPORT_FORMATS = ("md", "html")
_REDACTIONS_SHOWN = 8
_KIND_BY_ENDING = {".jsonl": "jsonl", ".md": "md", ".html": "html", ".htm": "html"}
_KINDS = {
    "jsonl": "a session to adopt. `export` writes one to read",
    "md": "Markdown to read. `save` writes one to adopt",
    "html": "HTML to read. `save` writes one to adopt",
}

#: A file's or a folder's name, or an open stream. None is the current folder.
Output = str | BinaryIO | None


class Share(NamedTuple):
    """What goes into the file."""

    #: Such as `2-5`. None is all.
    turns: str | None = None
    tools: bool = True
    #: Replace home folders and e-mail addresses.
    anonymise: bool = False


EVERYTHING = Share()


class Written(NamedTuple):
    #: None if it went to a stream.
    path: Path | None
    #: How many secrets were removed, by kind.
    redacted: dict[str, int]
    problems: tuple[str, ...]
    redactions: list[Redaction]
    #: How many home folders and addresses were replaced. None if that was not asked for.
    replaced: dict[str, int] | None

    @property
    def message(self) -> str:
        return f"Wrote {self.path}\n{self.cautions()}"

    def cautions(self, most_shown: int = _REDACTIONS_SHOWN) -> str:
        kinds = ", ".join(f"{kind} {number}" for kind, number in sorted(self.redacted.items()))
        total = sum(self.redacted.values())
        secrets = f"Redacted {count(total, 'secret')} ({kinds})." if total else "Redacted nothing."
        lines = [f"{secrets} Images are not inspected. Read it before you share it."]
        lines += [f"  turn {place.turn}: {place.text}" for place in self.redactions[:most_shown]]
        if len(self.redactions) > most_shown:
            lines.append(f"  and {len(self.redactions) - most_shown} more: --preview lists all.")
        if self.replaced is not None:
            homes = count(self.replaced.get(HOME, 0), HOME)
            addresses = count(self.replaced.get(EMAIL, 0), EMAIL, f"{EMAIL}es")
            lines.append(f"Replaced {homes} and {addresses}.")
        return "\n".join([*lines, *self.problems])

    @property
    def preview(self) -> str:
        return f"{self.cautions(len(self.redactions))}\nNothing was written."

    def as_json(self) -> Json:
        return {
            "path": str(self.path) if self.path else None,
            "redacted": self.redacted,
            "redactions": [place._asdict() for place in self.redactions],
            "replaced": self.replaced or {},
            "images_inspected": False,
            "problems": list(self.problems),
        }


class _Copy:
    """The chosen part of a session, on its way out."""

    def __init__(self, context: Context, name: str, share: Share) -> None:
        self._context, self._share = context, share
        self.session, self.history = open_session(context, name)
        self.cleaner = Cleaner(self.session.cwd, anonymise=share.anonymise)
        self._positions = range(len(self.history))
        if share.turns is not None:
            self._positions = positions_of_turns(self.history, share.turns)
        self.from_start = not self._positions.start
        self._is_whole = share.tools and len(self._positions) == len(self.history)

    @property
    def turns_before(self) -> int:
        return 0 if self.from_start else self.history.refs[self._positions.start].turn - 1

    def message_count(self) -> int:
        return len(self.history) if self._is_whole else sum(1 for _ in self._chosen())

    def messages(self) -> Iterator[Message]:
        return map(self.cleaner.message, self._chosen())

    def _chosen(self) -> Iterator[Message]:
        messages = messages_to_copy(self.history, self._positions)
        if self._is_whole:
            return messages
        return part_of(messages, from_start=self.from_start, tools=self._share.tools)

    def write(self, output: Output, suffix: str, data: Iterable[bytes], force: bool) -> Written:
        path = None
        if output is None or isinstance(output, str):
            path = _write(self._context, self.session, output, suffix, data, force)
        else:
            output.writelines(data)
            output.flush()
        cleaner, problems = self.cleaner, _problems(self.history)
        if path and _KIND_BY_ENDING.get(path.suffix.lower(), suffix) != suffix:
            problems += (f"Despite its name, the file is {_KINDS[suffix]}.",)
        if self.session.private:
            problems += ("This session is private, and the copy holds its words.",)
        replaced = cleaner.replaced if self._share.anonymise else None
        return Written(path, dict(cleaner.secrets), problems, cleaner.redactions, replaced)


def save_session(
    context: Context,
    name: str,
    output: Output = None,
    *,
    force: bool = False,
    share: Share = EVERYTHING,
) -> Written:
    """Flatten a session into one portable file, without its secrets."""
    copy = _Copy(context, name, share)
    session, clean = copy.session, copy.cleaner.text

    def records() -> Iterator[Json]:
        yield write.head(
            clean(session.id),
            clean(session.cwd),
            clean(session.model),
            message_count=copy.message_count(),
            private=session.private,
        )
        if session.titled:
            yield write.title(clean(session.title))
        finished = copy.history.finished_turns - copy.turns_before
        yield from write.conversation(copy.messages(), finished)

    return copy.write(output, "jsonl", write.encode(records()), force)


def export_session(
    context: Context,
    name: str,
    file_format: str | None,
    output: Output = None,
    *,
    force: bool = False,
    share: Share = EVERYTHING,
) -> Written:
    from edgar.render import html, markdown
    from edgar.render.page import Page

    is_named_html = isinstance(output, str) and output.lower().endswith((".html", ".htm"))
    file_format = file_format or ("html" if is_named_html else "md")
    if file_format not in EXPORT_FORMATS:
        raise UsageError(f"`{file_format}` is not a format.", "Choose md or html.")
    copy = _Copy(context, name, share)
    session, clean = copy.session, copy.cleaner.text
    # A title that nobody gave is made from the session's words, perhaps of a turn that is left out.
    title = session.title if session.titled or share.turns is None else f"Turns {share.turns}"
    project = PureWindowsPath(clean(session.project)).name  # It splits at either slash.
    about = clean(f"{session.agent} · {project} · {session.id}")
    page = Page(clean(title or session.id), about, copy.messages())
    pieces = (html if file_format == "html" else markdown).render(page)
    return copy.write(output, file_format, (piece.encode() for piece in pieces), force)


def preview(write: Callable[[Output], Written]) -> Written:
    """Save or export to nowhere, to learn what would be redacted."""
    with open(os.devnull, "wb") as nowhere:
        return write(nowhere)


def folder_for_copies() -> str:
    """Where a copy goes that was given no name. In a repository it could be committed unseen."""
    from platformdirs import user_downloads_dir

    downloads = user_downloads_dir()
    return (with_tilde(downloads) if os.path.isdir(downloads) else "~") + os.sep


def _problems(history: History) -> tuple[str, ...]:
    problems = [problem.cause for problem in problems_of(history)]
    if history.file.scan.damaged:
        problems.append(f"Left out {count(len(history.file.scan.damaged), 'damaged line')}.")
    return tuple(problems)


def _is_stream(path: Path) -> bool:
    # `/dev/stdout` leads to a file when the output is redirected, but must never be replaced.
    return path.is_fifo() or path.is_char_device() or path.parent in (Path("/dev"), Path("/dev/fd"))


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
    if _is_stream(path):
        raise EdgarError(f"{path} is a pipe or a device, not a file.", Remedy.WRITE_TO_STREAM)
    if path.exists() and (not path.is_file() or library_of(context).known_file(path)):
        raise EdgarError(f"{path} is a live transcript, or not a file.", Remedy.CHOOSE_FILE_NAME)
    try:
        if os.path.lexists(path) and not force:
            raise FileExistsError
        write_file(path, data, replace=force)
    except FileExistsError:
        raise EdgarError(f"{path} exists.", Remedy.REPLACE_FILE) from None
    return path
