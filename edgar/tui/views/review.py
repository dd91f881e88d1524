"""The Review view: the gate, at which a person says yes or no to each pending fact."""

from __future__ import annotations

from asyncio import to_thread
from typing import TYPE_CHECKING

from edgar.base.errors import EdgarError
from edgar.base.text import count, one_line
from edgar.base.when import ago
from edgar.memory.model import Fact
from edgar.tui.actions import REVIEW, Action
from edgar.tui.look import Run
from edgar.tui.views.facts import CardLine, FactsView, grounds, statement
from edgar.usecases.memory import reviewing
from edgar.usecases.memory.outcome import mention, proposer
from edgar.usecases.memory.reviewing import ReviewItem

if TYPE_CHECKING:
    from edgar.tui.app import Browser

# The brackets say what the colours say.
_DIFF = {"same": ("{}", ""), "removed": ("[-{}-]", "removed"), "added": ("{{+{}+}}", "added")}


class ReviewView(FactsView):
    def __init__(self, browser: Browser) -> None:
        super().__init__(browser)
        #: As it is on the card: an answer holds only for what was shown.
        self._item: ReviewItem | None = None

    @property
    def place(self) -> str:
        return REVIEW

    @property
    def item(self) -> ReviewItem:
        if self._item is None or self._item.fact.id != self.current.id:
            raise EdgarError("This fact no longer waits.")
        return self._item

    def fetch(self, text: str) -> tuple[list[Fact], str]:
        words = text.casefold().split()
        facts = [
            fact
            for fact in reviewing.review_queue(self.context)
            if all(word in f"{fact.text} {fact.kind} {proposer(fact)}".casefold() for word in words)
        ]
        return facts, f"Review · {len(facts):,} pending"

    def notes(self, fact: Fact) -> str:
        if fact.status == "active":
            return "asked to forget"
        return f"{'you' if fact.provenance == 'person' else fact.provenance} {ago(fact.created)}"

    def when_empty(self) -> list[Run]:
        key = self.browser.keymap.key
        return [
            ("\nNothing waits for review.\n\n", "heading"),
            ("What agents propose appears here. No agent gets it until you say yes.\n", ""),
            (key("learn"), "key"),
            (" proposes facts from what you have typed in this project.", ""),
        ]

    def describe(self, fact: Fact) -> tuple[str, list[CardLine]]:
        item = self._item = reviewing.review_item(self.context, fact.id)
        if item is None:
            return f"Fact {fact.id}", [("", [("It no longer waits.", "muted")])]
        self.evidence, fact = item.evidence, item.fact
        lines = statement(fact)
        lines.append(("By", [(proposer(item.origin), "")]))
        if item.request and item.request.reason:
            lines.append(("Because", [(one_line(item.request.reason), "")]))
        lines += grounds(item.evidence, item.citations, self.browser.keymap.key("evidence"))
        for old in item.against:
            wider = " (global: all projects lose it)" * (old.scope != fact.scope == "project")
            lines.append(("Replaces", [(mention(old, 400), ""), (wider, "warning")]))
        if diff := item.diff:
            lines.append(("Change", [(_DIFF[m][0].format(text), _DIFF[m][1]) for m, text in diff]))
        lines += [("Much like", [(mention(other, 200), "")]) for other in item.also_near[:3]]
        lines += [("", []), ("", [(reviewing.question(item), "heading"), (" [y/N]", "key")])]
        where = "all projects" if fact.scope == "global" else "this project"
        what = "a request to forget" if item.request else f"{fact.kind} for {where}"
        return f"Fact {fact.id} · {what}", lines

    def label(self, action: Action, place: str) -> str:
        answering = action.id in ("yes", "no", "skip", "edit_first", "both")
        if (answering and not self.rows.items) or (
            action.id == "both" and not (self._item and self._item.against)
        ):
            return ""
        return super().label(action, place)

    async def do_yes(self) -> None:
        await self.change(reviewing.decide, self.item, "yes")

    async def do_no(self) -> None:
        await self.change(reviewing.decide, self.item, "no")

    async def do_both(self) -> None:
        if not self.item.against:
            raise EdgarError("This fact replaces none, so there are not two to keep.")
        await self.change(reviewing.decide, self.item, "both")

    async def do_edit_first(self) -> None:
        item = self.item
        if item.request:
            raise EdgarError("A request to forget takes only a yes or a no.")
        if text := await self.new_words(item.fact, "keep it"):
            await self.change(reviewing.decide, item, "yes", text)

    async def do_skip(self) -> None:
        _ = self.current
        await self.clicked((self.rows.index + 1) % len(self.rows.items), False)

    async def do_stop_review(self) -> None:
        await self.browser.show_view("sessions")

    async def do_learn(self) -> None:
        from edgar.usecases.memory.learn import learn

        await self.slowly("Reading your prompts…", self.change(learn))

    async def do_take_all(self) -> None:
        await self._batch(take=True)

    async def do_reject_all(self) -> None:
        await self._batch(take=False)

    async def _batch(self, *, take: bool) -> None:
        listed = {fact.id for fact in self.rows.items} or {self.current.id}
        batch = await to_thread(reviewing.review_batch, self.context)
        items = [item for item in batch if item.fact.id in listed]
        lines: list[list[Run]] = []
        for item in items:
            lines.append(
                [("Forget " * bool(item.request), "warning"), (mention(item.fact, 2000), "")]
            )
            lines += [[(f"    replaces {mention(old)}", "muted")] for old in item.against]
        question = f"{'Take' if take else 'Reject'} these {count(len(items), 'proposal')}?"
        if await self.browser.agrees(question, [*lines, []]):
            await self.change(reviewing.decide_batch, items, take)


VIEW = ReviewView
