"""What the Memory and Review views share: a list of facts, and a card for the one at the cursor."""

from __future__ import annotations

from asyncio import to_thread
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.strip import Strip

from edgar.base.errors import EdgarError
from edgar.base.text import one_line
from edgar.memory.model import Citation, Evidence, Fact
from edgar.tui.dialogs import Ask, Choice, Picker
from edgar.tui.look import Look, Run
from edgar.tui.views.base import View
from edgar.tui.widgets import Rows, Sheet

if TYPE_CHECKING:
    from edgar.tui.app import Browser

#: A label, which may be empty, and what stands beside it.
CardLine = tuple[str, Sequence[Run]]

_LABEL_WIDTH = 11
_MOST_SHOWN = 6000


class FactsView(View):
    searches = "facts"

    def __init__(self, browser: Browser) -> None:
        super().__init__(browser)
        self.rows: Rows[Fact] = Rows(self._paint)
        self.card = Sheet()
        self.evidence: Sequence[Evidence] = ()
        self._listed_text = ""

    def compose(self) -> ComposeResult:
        yield from (self.rows, self.card)

    def fetch(self, text: str) -> tuple[list[Fact], str]:
        """The facts to list, and the list's title. Runs in a thread."""
        raise NotImplementedError

    def describe(self, fact: Fact) -> tuple[str, list[CardLine]]:
        """The card's title and lines. Runs in a thread."""
        raise NotImplementedError

    def notes(self, fact: Fact) -> str:
        """What stands beside a fact in the list."""
        raise NotImplementedError

    def when_empty(self) -> list[Run]:
        raise NotImplementedError

    @property
    def current(self) -> Fact:
        if self.rows.current is None:
            raise EdgarError("No fact is listed to do that with.")
        return self.rows.current

    async def load(self) -> None:
        text = self.text
        facts, title = await to_thread(self.fetch, text)
        before, ids = self.rows.current, [fact.id for fact in facts]
        index = ids.index(before.id) if before and before.id in ids else self.rows.index
        self.rows.empty = self.look.text(
            *([("\nNo fact matches.", "")] if text else self.when_empty())
        )
        self.set_class(not facts, "empty")
        self.rows.show(facts, index if text == self._listed_text else 0, 1 + self.browser.is_wide)
        self._listed_text = text
        self.rows.title_border(title)
        await self._show_card()

    def on_resize(self) -> None:
        self.rows.show(self.rows.items, self.rows.index, 1 + self.browser.is_wide)

    async def _show_card(self) -> None:
        if fact := self.rows.current:
            title, lines = await to_thread(self.describe, fact)
            self.card.title_border(title)
            self.card.show(lambda width: _card_lines(self.look, lines, width))

    def _paint(self, fact: Fact, width: int) -> list[Strip]:
        style = "" if fact.status in ("active", "pending") else "muted"
        text = [(f"{fact.id:>3} ", "muted"), (one_line(fact.text, 300) or "(purged)", style)]
        if self.rows.row_height == 1:
            return [self.look.line(width, text, [(f" {self.notes(fact)}", "accent")])]
        return [
            self.look.line(width, text),
            self.look.line(width, [(f"    {self.notes(fact)}", "accent")]),
        ]

    def redraw(self) -> None:
        super().redraw()
        self.card.redraw()

    async def move(self, how: str) -> None:
        await self.reload.done()
        if self.card.has_focus:
            self.card.move(how)
        else:
            self.rows.move(how)
            await self._show_card()

    async def clicked(self, index: int, twice: bool) -> None:
        self.rows.go_to(index)
        await self._show_card()

    async def change(self, use_case: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        from edgar.usecases.memory.finding import pulse

        try:
            outcome = await to_thread(use_case, self.context, *arguments, **options)
        finally:
            await self.reload.now()
        self.browser.pending = (await to_thread(pulse, self.context)).pending
        self.browser.say(self.in_keys(outcome.message))

    def in_keys(self, message: str) -> str:
        """Name the key where a message names the command."""
        return message.replace("`edgar memory undo`", self.browser.keymap.key("undo"))

    async def new_words(self, fact: Fact, verb: str) -> str | None:
        if "\n" in fact.text:
            raise EdgarError("This fact has several lines. Edit it in your editor, with /edit.")
        return await self.browser.ask(Ask(f"Fact {fact.id}", fact.text, verb))

    async def do_other_pane(self) -> None:
        self.screen.set_focus(
            self.rows if self.card.has_focus or not self.rows.items else self.card
        )

    async def do_evidence(self) -> None:
        fact = self.current
        if self.evidence:
            await self.browser.sessions.go_to(self.evidence[0].session, turn=self.evidence[0].turn)
        elif fact.session:
            await self.browser.sessions.go_to(fact.session)
        else:
            raise EdgarError("This fact did not come from a session, so there is none to open.")

    async def do_import(self) -> None:
        from edgar.usecases.memory.importing import find_importable

        found = (await to_thread(find_importable, self.context)).found
        choices = [Choice(f.path, f.path, after=f"{f.new} new") for f in found if not f.problem]
        path = await self.browser.ask(Picker("Import", [*choices, Choice("", "Another path…")]))
        if path:
            await self.browser.general.run(f"/import {path}")
        elif path is not None:
            self.browser.general.type_in("/import ")


def statement(fact: Fact) -> list[CardLine]:
    rest = len(fact.text) - _MOST_SHOWN
    more = f"\n…and {rest:,} more characters. `edgar memory show {fact.id}` has them." * (rest > 0)
    return [("", [(fact.text[:_MOST_SHOWN] or "(purged)", "heading"), (more, "warning")]), ("", [])]


def grounds(
    evidence: Iterable[Evidence], citations: Iterable[Citation], key: str
) -> list[CardLine]:
    lines: list[CardLine] = [
        (
            "You typed",
            [(f"“{one_line(quote, 400)}”", ""), (f" turn {turn}, {key} opens it", "muted")],
        )
        for quote, _, turn in evidence
    ]
    return lines + [("Cites", [(citation.place, "")]) for citation in citations]


def _card_lines(look: Look, card: list[CardLine], width: int) -> list[Strip]:
    labelled = (((label and label.ljust(_LABEL_WIDTH), "muted"), runs) for label, runs in card)
    return [line for label, runs in labelled for line in look.hanging(label, runs, width)]
