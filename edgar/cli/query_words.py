"""Telling a query's words from flags, since `-draft` is a word and `-n` is a flag."""

from __future__ import annotations

import re

import click

from edgar.base.spelling import nearest
from edgar.base.text import one_line

_LIKE_A_FLAG = r"--[A-Za-z][\w-]*|-[A-Za-z]"


class QueryCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        options = [option for option in self.get_params(ctx) if isinstance(option, click.Option)]
        takes_value = {name: not option.is_flag for option in options for name in option.opts}
        flags: list[str] = []
        words: list[str] = []
        rest = iter(args)
        for argument in rest:
            name, equals, _ = argument.partition("=")
            if argument == "--":
                words += rest
            elif name in takes_value and takes_value[name] and not equals:
                value = next(rest, None)
                if value is None:
                    ctx.fail(f"`{name}` needs a value.")
                flags += [name, value]
            elif name in takes_value or re.fullmatch(r"-n\d+", argument):
                flags.append(argument)
            elif re.fullmatch(_LIKE_A_FLAG, name):
                ctx.fail(_unknown(name, list(takes_value)))
            else:
                words.append(argument)
        return super().parse_args(ctx, [*flags, "--", *words])


def _unknown(flag: str, known: list[str]) -> str:
    near = nearest(flag[2:], [name[2:] for name in known if name.startswith("--")])
    guess = f" Did you mean `--{near}`?" if near else ""
    return (
        f"`{one_line(flag, 40)}` is an unknown flag.{guess} To search for it, put `--` before it."
    )
