"""The dialog that asks about a card, and takes only a deliberate answer."""

from __future__ import annotations

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult

from edgar.render.cards import Card
from edgar.tui.dialogs import READING_KEYS, Dialog
from edgar.tui.reading_sheet import ReadingSheet
from edgar.tui.window import Window
from edgar.usecases.dialogues.front_end import QUIT, Option, legend, option_for


class Question(Dialog[Option]):
    """The question stands in the frame, so no amount of text can push it off the screen."""

    def __init__(
        self, window: Window, card: Card, question: str, options: Sequence[Option]
    ) -> None:
        super().__init__(question, legend(options))
        self._window, self._card, self._options = window, card, options
        self._question = f"{question} [y/N]"
        self._sheet = ReadingSheet(self._show_progress, classes="")

    def compose(self) -> ComposeResult:
        with self.box:
            yield self._sheet

    def on_mount(self) -> None:
        self._sheet.show_card(self._card)

    def _show_progress(self) -> None:
        self.box.styles.height = len(self._sheet.lines) + 2
        hint, left = legend(self._options), self._sheet.what_is_left
        if left and any(option.needs_reading for option in self._options):
            hint = f"{left}: space shows them · esc close"
        self.box.set_titles(self._question, hint)

    async def take(self, event: events.Key | events.Paste) -> bool:
        if isinstance(event, events.Paste):
            return True
        option = option_for("" if event.key == "enter" else event.key, self._options)
        if event.key in QUIT.keys:
            self.dismiss(None)
        elif option:
            await self._answer(option)
        elif READING_KEYS.get(event.key) == "page_down":
            self._sheet.read_on()
        elif event.key in READING_KEYS:
            self._sheet.move(READING_KEYS[event.key])
        elif event.is_printable:
            self._window.keystrokes.note_as_text(self._window.keystroke)
        return True

    async def _answer(self, option: Option) -> None:
        if not await self._window.key_is_deliberate():
            return
        if option.needs_reading and self._window.keystroke.time <= self._sheet.read_at:
            self._sheet.read_on()
        elif self.is_active:
            self.dismiss(option)
