"""An agent's print mode: it reads one request, prints one answer and ends."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

#: Runs the agent's program with these arguments, and returns what it printed.
RunProgram = Callable[[list[str]], str]


class PrintMode(NamedTuple):
    program: str
    #: Returns the arguments that select the mode and turn off tools, hooks and stored sessions.
    #: It may run the program, to ask what the installed version supports.
    arguments: Callable[[RunProgram], list[str]]
