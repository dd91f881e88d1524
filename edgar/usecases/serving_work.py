"""What a session did, in pages for an agent. The rules of `serving` hold."""

from __future__ import annotations

from collections.abc import Iterator

from edgar.base.context import Context
from edgar.render import work as words
from edgar.sessions.work import Work, by_file
from edgar.usecases.serving import PAGE_BYTES, heading_of, session_of_project, within
from edgar.usecases.sessions.library import library_of, reads_index
from edgar.usecases.sessions.outlining import work_in


def outline_page(context: Context, name: str, offset: int = 0) -> str:
    work = _work(context, name)
    lines = (words.summary_spans(work), *words.outline_lines(work))
    return _page(work, "\n".join(map(words.plain, lines)), offset)


def changes_page(context: Context, name: str, path: str = "", offset: int = 0) -> str:
    """The files that it changed or, for those whose path holds `path`, the diffs."""
    work = _work(context, name)
    return _page(work, "\n".join(_change_lines(work, path)), offset)


def _change_lines(work: Work, path: str) -> Iterator[str]:
    changes = [change for change in work.changes if path in change.path]
    if not changes:
        yield "No edit of such a file succeeded." if path else "No edit succeeded."
    elif path:
        yield from (f"Turn {change.turn}\n{work.patch(change)}" for change in changes)
    else:
        yield from map(words.plain, words.file_lines(by_file(changes)))
    yield words.shell_warning(work)


@reads_index
def _work(context: Context, name: str) -> Work:
    session = session_of_project(context, name)
    return work_in(context, session, library_of(context).history(session))


def _page(work: Work, text: str, offset: int) -> str:
    start = max(0, offset)
    shown = within(text[start:], PAGE_BYTES)
    if start + len(shown) >= len(text):
        return f"{heading_of(work.session)}\n{shown}"
    shown = shown[: shown.rfind("\n") + 1] or shown
    onward = f"More follows. Call again with offset={start + len(shown)}."
    return f"{heading_of(work.session)}\n{shown}\n{onward}"
