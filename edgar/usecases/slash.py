"""The slash commands: one table, for the browser and `edgar shell` alike."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy, UsageError
from edgar.base.spelling import nearest_command
from edgar.base.text import one_line
from edgar.usecases.sessions import browsing

if TYPE_CHECKING:
    from edgar.memory.model import Fact
    from edgar.usecases.dialogues.front_end import FrontEnd
    from edgar.usecases.sessions.sharing import Written
    from edgar.usecases.share_arguments import ShareArguments

ViewName = Literal["sessions", "memory", "review", "stats"]


class Show(NamedTuple):
    view: ViewName


class Search(NamedTuple):
    text: str


class Open(NamedTuple):
    name: str
    #: The command has just made this session.
    is_new: bool = False


class Summarise(NamedTuple):
    name: str
    what: Literal["outline", "changes"]


class Compare(NamedTuple):
    first: str
    second: str | None


class Resume(NamedTuple):
    name: str
    agent: str | None = None
    folder: str | None = None
    #: Empty after a bare `--fit`, which asks for the choice.
    fit: str | None = None
    #: The person edits the turn's prompt, and the agent starts on that.
    retrying: bool = False


class Trash(NamedTuple):
    name: str


class Blame(NamedTuple):
    #: `PATH[:LINE]`.
    target: str


class Quit(NamedTuple):
    pass


#: What a command leaves for the front end to do, in its own way.
Step = Show | Search | Open | Summarise | Compare | Resume | Trash | Blame | Quit


class Reply(NamedTuple):
    text: str = ""
    step: Step | None = None
    #: What the person might do next, for the front end to word.
    hints: Sequence[Remedy] = ()


class Call(NamedTuple):
    context: Context
    front_end: FrontEnd
    argument: str
    #: Whether the command's switch was given. It has been taken out of the argument.
    has_switch: bool
    #: The value of the command's option, if it was given.
    option: str | None
    #: The session in view, as `ID` or `ID@TURN`.
    in_view: str | None

    @property
    def session_and_turn(self) -> str:
        if self.in_view is None:
            raise EdgarError("No session is open.", "Choose one from /sessions, with /open ID.")
        return self.in_view

    @property
    def session(self) -> str:
        name, _ = browsing.split_turn(self.session_and_turn)
        return name

    def resolve(self, typed: str) -> str:
        """Read `ID[@TURN]`, or the number of a turn of the session in view."""
        if flag := re.search(r"(?<!\S)--[a-z-]+", typed):
            raise UsageError(f"`{flag[0]}` is not a flag here.", "Leave it out.")
        turn = typed.removeprefix("@")
        if turn.isdecimal() and len(turn) < 6 and self.in_view:
            return f"{self.session}@{turn}"
        return typed


class Command(NamedTuple):
    name: str
    help: str
    run: Callable[[Call], Reply]
    #: What it takes, as a word in capitals.
    argument: str = ""
    needs_argument: bool = False
    #: A flag that may stand before or after the argument.
    switch: str = ""
    #: A flag that takes the rest of the line as its value.
    option: str = ""
    #: Flags that the command reads by itself.
    own_flags: tuple[str, ...] = ()

    @property
    def flags(self) -> list[str]:
        return [flag for flag in (self.switch, self.option, *self.own_flags) if flag]

    @property
    def usage(self) -> str:
        if not self.argument:
            return f"/{self.name}"
        argument = self.argument if self.needs_argument else f"[{self.argument}]"
        return f"/{self.name} {argument}"


def fact_lines(facts: list[Fact]) -> str:
    from edgar.usecases.memory.outcome import labels, mention

    lines = []
    for fact in facts:
        marks = ", ".join(labels(fact))
        lines.append(f"{mention(fact, 300)} ({marks})" if marks else mention(fact, 300))
    return "\n".join(lines)


def _unquoted(path: str) -> str:
    """A terminal puts quotes around the path of a file that is dropped on it."""
    is_quoted = path[:1] in ("'", '"') and path[1:].endswith(path[0])
    return path[1:-1] if is_quoted else path


def _split_at(typed: str, flag: str) -> tuple[str, str]:
    """What stands before the flag, and its value, which is the rest of the line."""
    found = re.search(rf"(?<!\S){flag}(?:=|\s|$)", typed)
    if not found:
        return typed, ""
    value = typed[found.end() :].strip()
    if not value:
        raise UsageError(f"{flag} needs a value.", "Type it after the flag.")
    return typed[: found.start()].strip(), value


def _remember(call: Call) -> Reply:
    from edgar.usecases.memory.remembering import remember

    return Reply(remember(call.context, call.argument))


def _brief(call: Call) -> Reply:
    from edgar.agents.registry import agent_named
    from edgar.usecases.memory.brief_report import report

    return Reply(report(call.context, agent_named(call.argument).name if call.argument else None))


def _review(call: Call) -> Reply:
    if not call.has_switch:
        return Reply(step=Show("review"))
    from edgar.usecases.dialogues.editor_review import review_in_editor
    from edgar.usecases.memory.reviewing import grouped_queue

    outcome = review_in_editor(call.context, call.front_end, grouped_queue(call.context))
    return Reply(outcome.message, hints=outcome.hints)


def _edit(call: Call) -> Reply:
    from edgar.usecases.dialogues.round_trip import edit_memory

    outcome = edit_memory(call.context, call.front_end, resume=call.has_switch)
    return Reply(outcome.message, hints=outcome.hints)


def _recall(call: Call) -> Reply:
    from edgar.usecases.memory.finding import recall

    return Reply(fact_lines(recall(call.context, call.argument)) or "No fact matches.")


def _forget(call: Call) -> Reply:
    from edgar.usecases.memory.changing import forget

    return Reply(forget(call.context, *call.argument.split()).message)


def _undo(call: Call) -> Reply:
    """Take back whichever came last: a fork or an adoption, or a change to memory."""
    from edgar.usecases.memory.history import log, undo
    from edgar.usecases.sessions.undoing import just_made, undo_sessions

    made = just_made(call.context)
    if made and not log(call.context, since=made[0].modified, limit=1):
        return Reply(undo_sessions(call.context), Show("sessions"))
    return Reply(undo(call.context).message)


def _redo(call: Call) -> Reply:
    from edgar.usecases.memory.history import redo

    return Reply(redo(call.context).message)


def _learn(call: Call) -> Reply:
    from edgar.usecases.memory.learn import learn

    return Reply(learn(call.context).message)


def _import(call: Call) -> Reply:
    from edgar.usecases.memory.importing import find_importable, import_path

    if not call.argument:
        return Reply(find_importable(call.context).message)
    imported = import_path(call.context, _unquoted(call.argument), any_project=call.has_switch)
    return Reply(imported.message, hints=imported.hints)


def _fork(call: Call) -> Reply:
    from edgar.usecases.sessions.forking import fork_session

    # The title may stand before or after `--worktree DIR`.
    typed, title = _split_at(call.argument, "--title")
    folder, late_title = _split_at(call.option or "", "--title")
    name = call.resolve(typed) or call.session_and_turn
    worktree = _unquoted(folder) if call.option else None
    created = fork_session(
        call.context, name, title=_unquoted(late_title or title), worktree=worktree
    )
    return Reply(created.report, Open(created.id, is_new=True), [Remedy.UNDO_SESSION])


def _save(call: Call) -> Reply:
    from edgar.usecases.sessions.sharing import save_session
    from edgar.usecases.share_arguments import read_share_arguments

    typed = read_share_arguments(call.argument)
    return _share(call, typed, partial(save_session, call.context, call.session))


def _export(call: Call) -> Reply:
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
    return Reply(write(_unquoted(typed.rest) or unnamed).message)


def _adopt(call: Call) -> Reply:
    from edgar.usecases.dialogues.adoption import adopt_files
    from edgar.usecases.sessions.adopting import files_to_adopt
    from edgar.usecases.share_arguments import several_files

    names = several_files(call.argument, call.context.cwd) or [_unquoted(call.argument)]
    files = files_to_adopt(call.context, names)
    asker = call.front_end if call.front_end.is_interactive else None
    adoption = adopt_files(call.context, asker, files, skip_damaged=call.has_switch)
    text = "\n".join([adoption.message, *(failure.cause for failure in adoption.failures)])
    step = Open(adoption.sessions[0].id, is_new=True) if adoption.sessions else None
    return Reply(text.strip(), step, adoption.hints)


def _title(call: Call) -> Reply:
    from edgar.usecases.sessions.marking import mark_sessions

    (session,) = mark_sessions(call.context, [call.session], title=call.argument)
    return Reply(f"The title is now “{session.title}”.")


def _tag(call: Call) -> Reply:
    from edgar.usecases.sessions.marking import mark_sessions

    words = call.argument.split()
    added = [word for word in words if not word.startswith("-")]
    removed = [word[1:] for word in words if word.startswith("-")]
    (session,) = mark_sessions(call.context, [call.session], add_tags=added, remove_tags=removed)
    return Reply(f"Tags: {', '.join(session.tags) or 'none'}.")


def _keep(call: Call) -> Reply:
    from edgar.usecases.sessions.marking import keep_sessions

    _, message = keep_sessions(call.context, [call.argument or call.session])
    return Reply(message)


def _resume(call: Call) -> Reply:
    return Reply(step=_resume_step(call, lambda: call.session))


def _retry(call: Call) -> Reply:
    return Reply(step=_resume_step(call, lambda: call.session_and_turn)._replace(retrying=True))


def _resume_step(call: Call, in_view: Callable[[], str]) -> Resume:
    """Read `[ID[@TURN] | TURN] [in] [AGENT]`. `--fit HOW` may stand before or after `--cwd DIR`."""
    from edgar.agents.registry import AGENTS

    fit_flag = re.compile(r"(?:^|\s+)--fit(?:[=\s]+|$)(\S*)")
    fits = fit_flag.findall(call.argument) + fit_flag.findall(call.option or "")
    words = [word for word in fit_flag.sub("", call.argument).split() if word not in ("in", "--in")]
    agent = words.pop() if words and words[-1] in AGENTS else None
    folder = _unquoted(fit_flag.sub("", call.option or "")) or None
    name = call.resolve(" ".join(words)) or in_view()
    return Resume(name, agent, folder, fits[-1] if fits else None)


def _trash(call: Call) -> Reply:
    return Reply(step=Trash(call.argument or call.session))


def _search(call: Call) -> Reply:
    return Reply(step=Search(call.argument))


def _blame(call: Call) -> Reply:
    return Reply(step=Blame(_unquoted(call.argument)))


def _open(call: Call) -> Reply:
    return Reply(step=Open(call.argument))


def _outline(call: Call) -> Reply:
    return Reply(step=Summarise(call.argument or call.session, "outline"))


def _changes(call: Call) -> Reply:
    return Reply(step=Summarise(call.argument or call.session, "changes"))


def _diff(call: Call) -> Reply:
    """One ID is compared with the session in view."""
    names = call.argument.split(maxsplit=1)
    if len(names) == 2 or (names and not call.in_view):
        return Reply(step=Compare(names[0], "".join(names[1:]) or None))
    return Reply(step=Compare(call.session, call.argument or None))


def _help(_: Call) -> Reply:
    return Reply("\n".join(f"{command.usage:24} {command.help}" for command in COMMANDS.values()))


def _always(step: Step) -> Callable[[Call], Reply]:
    return lambda _: Reply(step=step)


_SHARE_FLAGS = ("--turns A-B", "--no-tools", "--anonymise", "--preview")
_TABLE = (
    Command(
        "remember",
        "Remember a fact; --global for all projects",
        _remember,
        "TEXT",
        needs_argument=True,
    ),
    Command("memory", "Show the facts", _always(Show("memory"))),
    Command("brief", "Show what each agent gets, and what is cut", _brief, "AGENT"),
    Command(
        "review", "Say yes or no to pending facts; --edit in your editor", _review, switch="--edit"
    ),
    Command("edit", "Edit the facts in your editor", _edit, switch="--resume"),
    Command("recall", "Find facts", _recall, "QUERY", needs_argument=True),
    Command("forget", "Forget a fact, by its number", _forget, "FACT", needs_argument=True),
    Command("undo", "Take back the last change to memory, fork or adoption", _undo),
    Command("redo", "Make that change again", _redo),
    Command("learn", "Propose facts from what you have typed", _learn),
    Command(
        "import",
        "Propose facts from a file or another memory",
        _import,
        "PATH",
        switch="--any-project",
    ),
    Command("search", "Find what was said", _search, "QUERY", needs_argument=True),
    Command("sessions", "List the sessions", _always(Show("sessions"))),
    Command("open", "Read a session; ID@TURN goes to a turn", _open, "ID", needs_argument=True),
    Command(
        "blame",
        "Find the turns that wrote a file, or PATH:LINE",
        _blame,
        "PATH",
        needs_argument=True,
    ),
    Command("outline", "Sum this session up, turn by turn", _outline, "ID"),
    Command("diff", "Compare this session with its parent, or with ID", _diff, "ID"),
    Command("changes", "Show this session's edits as diffs", _changes, "ID"),
    Command(
        "fork",
        "Branch this session, or ID@TURN",
        _fork,
        "TURN",
        option="--worktree",
        own_flags=("--title TEXT",),
    ),
    Command(
        "resume",
        "Continue this session, or ID@TURN, in an agent",
        _resume,
        "AGENT",
        option="--cwd",
        own_flags=("--fit",),
    ),
    Command(
        "retry",
        "Edit a turn's prompt, and try it again",
        _retry,
        "TURN",
        option="--cwd",
        own_flags=("--fit",),
    ),
    Command(
        "save",
        "Write this session as a file to share",
        _save,
        "FILE",
        switch="--force",
        own_flags=_SHARE_FLAGS,
    ),
    Command(
        "export",
        "Write this session as .md or .html",
        _export,
        "FILE",
        switch="--force",
        own_flags=_SHARE_FLAGS,
    ),
    Command(
        "adopt",
        "Make sessions of a saved file, or of a folder",
        _adopt,
        "FILE",
        needs_argument=True,
        switch="--skip-damaged",
    ),
    Command("title", "Rename this session", _title, "TEXT"),
    Command("tag", "Tag this session; -TAG removes one", _tag, "TAG", needs_argument=True),
    Command("keep", "Keep this session beyond its agent's clean-up", _keep, "ID"),
    Command("trash", "Send this session to the trash", _trash, "ID"),
    Command("stats", "Show activity, tokens and costs", _always(Show("stats"))),
    Command("help", "List these commands", _help),
    Command("quit", "Leave", _always(Quit())),
)
COMMANDS = {command.name: command for command in _TABLE}
#: These are about the memory of the project in view, which need not be the current folder's.
_ON_MEMORY = ("remember", "brief", "edit", "recall", "forget", "undo", "redo")


def is_on_memory(line: str) -> bool:
    found = completions(next(iter(line.split(maxsplit=1)), ""))
    return len(found) == 1 and found[0].name in _ON_MEMORY


def completions(typed: str) -> list[Command]:
    """The commands that a line may be the start of, or the one that it already names."""
    name, space, _ = typed.removeprefix("/").lower().partition(" ")
    if name in COMMANDS:
        return [COMMANDS[name]]
    if space:
        return []
    return [command for command in _TABLE if command.name.startswith(name)]


def guess_at(name: str) -> str:
    """A question that names the command that was probably meant, or ""."""
    near = nearest_command(name, COMMANDS)
    return f"Did you mean `/{near}`?" if near else ""


def run_slash(context: Context, front_end: FrontEnd, line: str, in_view: str | None) -> Reply:
    name, *rest = line.strip().removeprefix("/").split(maxsplit=1) or [""]
    found = completions(name)
    if len(found) != 1:
        near = " or ".join(f"`/{c.name}`" for c in found[:3]) if name else ""
        remedy = f"Did you mean {near}?" if near else guess_at(name)
        raise UsageError(
            f"`/{one_line(name, 40)}` is not a command.", f"{remedy} /help lists them.".lstrip()
        )
    command, typed = found[0], "".join(rest)
    option = ""
    if command.option:
        typed, option = _split_at(typed, command.option)
    argument = typed.removeprefix(command.switch).removesuffix(command.switch).strip()
    if command.needs_argument and not argument:
        raise UsageError(f"/{command.name} needs an argument.", f"Type {command.usage}.")
    has_switch = argument != typed
    call = Call(context, front_end, argument, has_switch, option or None, in_view)
    return command.run(call)
