"""The editor round trip: open the facts in the editor, and apply what the person saves."""

from __future__ import annotations

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.render.cards import Card, list_card
from edgar.usecases.dialogues.front_end import FrontEnd
from edgar.usecases.memory import editing
from edgar.usecases.memory.outcome import Outcome, mention

_FORGOTTEN_SHOWN = 10


def edit_memory(
    context: Context, front_end: FrontEnd, *, resume: bool = False, yes: bool = False
) -> Outcome:
    """Whatever goes wrong, the person's text is kept. `yes` agrees to forgetting many facts."""
    draft = editing.begin_edit(context, resume=resume)
    try:
        plan = _edit_until_understood(front_end, draft)
        if plan.question and not plan.problems and not yes:
            agreed = front_end.agrees(plan.question, [_forgotten_card(plan)])
        else:
            agreed = True
    except EdgarError as error:
        abandoned = editing.abandon_edit(draft)
        if abandoned.hints:
            raise EdgarError(f"{error} {abandoned.message}", abandoned.hints[0]) from None
        raise EdgarError(f"{error.cause} {abandoned.message}", error.remedy) from None
    return editing.apply_edit(context, plan) if agreed else editing.abandon_edit(draft)


def _edit_until_understood(front_end: FrontEnd, draft: editing.Draft) -> editing.Plan:
    """The plan still has problems if the person gives up, or if nobody is there to ask."""
    while True:
        code = front_end.run_editor(draft.path)
        if code:
            raise EdgarError(
                f"The editor ended with exit code {code}.", "To apply an edit, save it and quit."
            )
        plan = editing.plan_edit(draft)
        if not plan.problems or not front_end.is_interactive:
            return plan
        if not front_end.agrees("Open the editor again?", [list_card(plan.problems)]):
            return plan


def _forgotten_card(plan: editing.Plan) -> Card:
    lines = [mention(fact) for fact in plan.forgets[:_FORGOTTEN_SHOWN]]
    if len(plan.forgets) > _FORGOTTEN_SHOWN:
        lines.append("…")
    return list_card(lines)
