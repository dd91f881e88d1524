"""A group of commands that imports only the one that was asked for."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import click


class LazyGroup(click.Group):
    def __init__(
        self, *arguments: Any, package: str, sections: dict[str, dict[str, str]], **options: Any
    ) -> None:
        """`sections` is the help: by heading, each command with its module in `package`."""
        super().__init__(*arguments, **options)
        self._sections = sections
        self.modules = {
            name: f"{package}.{module}"
            for section in sections.values()
            for name, module in section.items()
        }

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.modules:
            return None
        members = vars(import_module(self.modules[cmd_name])).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.modules))
        for title, names in self._sections.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            rows = [(n.ljust(width), c.get_short_help_str(64)) for n, c in commands.items() if c]
            with formatter.section(title):
                formatter.write_dl(rows)
