"""Retrying a turn: the history before its prompt, and that prompt for the agent to start with."""

from __future__ import annotations

import os
from typing import NamedTuple

from edgar.base.context import Context
from edgar.base.errors import EdgarError, UsageError
from edgar.base.text import count, well_formed
from edgar.usecases.sessions.browsing import Opened, open_session

#: A prompt travels as one argument, and the system limits those.
MAX_PROMPT_BYTES = 30_000 if os.name == "nt" else 120_000


class Retry(NamedTuple):
    turn: int
    #: The request as it was made.
    prompt: str
    #: The history up to it.
    before: Opened
    notes: list[str]


def turn_to_retry(context: Context, name: str) -> Retry:
    """The turn of `ID@TURN`, or else the last one. It need not have finished."""
    session, history = open_session(context, name)
    turn = history.turns
    if not turn:
        raise EdgarError(f"{session.id} has no prompt yet.", "Resume it instead.")
    request = history[history.end_of_turn(turn - 1)]
    others = sum(block.kind in ("image", "attachment") for block in request.blocks)
    notes = [f"Turn {turn} starts again. Your working files are not rewound."]
    if others:
        notes.append(f"Only the prompt's text goes along, without {count(others, 'attachment')}.")
    return Retry(turn, request.said, Opened(session, history.through(turn - 1)), notes)


def as_argument(prompt: str) -> str:
    """The prompt in a form that no agent takes for an option, a file or a subcommand."""
    text = well_formed(prompt).replace("\0", "").strip()
    if not text:
        raise UsageError(
            "There is no prompt, so nothing was retried.",
            "Give the words that the agent should get.",
        )
    if len(text.encode()) > MAX_PROMPT_BYTES:
        cause = f"The prompt is over {MAX_PROMPT_BYTES:,} bytes, too long to start an agent with."
        raise UsageError(cause, "Shorten it, or put the text in a file and name that.")
    # `--` would not do: Claude Code looks for subcommands after it, and Pi for `@FILE`.
    is_ambiguous = text.startswith(("-", "@")) or len(text.split()) == 1
    return f" {text}" if is_ambiguous else text
