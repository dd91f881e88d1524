"""`mark`, `keep` and `trash`."""

from __future__ import annotations

import click

from edgar.base.context import Context
from edgar.base.text import one_line
from edgar.cli.common import confirm, json_option, yes_option
from edgar.cli.options import sessions_argument, with_sessions
from edgar.cli.output import report
from edgar.render.session_json import session_json
from edgar.render.session_labels import labels
from edgar.usecases.sessions import marking


@click.command()
@sessions_argument
@click.option(
    "--title", metavar="TEXT", help="Rename it. An empty TEXT restores the agent's title."
)
@click.option("--tag", "add_tags", metavar="TAG", multiple=True, help="Add a tag.")
@click.option("--untag", "remove_tags", metavar="TAG", multiple=True, help="Remove a tag.")
@click.option("--pin/--unpin", "pinned", default=None, help="Pin it on top, and keep it.")
@click.option("--archive/--unarchive", "archived", default=None, help="Hide it from the list.")
@click.option("--private/--public", default=None, help="Never serve it to agents or learn from it.")
@json_option
@with_sessions
def mark(
    context: Context,
    sessions: tuple[str, ...],
    title: str | None,
    add_tags: tuple[str, ...],
    remove_tags: tuple[str, ...],
    as_json: bool,
    **flags: bool | None,
) -> None:
    """Rename, tag, pin, archive or make private.

    The agent's file is not touched. With no option, shows the marks.
    """
    marked = marking.mark_sessions(
        context,
        _required(sessions),
        title=title,
        add_tags=add_tags,
        remove_tags=remove_tags,
        **flags,
    )
    lines = [f"{s.id}  {one_line(s.title, 60)}  {', '.join(labels(s, {}))}" for s in marked]
    report(as_json, [session_json(s) for s in marked], "\n".join(map(str.rstrip, lines)))


@click.command()
@sessions_argument
@click.option("--all", "everything", is_flag=True, help="Keep every session there is now.")
@click.option("--always", is_flag=True, help="Keep them all, and each new one as it is indexed.")
@json_option
@with_sessions
def keep(
    context: Context, sessions: tuple[str, ...], everything: bool, always: bool, as_json: bool
) -> None:
    """Keep sessions beyond their agent's clean-up.

    They are hard-linked into edgar's data folder, which costs no space.
    """
    if always:
        kept, message = marking.keep_from_now_on(context)
    else:
        kept, message = marking.keep_sessions(context, None if everything else _required(sessions))
    report(as_json, {"kept": kept}, message)


@click.command()
@sessions_argument
@yes_option
@json_option
@with_sessions
def trash(context: Context, sessions: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Send sessions to the system's trash, after asking."""
    from edgar.usecases.sessions import trashing

    plan = trashing.plan_trash(context, _required(sessions))
    if not confirm(trashing.trash_question(plan), yes):
        report(as_json, {"trashed": [], "retained_for": []}, "Nothing was trashed.")
        return
    message = trashing.trash(context, plan)
    trashed, forks = ([session.id for session in group] for group in (plan.sessions, plan.forks))
    report(as_json, {"trashed": trashed, "retained_for": forks}, message)


def _required(sessions: tuple[str, ...]) -> tuple[str, ...]:
    if not sessions:
        raise click.UsageError("Name a session by its ID.", click.get_current_context())
    return sessions
