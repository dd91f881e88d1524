"""The root command, which loads only the subcommand that was asked for."""

from __future__ import annotations

import gc
import io
import os
import sys
from importlib import import_module

import click

from edgar.base.errors import UsageError, explain
from edgar.cli.common import choose_home, warn

#: Help's sections, most used first: each command, and the module of `edgar.cli` that has it.
SECTIONS = {
    "Find and read": {"list": "find", "search": "find", "show": "find", "tree": "find"},
    "Branch, continue and share": {
        "fork": "share",
        "resume": "resume",
        "save": "share",
        "adopt": "share",
        "export": "share",
    },
    "Remember": {
        "memory": "memory",
        "connect": "connect",
        "disconnect": "connect",
    },
    "Tidy up": {
        "mark": "tidy",
        "keep": "tidy",
        "trash": "tidy",
        "stats": "health",
        "index": "health",
        "doctor": "health",
    },
    "Other ways in": {
        "browse": "interactive",
        "demo": "interactive",
        "shell": "interactive",
        "mcp": "serve",
        "hook": "serve",
        "completion": "completion",
    },
}
_MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}


class Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(import_module(f"edgar.cli.{_MODULES[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in _MODULES or ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        from difflib import get_close_matches

        if near := get_close_matches(args[0], _MODULES, 1, 0.7):
            ctx.fail(f"There is no command `{args[0]}`. Did you mean `{near[0]}`?")
        return super().resolve_command(ctx, ["browse", *args])

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:10}", c.get_short_help_str(64)) for name, c in commands if c]
                )


@click.group(
    "edgar",
    cls=Root,
    invoke_without_command=True,
    subcommand_metavar="[ID | COMMAND ...]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "--home",
    metavar="DIR",
    expose_value=False,
    callback=choose_home,
    help="Keep all of edgar's files in DIR (or set EDGAR_HOME).",
)
@click.version_option(package_name="edgar-tui", prog_name="edgar")
@click.pass_context
def root(ctx: click.Context) -> None:
    """Browse coding agents' sessions, and keep one memory of what you approved.

    \b
      edgar                             open the browser
      edgar search "flaky login test"   find what was said, in any agent
      edgar resume 3f2a@4 --in codex    continue from turn 4, in another agent
      edgar memory add "Use tabs"       remember something for this project
      edgar demo                        try it on an invented history

    ID is a session's id, a unique prefix of it, or a transcript's path.
    """
    if ctx.invoked_subcommand is None and (browse := Root().get_command(ctx, "browse")):
        ctx.invoke(browse)


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    # Collecting garbage while starting and while leaving would be a tenth of a quick command.
    gc.set_threshold(100_000)
    code = _exit_code()
    gc.freeze()
    sys.exit(code)


def _exit_code() -> int:
    try:
        code = root.main(prog_name="edgar", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        where = error.ctx.command_path if isinstance(error, click.UsageError) and error.ctx else ""
        warn(f"{error.format_message()} See `{where or 'edgar'} --help`.")
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        return 130
    except BrokenPipeError:
        # The reader has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if os.environ.get("EDGAR_DEBUG"):
            raise
        warn(" ".join(explain(error).splitlines()))
        return 2 if isinstance(error, UsageError) else 1
    return code if isinstance(code, int) else 0
