"""`list`, `search`, `show` and `tree`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from edgar.agents.actor import current_actor
from edgar.base.context import Context
from edgar.base.text import count, one_line
from edgar.base.when import ago
from edgar.cli.common import json_option, page, styled
from edgar.cli.options import (
    ROLE_STYLES,
    filter_options,
    filters_of,
    session_argument,
    with_sessions,
)
from edgar.cli.output import json_text, print_json, warn
from edgar.cli.quick import DEFAULT_HITS
from edgar.cli.wording import WORDING
from edgar.render.session_json import message_json, session_json, work_json
from edgar.sessions.session import Session
from edgar.usecases.sessions import browsing

if TYPE_CHECKING:
    from edgar.search.hits import Highlighter, Hit
    from edgar.transcript.history import History

_MOST = 10**9


@click.command("list")
@filter_options
@click.option("--sort", type=click.Choice(list(browsing.ORDERS)), default="updated")
@click.option("--all", "everything", is_flag=True, help="Include subagents and archived sessions.")
@click.option("--limit", "-n", type=click.IntRange(0), metavar="N", help="Show at most N.")
@json_option
@with_sessions
def list_command(
    context: Context, sort: str, everything: bool, limit: int | None, as_json: bool, **chosen: Any
) -> None:
    """List sessions of all projects, newest first."""
    filters = filters_of(chosen)
    sessions = browsing.list_sessions(context, filters, order=sort, everything=everything)[:limit]
    if as_json:
        print_json([session_json(session) for session in sessions])
    elif sessions:
        page(_rows(context, [(session, "") for session in sessions]))
    else:
        warn(
            "No session matches."
            if filters
            else "No sessions. `edgar doctor` says where it looked."
        )


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, required=True)
@click.option("--tools", is_flag=True, help="Also scan tool calls, their output and attachments.")
@filter_options
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=DEFAULT_HITS,
    metavar="N",
    help="At most N hits [20].",
)
@json_option
@with_sessions
def search(
    context: Context, query: tuple[str, ...], tools: bool, limit: int, as_json: bool, **chosen: Any
) -> None:
    """Find what was said, in any agent and project.

    \b
      edgar search rounding refund           words, by stem or as fragments
      edgar search '"exact phrase" -draft'   a phrase, without a word
      edgar search why did the deploy fail   a whole question
      edgar search cache agent:codex since:2w file:cart.py
      edgar search --tools ECONNRESET        in tool output too
    """
    from edgar.usecases.sessions.search import hit_json, searching

    text, filters, limit = " ".join(query), filters_of(chosen), min(limit, _MOST)
    with searching(context, text, filters, limit, tools=tools) as found:
        if found.problem:
            warn(found.problem.worded(WORDING))
        if as_json:
            print_json([hit_json(hit) for hit in found.hits])
        elif not _print_hits(context, found.hits, found.highlighter, streaming=tools):
            warn("Nothing found." + ("" if tools else " Add --tools to scan tool output too."))


@click.command()
@session_argument
@click.option("--full", is_flag=True, help="Also print thinking, context and tool output.")
@json_option
@with_sessions
def show(context: Context, session: str, full: bool, as_json: bool) -> None:
    """Print a session. With ID@TURN, up to that turn."""
    found, history = browsing.open_session(context, session)
    problems = browsing.problems_in(found, history)
    for problem in problems:
        warn(problem.worded(WORDING))
    damaged = len(history.file.scan.damaged)
    if damaged:
        warn(f"{found.path} has {count(damaged, 'damaged line')}. Every whole record is shown.")
    if not as_json:
        page(_transcript(found, history, full))
        return
    fields = session_json(found) | work_json(history, current_actor().person)
    fields |= {"turns": history.turns, "damaged_lines": damaged}
    fields["problems"] = [str(problem) for problem in problems]
    # Written message by message, since a session can be larger than memory.
    sys.stdout.write(json_text(fields)[:-1] + ', "messages": [')
    for position, message in enumerate(browsing.messages_for_reader(history)):
        described = message_json(message, history.unanswered_calls(position, message))
        sys.stdout.write((", " if position else "") + json_text(described))
    sys.stdout.write("]}\n")


@click.command()
@session_argument
@json_option
@with_sessions
def tree(context: Context, session: str, as_json: bool) -> None:
    """Show a session among its forks and subagents."""
    from edgar.render.rows import branch_lines

    found, members = browsing.session_tree(context, session)
    if as_json:
        print_json([session_json(member) for member, _ in members])
    else:
        page(_rows(context, [(m, branch_lines(way)) for m, way in members], current=found))


def _rows(
    context: Context, sessions: list[tuple[Session, str]], current: Session | None = None
) -> Iterator[str]:
    import shutil

    from rich.cells import cell_len, set_cell_size

    from edgar.render.rows import clipped
    from edgar.render.session_labels import labels

    short = browsing.short_ids(context)
    expiring = browsing.days_left(session for session, _ in sessions)
    id_width = max(len(short.get(session.key, session.id)) for session, _ in sessions)
    name_width = min(18, max(cell_len(one_line(session.project_name)) for session, _ in sessions))
    for session, branch in sessions:
        columns = (
            f"{session.agent:8} {set_cell_size(one_line(session.project_name), name_width)} "
            f"{ago(session.updated):>4} {session.turns:4}t "
        )
        notes = labels(session, expiring)
        if session is current:
            notes.append("this one")
        after = f" ({', '.join(notes)})" if notes else ""
        title = branch + (one_line(session.title) or "(no title)")
        if sys.stdout.isatty():
            room = shutil.get_terminal_size().columns - id_width - cell_len(columns + after) - 2
            title = clipped(title, max(12, room))
        key = one_line(short.get(session.key, session.id)).ljust(id_width)
        start = f"{styled(key, fg='yellow')} {styled(columns, dim=True)}"
        yield start + title + styled(after, dim=True)


def _print_hits(
    context: Context, hits: Iterator[Hit], highlighter: Highlighter, streaming: bool
) -> bool:
    from itertools import chain

    short = browsing.short_ids(context)

    def lines(hit: Hit) -> str:
        session, marked, done = hit.session, "", 0
        for start, end in highlighter.spans(hit.snippet):
            marked += hit.snippet[done:start] + styled(hit.snippet[start:end], bold=True, fg="cyan")
            done = end
        about = f"{session.agent} · {one_line(session.project_name)} · {ago(session.updated)}"
        name = styled(f"{one_line(short[session.key])}@{max(1, hit.turn)}", fg="yellow")
        head = f"{name} {styled(one_line(session.title, 36))} {styled(about, dim=True)}"
        return f"{head}\n  {styled(hit.kind + ':', dim=True)} {marked}{hit.snippet[done:]}"

    first = next(hits, None)
    if first is None:
        return False
    output: Callable[[Iterator[str]], None] = _stream if streaming else page
    output(map(lines, chain([first], hits)))
    return True


def _stream(lines: Iterator[str]) -> None:
    for line in lines:
        print(line, flush=True)


def _transcript(session: Session, history: History, full: bool) -> Iterator[str]:
    from edgar.render.plain import transcript_lines

    yield styled(session.title or "(no title)", bold=True)
    about = (session.id, session.agent, session.project, count(history.turns, "turn"))
    yield styled(one_line(" · ".join(about)), dim=True)
    if session.parent:
        at_turn = f" at turn {session.parent_turn}" if session.parent_turn else ""
        yield styled(one_line(f"Forked from {session.parent_id}{at_turn}"), dim=True)
    for text, role in transcript_lines(browsing.messages_for_reader(history), full=full):
        yield styled(text, **ROLE_STYLES.get(role, {}))
