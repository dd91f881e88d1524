"""Running a dialogue in the browser. The dialogue blocks, so it gets a thread of its own."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy
from edgar.render.cards import BLANK_ROW, Card, row
from edgar.tui.window import Window
from edgar.usecases.dialogues.front_end import QUIT, FrontEnd, Option

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


async def run_dialogue(
    window: Window,
    dialogue: Callable[Concatenate[Context, FrontEnd, Arguments], Result],
    *arguments: Arguments.args,
    **options: Arguments.kwargs,
) -> Result:
    front_end = _BrowserFrontEnd(window)
    try:
        return await asyncio.to_thread(
            dialogue, window.context_in_view, front_end, *arguments, **options
        )
    except asyncio.CancelledError:
        front_end.close()
        raise


async def ask_for_new_text(window: Window, title: str, text: str, verb: str) -> str | None:
    from edgar.tui.text_editor import TextEditor

    return await window.ask(TextEditor(title, text, verb)) or None


class _BrowserFrontEnd:
    """Each method is called in the dialogue's thread, and waits for the UI thread."""

    is_interactive = True

    def __init__(self, window: Window) -> None:
        self._window = window
        self._loop = asyncio.get_running_loop()
        self._closed = asyncio.Event()

    def close(self) -> None:
        """The browser is closing. Python waits for the thread, so no question may stay open."""
        self._closed.set()

    def say(self, message: str, hints: Sequence[Remedy] = ()) -> None:
        self._call(partial(self._window.report, message, hints))

    def complain(self, error: EdgarError) -> None:
        # The status line would not do: the dialogue's next message replaces what is there.
        self.show(Card("", [row("", error.worded(self._window.wording), "error")]))

    def show(self, card: Card) -> None:
        self._wait_for(partial(self._window.read, card.title, card.rows))

    def agrees(self, question: str, cards: Sequence[Card] = ()) -> bool:
        rows = [card_row for card in cards for card_row in card.rows]
        if rows:
            rows.append(BLANK_ROW)
        return self._wait_for(partial(self._window.agrees, question, rows))

    def choose(self, card: Card, question: str, options: Sequence[Option]) -> Option:
        from edgar.tui.question import Question

        async def ask() -> Option | None:
            return await self._window.ask(Question(self._window, card, question, options))

        return self._wait_for(ask) or QUIT

    def reword(self, text: str) -> str | None:
        return self._wait_for(partial(ask_for_new_text, self._window, "New text", text, "save"))

    def run_editor(self, path: Path) -> int:
        from edgar.base.editor import editor_command, run_editor

        editor_command()  # If there is no editor, this says so before the screen is cleared.
        return self._call(partial(self._window.run_suspended, partial(run_editor, path)))

    def _call(self, function: Callable[[], Result]) -> Result:
        async def call() -> Result:
            return function()

        return self._wait_for(call)

    def _wait_for(self, work: Callable[[], Awaitable[Result]]) -> Result:
        return asyncio.run_coroutine_threadsafe(self._unless_closed(work), self._loop).result()

    async def _unless_closed(self, work: Callable[[], Awaitable[Result]]) -> Result:
        if self._closed.is_set():
            raise asyncio.CancelledError
        task = asyncio.ensure_future(work())
        closing = asyncio.ensure_future(self._closed.wait())
        closing.add_done_callback(lambda _: task.cancel())
        try:
            return await task
        finally:
            closing.cancel()
