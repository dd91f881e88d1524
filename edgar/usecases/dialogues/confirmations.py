"""Changes that are made only after a yes. Each returns None if the person says no."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy
from edgar.render.cards import list_card
from edgar.usecases.dialogues.front_end import FrontEnd

if TYPE_CHECKING:
    from edgar.usecases.memory.purging import Purged
    from edgar.usecases.sessions.sharing import Written


def purge_fact(context: Context, front_end: FrontEnd, fact_id: int | str) -> Purged | None:
    from edgar.usecases.memory.purging import purge, purge_question

    if not front_end.agrees(purge_question(context, fact_id)):
        return None
    return purge(context, fact_id)


def trash_sessions(context: Context, front_end: FrontEnd, names: Sequence[str]) -> str | None:
    from edgar.usecases.sessions.trashing import plan_trash, trash, trash_question

    plan = plan_trash(context, names)
    # The question names a single session itself.
    titles = [session.title or session.id for session in plan.sessions] if len(names) > 1 else []
    if not front_end.agrees(trash_question(plan), [list_card(titles)]):
        return None
    return trash(context, plan)


def write_or_replace(
    context: Context, front_end: FrontEnd, write: Callable[..., Written]
) -> Written | None:
    """Save or export. `write` takes the context and `force`, which replaces a file that exists."""
    try:
        return write(context, force=False)
    except EdgarError as error:
        if error.remedy is not Remedy.REPLACE_FILE:
            raise
        if not front_end.agrees(f"{error.cause} Replace it?"):
            return None
    return write(context, force=True)
