"""Wrapping styled text with Rich, for the browser and the prompt alike."""

from __future__ import annotations

import io
from functools import cache

from rich.console import Console
from rich.text import Text


@cache
def measuring_console() -> Console:
    """Rich needs a console to lay text out. Nothing is printed on this one."""
    return Console(file=io.StringIO(), color_system="truecolor", markup=False, emoji=False)


def wrap(text: Text, width: int) -> list[Text]:
    return list(text.wrap(measuring_console(), max(1, width), overflow="fold", tab_size=4))


def wrap_beside(label: Text, text: Text, width: int) -> list[Text]:
    """Wrap the text to the right of a label, which stands on its first line."""
    first, *rest = wrap(text, width - label.cell_len)
    indent = " " * label.cell_len
    return [Text.assemble(label, first), *(Text.assemble(indent, line) for line in rest)]
