"""The slash commands: one table, for the browser and `edgar shell` alike."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from edgar.base.context import Context
from edgar.base.errors import EdgarError, UsageError
from edgar.base.text import one_line
from edgar.usecases.sessions import browsing

if TYPE_CHECKING:
    from edgar.memory.model import Fact

#: What only a front end can do. The reply's `value` says with what.
Step = Literal[
    "", "open", "sessions", "search", "memory", "review", "edit", "resume", "trash", "stats", "quit"
]


class Reply(NamedTuple):
    text: str = ""
    step: Step = ""
    value: str = ""


class Call(NamedTuple):
    context: Context
    argument: str
    #: The session in view, as `ID` or `ID@TURN`.
    current: str | None

    @property
    def place(self) -> str:
        if self.current is None:
            raise EdgarError("No session is open. Choose one from /sessions, with /open ID.")
        return self.current

    @property
    def session(self) -> str:
        return browsing.split_turn(self.place)[0]

    @property
    def path(self) -> str:
        """The argument, without the quotes that a terminal puts around a dropped file."""
        quoted = self.argument[:1] in ("'", '"') and self.argument[1:].endswith(self.argument[0])
        return self.argument[1:-1] if quoted else self.argument

    def named_place(self) -> str:
        """The argument as `ID[@TURN]` or a turn's number, else the place in view."""
        turn = self.argument.removeprefix("@")
        if turn.isdecimal() and len(turn) < 6 and self.current:
            return f"{self.session}@{turn}"
        return self.argument or self.place


class Command(NamedTuple):
    name: str
    #: A first word in brackets is optional.
    argument: str
    help: str
    run: Callable[[Call], Reply]


def _remember(call: Call) -> Reply:
    from edgar.usecases.memory.adding import add

    flag, _, rest = call.argument.partition(" ")
    everywhere = flag == "--global"
    return Reply(
        add(call.context, rest if everywhere else call.argument, everywhere=everywhere).message
    )


def fact_lines(facts: list[Fact]) -> str:
    from edgar.usecases.memory.outcome import labels, mention

    return "\n".join(
        mention(fact, 300) + (f" ({', '.join(marks)})" if (marks := labels(fact)) else "")
        for fact in facts
    )


def _recall(call: Call) -> Reply:
    from edgar.usecases.memory.finding import recall

    return Reply(fact_lines(recall(call.context, call.argument)) or "No fact matches.")


def _forget(call: Call) -> Reply:
    from edgar.usecases.memory.changing import forget

    return Reply(forget(call.context, *call.argument.split()).message)


def _undo(call: Call) -> Reply:
    from edgar.usecases.memory.history import undo

    return Reply(undo(call.context).message)


def _redo(call: Call) -> Reply:
    from edgar.usecases.memory.history import redo

    return Reply(redo(call.context).message)


def _learn(call: Call) -> Reply:
    from edgar.usecases.memory.learn import learn

    return Reply(learn(call.context).message)


def _import(call: Call) -> Reply:
    from edgar.usecases.memory.importing import find_importable, import_path

    if call.argument:
        return Reply(import_path(call.context, call.path).message)
    return Reply(find_importable(call.context).message)


def _fork(call: Call) -> Reply:
    from edgar.usecases.sessions.forking import fork_session

    created = fork_session(call.context, call.named_place())
    return Reply(created.message, "open", created.id)


def _save(call: Call) -> Reply:
    from edgar.usecases.sessions.sharing import save_session

    output, force = _output(call)
    return Reply(save_session(call.context, call.session, output, force=force).message)


def _export(call: Call) -> Reply:
    from edgar.usecases.sessions.sharing import EXPORT_FORMATS, export_session

    output, force = _output(call)
    file_format, output = (output, None) if output in EXPORT_FORMATS else (None, output)
    return Reply(
        export_session(call.context, call.session, file_format, output, force=force).message
    )


def _output(call: Call) -> tuple[str | None, bool]:
    rest = call.argument.removeprefix("--force").removesuffix("--force").strip()
    return call._replace(argument=rest).path or None, rest != call.argument


def _adopt(call: Call) -> Reply:
    from edgar.usecases.sessions.sharing import adopt_file

    created = adopt_file(call.context, call.path)
    return Reply(created.message, "open", created.id)


def _title(call: Call) -> Reply:
    from edgar.usecases.sessions.marking import mark_sessions

    (session,) = mark_sessions(call.context, [call.session], title=call.argument)
    return Reply(f"The title is now “{session.title}”.")


def _tag(call: Call) -> Reply:
    from edgar.usecases.sessions.marking import mark_sessions

    words = call.argument.split()
    added, removed = [w for w in words if w[0] != "-"], [w[1:] for w in words if w[0] == "-"]
    (session,) = mark_sessions(call.context, [call.session], add_tags=added, remove_tags=removed)
    return Reply(f"Tags: {', '.join(session.tags) or 'none'}.")


def _keep(call: Call) -> Reply:
    from edgar.usecases.sessions.marking import keep_sessions

    return Reply(keep_sessions(call.context, [call.argument or call.session])[1])


def _resume(call: Call) -> Reply:
    """The value is `PLACE` and `AGENT`, parted by a newline."""
    from edgar.agents import AGENTS

    words = [word for word in call.argument.split() if word not in ("in", "--in")]
    agent = words.pop() if words and words[-1] in AGENTS else ""
    place = call._replace(argument=" ".join(words)).named_place() if words else call.session
    return Reply(step="resume", value=f"{place}\n{agent}")


def _help(_: Call) -> Reply:
    return Reply("\n".join(f"{usage(command):24} {command.help}" for command in COMMANDS.values()))


def _step(step: Step) -> Callable[[Call], Reply]:
    return lambda call: Reply(step=step, value=call.argument)


def _trash(call: Call) -> Reply:
    return Reply(step="trash", value=call.argument or call.session)


COMMANDS = {
    command.name: command
    for command in (
        Command("remember", "TEXT", "Remember a fact; --global first for all projects", _remember),
        Command("memory", "", "Show the facts", _step("memory")),
        Command("review", "", "Say yes or no to pending facts", _step("review")),
        Command("edit", "", "Edit the facts in your editor", _step("edit")),
        Command("recall", "QUERY", "Find facts", _recall),
        Command("forget", "FACT", "Forget a fact, by its number", _forget),
        Command("undo", "", "Take back the last change to memory", _undo),
        Command("redo", "", "Make that change again", _redo),
        Command("learn", "", "Propose facts from what you have typed", _learn),
        Command("import", "[PATH]", "Propose facts from a file or another memory", _import),
        Command("search", "QUERY", "Find what was said", _step("search")),
        Command("sessions", "", "List the sessions", _step("sessions")),
        Command("open", "ID", "Read a session; ID@TURN goes to a turn", _step("open")),
        Command("fork", "[TURN]", "Branch this session, or ID@TURN", _fork),
        Command("resume", "[AGENT]", "Continue this session, or ID@TURN, in an agent", _resume),
        Command("save", "[FILE]", "Write this session as a file to share", _save),
        Command("export", "[FILE]", "Write this session as .md or .html", _export),
        Command("adopt", "FILE", "Make a saved file a session of this project", _adopt),
        Command("title", "[TEXT]", "Rename this session", _title),
        Command("tag", "TAG", "Tag this session; -TAG removes one", _tag),
        Command("keep", "[ID]", "Keep this session beyond its agent's clean-up", _keep),
        Command("trash", "[ID]", "Send this session to the trash", _trash),
        Command("stats", "", "Show activity and tokens", _step("stats")),
        Command("help", "", "List these commands", _help),
        Command("quit", "", "Leave", _step("quit")),
    )
}


def usage(command: Command) -> str:
    return f"/{command.name} {command.argument}".strip()


def needs_argument(command: Command) -> bool:
    return command.argument[:1].isupper()


def completions(typed: str) -> list[Command]:
    """The commands that a line may be the start of, or the one that it already names."""
    name, space, _ = typed.removeprefix("/").lower().partition(" ")
    if name in COMMANDS:
        return [COMMANDS[name]]
    return (
        [] if space else [command for command in COMMANDS.values() if command.name.startswith(name)]
    )


def run_slash(context: Context, line: str, current: str | None) -> Reply:
    name, *rest = line.strip().removeprefix("/").split(maxsplit=1) or [""]
    found = completions(name)
    if len(found) != 1:
        raise UsageError(f"`/{one_line(name, 40)}` is not a command. /help lists them.")
    if needs_argument(found[0]) and not rest:
        raise UsageError(f"Type {usage(found[0])}.")
    return found[0].run(Call(context, "".join(rest), current))
