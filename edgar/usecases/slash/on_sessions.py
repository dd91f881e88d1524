"""The slash commands on sessions."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from edgar.base.errors import Remedy
from edgar.usecases.slash.calls import (
    Blame,
    Call,
    Compare,
    Open,
    Reply,
    Resume,
    Search,
    Summarise,
    Trash,
    split_at,
    unquoted,
)

if TYPE_CHECKING:
    from edgar.usecases.sessions.sharing import Written
    from edgar.usecases.share_arguments import ShareArguments


def run_fork(call: Call) -> Reply:
    from edgar.usecases.sessions.forking import fork_session

    # The title may stand before or after `--worktree DIR`.
    typed, title = split_at(call.argument, "--title")
    folder, late_title = split_at(call.option or "", "--title")
    name = call.resolve(typed) or call.session_and_turn
    worktree = unquoted(folder) if call.option else None
    created = fork_session(
        call.context, name, title=unquoted(late_title or title), worktree=worktree
    )
    return Reply(created.report, Open(created.id, is_new=True), [Remedy.UNDO_SESSION])


def run_save(call: Call) -> Reply:
    from edgar.usecases.sessions.sharing import save_session
    from edgar.usecases.share_arguments import read_share_arguments

    typed = read_share_arguments(call.argument)
    return _share(call, typed, partial(save_session, call.context, call.session))


def run_export(call: Call) -> Reply:
    from edgar.usecases.sessions.sharing import EXPORT_FORMATS, export_session
    from edgar.usecases.share_arguments import read_share_arguments

    typed, file_format = read_share_arguments(call.argument), None
    if typed.rest in EXPORT_FORMATS:
        typed, file_format = typed._replace(rest=""), typed.rest
    return _share(call, typed, partial(export_session, call.context, call.session, file_format))


def _share(call: Call, typed: ShareArguments, write: Callable[..., Written]) -> Reply:
    from edgar.usecases.sessions.sharing import folder_for_copies, preview

    write = partial(write, share=typed.share, force=call.has_switch or typed.force)
    if typed.preview:
        return Reply(preview(write).preview)
    unnamed = folder_for_copies() if call.front_end.is_interactive else None
    return Reply(write(unquoted(typed.rest) or unnamed).message)


def run_adopt(call: Call) -> Reply:
    from edgar.usecases.dialogues.adoption import adopt_files
    from edgar.usecases.sessions.adopting import files_to_adopt
    from edgar.usecases.share_arguments import several_files

    names = several_files(call.argument, call.context.cwd) or [unquoted(call.argument)]
    files = files_to_adopt(call.context, names)
    asker = call.front_end if call.front_end.is_interactive else None
    adoption = adopt_files(call.context, asker, files, skip_damaged=call.has_switch)
    text = "\n".join([adoption.message, *(failure.cause for failure in adoption.failures)])
    step = Open(adoption.sessions[0].id, is_new=True) if adoption.sessions else None
    return Reply(text.strip(), step, adoption.hints)


def run_title(call: Call) -> Reply:
    from edgar.usecases.sessions.marking import mark_sessions

    (session,) = mark_sessions(call.context, [call.session], title=call.argument)
    return Reply(f"The title is now “{session.title}”.")


def run_tag(call: Call) -> Reply:
    from edgar.usecases.sessions.marking import mark_sessions

    words = call.argument.split()
    added = [word for word in words if not word.startswith("-")]
    removed = [word[1:] for word in words if word.startswith("-")]
    (session,) = mark_sessions(call.context, [call.session], add_tags=added, remove_tags=removed)
    return Reply(f"Tags: {', '.join(session.tags) or 'none'}.")


def run_keep(call: Call) -> Reply:
    from edgar.usecases.sessions.marking import keep_sessions

    _, message = keep_sessions(call.context, [call.argument or call.session])
    return Reply(message)


def run_resume(call: Call) -> Reply:
    return Reply(step=_resume_step(call, lambda: call.session))


def run_retry(call: Call) -> Reply:
    return Reply(step=_resume_step(call, lambda: call.session_and_turn)._replace(retrying=True))


def _resume_step(call: Call, in_view: Callable[[], str]) -> Resume:
    """Read `[ID[@TURN] | TURN] [in] [AGENT]`. `--fit HOW` may stand before or after `--cwd DIR`."""
    from edgar.agents.registry import AGENTS

    fit_flag = re.compile(r"(?:^|\s+)--fit(?:[=\s]+|$)(\S*)")
    fits = fit_flag.findall(call.argument) + fit_flag.findall(call.option or "")
    words = [word for word in fit_flag.sub("", call.argument).split() if word not in ("in", "--in")]
    agent = words.pop() if words and words[-1] in AGENTS else None
    folder = unquoted(fit_flag.sub("", call.option or "")) or None
    name = call.resolve(" ".join(words)) or in_view()
    return Resume(name, agent, folder, fits[-1] if fits else None)


def run_trash(call: Call) -> Reply:
    return Reply(step=Trash(call.argument or call.session))


def run_search(call: Call) -> Reply:
    return Reply(step=Search(call.argument))


def run_blame(call: Call) -> Reply:
    return Reply(step=Blame(unquoted(call.argument)))


def run_open(call: Call) -> Reply:
    return Reply(step=Open(call.argument))


def run_outline(call: Call) -> Reply:
    return Reply(step=Summarise(call.argument or call.session, "outline"))


def run_changes(call: Call) -> Reply:
    return Reply(step=Summarise(call.argument or call.session, "changes"))


def run_diff(call: Call) -> Reply:
    """One ID is compared with the session in view."""
    names = call.argument.split(maxsplit=1)
    if len(names) == 2 or (names and not call.in_view):
        return Reply(step=Compare(names[0], "".join(names[1:]) or None))
    return Reply(step=Compare(call.session, call.argument or None))
