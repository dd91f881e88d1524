"""`edgar memory`, which loads only the subcommand that was asked for."""

from __future__ import annotations

from importlib import import_module

import click

#: Help's sections, most used first: each command, and the module here that has it.
SECTIONS = {
    "Remember and find": {
        "add": "remember",
        "propose": "remember",
        "list": "find",
        "recall": "find",
        "show": "find",
        "brief": "find",
        "status": "find",
    },
    "Decide": {
        "review": "decide",
        "edit": "decide",
        **dict.fromkeys(("confirm", "reject", "forget", "pin", "unpin", "promote"), "change"),
    },
    "Go back": {"undo": "change", "redo": "change", "log": "find"},
    "Keep it true": {"check": "check", "sync": "check", "repair": "check"},
    "In and out": {
        "learn": "learn",
        "import": "importing",
        **dict.fromkeys(("export", "restore", "relink", "purge"), "transfer"),
    },
}
_MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}


class _Memory(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(import_module(f"{__name__}.{_MODULES[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            rows = [(f"{n:8}", c.get_short_help_str(66)) for n, c in commands.items() if c]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group("memory", cls=_Memory)
def memory() -> None:
    """Remember facts, and review what agents propose.

    Memory holds only what a person said yes to. ID is a fact's number, as `list` shows it.
    """
