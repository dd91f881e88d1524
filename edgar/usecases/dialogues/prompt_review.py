"""The review at a prompt: fact by fact or group by group, with undo."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.render.cards import Card
from edgar.usecases.dialogues import pending_facts
from edgar.usecases.dialogues.front_end import QUIT, Option, PromptFrontEnd
from edgar.usecases.dialogues.pending_facts import BOTH, EDIT, FORGET, KEEP, REJECT, SKIP
from edgar.usecases.dialogues.review_cards import review_card, several_card
from edgar.usecases.memory import reviewing
from edgar.usecases.memory.reviewing import (
    Answer,
    Decision,
    Outdated,
    ReviewFilter,
    ReviewItem,
    Waiting,
)
from edgar.usecases.memory.surroundings import surroundings_of

UNDO = Option("undo", ("u",), "undo")
BY_GROUP = Option("group", ("g",), "group")
ONE_BY_ONE = Option("one", ("o",), "one by one")
#: Enter is left out, because it also turns the pages of a long group.
_REJECT_SEVERAL = REJECT._replace(keys=("n",))


class _Step(NamedTuple):
    """One answer, as undo needs to know it."""

    facts: Sequence[Waiting]
    accepted: bool


def review_each(
    context: Context, front_end: PromptFrontEnd, only: ReviewFilter | None = None
) -> str:
    """Ask about each waiting fact. Returns a summary."""
    queue = reviewing.grouped_queue(context, only)
    if not queue or not front_end.is_interactive:
        return pending_facts.left_pending(len(queue))
    steps = _Review(context, front_end, queue).run()
    accepted = sum(len(step.facts) for step in steps if step.accepted)
    rejected = sum(len(step.facts) for step in steps if not step.accepted)
    left = len(reviewing.review_queue(context, only))
    return f"{accepted} accepted, {rejected} rejected, {left} still pending."


class _Review:
    def __init__(self, context: Context, front_end: PromptFrontEnd, queue: list[Waiting]) -> None:
        self._context = context
        self._front_end = front_end
        self._numbers = {waiting.fact.id: number for number, waiting in enumerate(queue, 1)}
        #: Those that are neither answered nor skipped.
        self._ahead = list(queue)
        self._steps: list[_Step] = []
        self._by_group = False

    def run(self) -> list[_Step]:
        while self._ahead:
            group = self._group_ahead()
            try:
                if self._by_group and len(group) > 1:
                    option = self._ask_about_group(group)
                else:
                    option = self._ask_about_one(self._ahead[0])
            except Outdated as error:
                # The fact is shown again, as it now stands.
                self._front_end.complain(error)
                continue
            if option is QUIT:
                break
            if option is UNDO:
                self._undo()
            elif option in (BY_GROUP, ONE_BY_ONE):
                self._by_group = option is BY_GROUP
        return self._steps

    def _group_ahead(self) -> list[Waiting]:
        """The next fact, and those of its group that can be decided with it."""
        first = self._ahead[0]
        if first.alone:
            return [first]
        members = takewhile(lambda waiting: waiting.group == first.group, self._ahead)
        return [waiting for waiting in members if not waiting.alone]

    def _ask_about_group(self, group: list[Waiting]) -> Option:
        card = several_card(self._position(group[0]), group)
        options = [KEEP, _REJECT_SEVERAL, SKIP, ONE_BY_ONE, *self._undo_option(), QUIT]
        question = f"Keep {pending_facts.these(len(group))}?"
        ids = [waiting.fact.id for waiting in group]
        option, chosen_ids = self._front_end.choose_some(card, question, options, ids)
        chosen = [waiting for waiting in group if waiting.fact.id in chosen_ids]
        if option in (KEEP, _REJECT_SEVERAL):
            answers = [Answer(waiting, option is KEEP) for waiting in chosen]
            outcome = reviewing.decide_together(self._context, answers)
            self._front_end.say(outcome.message)
            decided = {fact.id for fact in outcome.facts}
            if decided:
                facts = [waiting for waiting in chosen if waiting.fact.id in decided]
                self._steps.append(_Step(facts, option is KEEP))
        if option in (KEEP, _REJECT_SEVERAL, SKIP):
            self._ahead = [waiting for waiting in self._ahead if waiting.fact.id not in chosen_ids]
        return option

    def _ask_about_one(self, waiting: Waiting) -> Option:
        item = reviewing.review_item(self._context, waiting.fact.id)
        if item is None:
            del self._ahead[0]
            return SKIP
        card = review_card(item, surroundings_of(self._context, item))
        card = card._replace(title=f"{self._position(waiting)} · {card.title}")
        options = pending_facts.options_for(item)
        if not self._by_group and len(self._ahead) > 1:
            options.insert(-1, BY_GROUP)
        options[-1:-1] = self._undo_option()
        option = self._ask_and_decide(item, card, options)
        if option not in (QUIT, UNDO, BY_GROUP):
            del self._ahead[0]
            if option is not SKIP:
                self._steps.append(_Step([waiting], _decision(option) != "no"))
        return option

    def _ask_and_decide(self, item: ReviewItem, card: Card, options: list[Option]) -> Option:
        front_end, draft = self._front_end, item.fact.text
        while True:
            option = front_end.choose(card, reviewing.question(item), options)
            if option in (SKIP, QUIT, UNDO, BY_GROUP):
                return option
            if option is not EDIT:
                front_end.say(reviewing.decide(self._context, item, _decision(option)).message)
                return option
            text = front_end.reword(draft)
            if text is None:
                continue
            try:
                front_end.say(reviewing.decide(self._context, item, "yes", text).message)
                return option
            except Outdated:
                raise
            except EdgarError as error:
                # The new text was refused, perhaps as too long. The next edit starts from it.
                front_end.complain(error)
                draft = text

    def _undo(self) -> None:
        step = self._steps[-1]
        try:
            outcome = reviewing.take_back(self._context, {w.fact.id for w in step.facts})
        except EdgarError as error:
            self._front_end.complain(error)
            return
        self._front_end.say(outcome.message)
        self._steps.pop()
        self._ahead = sorted([*step.facts, *self._ahead], key=lambda w: self._numbers[w.fact.id])

    def _undo_option(self) -> list[Option]:
        return [UNDO] if self._steps else []

    def _position(self, waiting: Waiting) -> str:
        return f"{self._numbers[waiting.fact.id]} of {len(self._numbers)}"


def _decision(option: Option) -> Decision:
    if option is BOTH:
        return "both"
    return "yes" if option in (KEEP, FORGET, EDIT) else "no"
