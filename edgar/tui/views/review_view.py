"""The Review view: the gate, at which a person says yes or no to each pending fact."""

from __future__ import annotations

from asyncio import to_thread

from edgar.base.errors import EdgarError
from edgar.base.when import ago
from edgar.memory.model import Fact
from edgar.render.cards import BLANK_ROW, Card, Span, row
from edgar.tui.actions import REVIEW, Action, Area
from edgar.tui.dialogue_runner import ask_for_new_text, run_dialogue
from edgar.tui.views.facts_view import MOST_CHARACTERS, FactsView
from edgar.tui.window import Window, question_row
from edgar.usecases.dialogues.fact_cards import review_card
from edgar.usecases.dialogues.pending_facts import BOTH, EDIT, options_for, review_together
from edgar.usecases.memory import reviewing
from edgar.usecases.memory.outcome import proposer
from edgar.usecases.memory.reviewing import ReviewItem

_ANSWERING_ACTIONS = ("yes", "no", "skip", "edit_first", "both")


class ReviewView(FactsView):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        #: As it is on the card: an answer holds only for what was shown.
        self._item: ReviewItem | None = None

    @property
    def area(self) -> Area:
        return REVIEW

    @property
    def item(self) -> ReviewItem:
        fact = self.current
        if self._item is None or self._item.fact.id != fact.id:
            raise EdgarError("This fact no longer waits.", "Move to another.")
        return self._item

    def fetch(self, search_text: str) -> list[Fact]:
        words = search_text.casefold().split()
        return [
            fact
            for fact in reviewing.review_queue(self.context)
            if all(word in f"{fact.text} {fact.kind} {proposer(fact)}".casefold() for word in words)
        ]

    def list_title(self, facts: int) -> str:
        return f"Review · {facts:,} pending"

    def notes(self, fact: Fact) -> str:
        if fact.status == "active":
            return "asked to forget"
        return f"{'you' if fact.provenance == 'person' else fact.provenance} {ago(fact.created)}"

    def when_empty(self) -> list[Span]:
        return [
            ("\nNothing waits for review.\n\n", "heading"),
            ("What agents propose appears here. No agent gets it until you say yes.\n", ""),
            (self.window.keymap.key("learn"), "key"),
            (" proposes facts from what you have typed in this project.", ""),
        ]

    def card_for(self, fact: Fact) -> Card:
        item = self._item = reviewing.review_item(self.context, fact.id)
        if item is None:
            return Card(f"Fact {fact.id}", [row("", "It no longer waits.", "muted")])
        self.evidence = item.evidence
        card = review_card(item, self.window.keymap.key("evidence"), MOST_CHARACTERS)
        question = question_row(reviewing.question(item))
        return Card(card.title, [*card.rows, BLANK_ROW, question])

    def footer_label(self, action: Action, area: Area) -> str:
        if action.id in _ANSWERING_ACTIONS and not self.rows.items:
            return ""
        if action.id == "both" and not (self._item and BOTH in options_for(self._item)):
            return ""
        return super().footer_label(action, area)

    async def do_yes(self) -> None:
        await self.change(reviewing.decide, self.item, "yes")

    async def do_no(self) -> None:
        await self.change(reviewing.decide, self.item, "no")

    async def do_both(self) -> None:
        if BOTH not in options_for(self.item):
            raise self._yes_or_no_only("This fact replaces none, so there are not two to keep.")
        await self.change(reviewing.decide, self.item, "both")

    async def do_edit_first(self) -> None:
        item = self.item
        if EDIT not in options_for(item):
            raise self._yes_or_no_only("A request to forget has no text to edit.")
        text = await ask_for_new_text(
            self.window, f"Fact {item.fact.id}", item.fact.text, "keep it"
        )
        if text:
            await self.change(reviewing.decide, item, "yes", text)

    def _yes_or_no_only(self, cause: str) -> EdgarError:
        key = self.window.keymap.key
        return EdgarError(cause, f"Answer with {key('yes')} or {key('no')}.")

    async def do_skip(self) -> None:
        if not self.rows.items:
            raise self.nothing_listed()
        await self.go_to((self.rows.index + 1) % len(self.rows.items))

    async def do_stop_review(self) -> None:
        await self.window.perform("sessions")

    async def do_learn(self) -> None:
        from edgar.usecases.memory.learn import learn

        await self.window.with_progress("Reading your prompts…", self.change(learn))

    async def do_take_all(self) -> None:
        await self._review_listed(take=True)

    async def do_reject_all(self) -> None:
        await self._review_listed(take=False)

    async def _review_listed(self, *, take: bool) -> None:
        listed = {fact.id for fact in self.rows.items}
        if not listed:
            raise self.nothing_listed()
        waiting = await to_thread(reviewing.review_batch, self.context)
        items = [item for item in waiting if item.fact.id in listed]
        await self.show_outcome(
            run_dialogue(self.window, review_together, items, take=take, short=True)
        )
