"""The editor round trip as one conversation, for a front end that can run an editor and ask."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.usecases.memory import editing
from edgar.usecases.memory.outcome import mention

_FORGOTTEN_SHOWN = 8


def edit_memory(
    context: Context, edit: Callable[[Path], int], agrees: Callable[[str], bool]
) -> str:
    """`edit` returns the editor's exit code. Whatever goes wrong, the person's text is kept."""
    draft = editing.begin_edit(context)
    try:
        while True:
            if code := edit(draft.path):
                raise EdgarError(f"The editor ended with exit code {code}.")
            plan = editing.plan_edit(draft)
            if not plan.problems or not agrees(
                "\n".join([*plan.problems, "Open the editor again?"])
            ):
                break
    except EdgarError as error:
        raise EdgarError(f"{error} {editing.abandon_edit(draft).message}") from None
    if plan.question and not plan.problems:
        going = [f"  {mention(fact)}" for fact in plan.forgets[:_FORGOTTEN_SHOWN]]
        if not agrees("\n".join([*going, plan.question])):
            return editing.abandon_edit(draft).message
    return editing.apply_edit(context, plan).message
