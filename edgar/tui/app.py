"""The browser: it holds the views together, and turns keys into their actions."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from importlib import import_module
from typing import ClassVar, TypeVar

from textual import events
from textual.app import App, ComposeResult
from textual.containers import Container
from textual.message_pump import MessagePump

from edgar.base.context import Context
from edgar.base.errors import EdgarError, explain
from edgar.render.themes import Theme, load_themes
from edgar.tui.actions import ACTIONS, BAR, Action, Keymap
from edgar.tui.bar import Bar
from edgar.tui.chrome import VIEWS, Footer, Header, Status
from edgar.tui.dialogs import Dialog, Notice
from edgar.tui.general import General
from edgar.tui.keyboard import Keyboard
from edgar.tui.live import Live
from edgar.tui.look import Look, Run
from edgar.tui.views.base import MOVES, View
from edgar.tui.views.sessions import SessionsView
from edgar.tui.widgets import Rows
from edgar.usecases.sessions.library import library_of

Result = TypeVar("Result")

WIDE_COLUMNS = 110


class Browser(App[None], inherit_bindings=False):
    CSS_PATH = "browser.tcss"
    TITLE = "edgar"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = "Rows.pane, Input"
    HORIZONTAL_BREAKPOINTS: ClassVar = [(0, "narrow"), (WIDE_COLUMNS, "wide")]  # type: ignore[misc]

    def __init__(self, context: Context, start: str | None = None, *, demo: bool = False) -> None:
        super().__init__()
        library_of(context).watched = True
        self.context = context
        self.demo = demo
        self.pending = 0
        self.failure: Exception | None = None
        self.keymap = Keymap(context.config.keys)
        self.keyboard = Keyboard(self.complain)
        self.own_themes = load_themes(context)
        self.look = self._use(self.own_themes.chosen)
        self.status = Status()
        self.bar = Bar()
        self.sessions = SessionsView(self, start)
        self.view_name = "sessions"
        self.views: dict[str, View] = {"sessions": self.sessions}
        self.general = General(self)
        self.live = Live(self)
        self._terminal_returned = 0.0
        self._chrome = Header(), Footer()
        self._stage = Container(self.sessions, id="views")

    def compose(self) -> ComposeResult:
        header, footer = self._chrome
        yield from (header, self._stage, self.bar.completions, self.status, self.bar, footer)

    async def on_mount(self) -> None:
        self.run_worker(self.keyboard.run())
        self.keyboard.later(self._start)

    async def _start(self) -> None:
        self.view.enter()
        file = self.context.home.config_file
        problems = [*self.context.config.problems, *self.own_themes.problems]
        if problems := [*problems, *(f"{file}: {problem}" for problem in self.keymap.problems)]:
            self.say("\n".join(problems), "warning")
        try:
            await self.sessions.start()
        finally:
            self.call_after_refresh(self.live.start)

    def on_unmount(self) -> None:
        self.sessions.stop_scan()
        self.keyboard.stop()
        self.live.stop()

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print a traceback, and has no public way to say otherwise."""
        if self.return_code is None:  # Once leaving, what fails is work on widgets that are gone.
            self.failure = error
            self.exit(return_code=1)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return {"muted": "gray", "selection": "gray"}

    @property
    def view(self) -> View:
        return self.views[self.view_name]

    @property
    def place(self) -> str:
        """Where the keys go."""
        return BAR if self.screen_stack[0].focused is self.bar.input else self.view.place

    @property
    def is_wide(self) -> bool:
        return self.size.width >= WIDE_COLUMNS

    async def show_view(self, name: str) -> View:
        if name not in self.views:
            self.views[name] = import_module(f"edgar.tui.views.{name}").VIEW(self)
            await self._stage.mount(self.views[name])
        self.view_name = name
        for view in self.views.values():
            view.display = view is self.view
        self.bar.set(self.view.text)
        self.view.enter()
        await self.view.shown()
        return self.view

    def wear(self, theme: Theme) -> None:
        self.look = self._use(theme)
        for view in self.views.values():
            view.redraw()
        self.redraw()

    def _use(self, theme: Theme) -> Look:
        look = Look(theme)
        self.register_theme(made := look.for_textual())
        self.theme = made.name
        return look

    def redraw(self) -> None:
        """Bring the header, hint, bar and footer into line with the state."""
        if not self.screen_stack:  # Actions and focus events can outlast the screen at exit.
            return
        self.status.hint = self.view.hint()
        self.status.redraw()
        self.bar.input.placeholder = self.view.placeholder(self.place == BAR)
        for line in self._chrome:
            line.refresh()

    def footer_label(self, action: Action) -> str:
        return self.view.label(action, self.place)

    def say(self, text: str, style: str = "") -> None:
        """Report an outcome. It stays until the next key."""
        if len(self.status.lines_of((text, style))) > Status.MOST_LINES:
            self.keyboard.later(lambda: self.read("", [[(text, style)]]))
        elif text:
            self.status.said = text, style
            self.status.redraw()

    def complain(self, error: Exception) -> None:
        if os.environ.get("EDGAR_DEBUG") and not isinstance(error, EdgarError | OSError):
            self.call_later(_raise, error)
        elif self.is_running:
            self.say(f"✗ {explain(error)}", "error")

    async def ask(self, dialog: Dialog[Result]) -> Result | None:
        """Show a dialog from within an action, and wait for its answer."""
        answer: asyncio.Future[Result | None] = asyncio.get_running_loop().create_future()
        await self.push_screen(dialog, answer.set_result)
        await _drain(dialog, self)
        self.keyboard.release()
        result = await answer
        await self.keyboard.turn()
        return result

    async def read(self, title: str, lines: list[list[Run]]) -> None:
        await self.ask(Notice(title, lines))

    async def agrees(self, question: str, lines: list[list[Run]] | None = None) -> bool:
        asked = [*(lines or []), [(question, "heading"), (" [y/N]", "key")]]
        return bool(await self.ask(Notice("", asked, ("y", "Y"), "y yes · n no")))

    def lend(self, program: Callable[[], Result]) -> Result:
        """Hand the terminal to a program. Keys that still wait then were meant for it, and go."""
        from edgar.tui.terminal import suspended

        try:
            return suspended(self, program)
        finally:
            self._terminal_returned = events.Event().time  # By the clock that dates the keys.

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            if (
                isinstance(event, events.Key)
                and event.key == "ctrl+c"
                and len(self.screen_stack) < 2
            ):
                self.exit()
            else:
                self.keyboard.later(lambda: self._take(event))
        else:
            await super().on_event(event)

    async def _take(self, event: events.Key | events.Paste) -> None:
        if event.time < self._terminal_returned:
            return
        key, character = "", None
        if isinstance(event, events.Key):
            key, character = event.key, event.character if event.is_printable else None
        if isinstance(dialog := self.screen, Dialog):
            if key in ("escape", "ctrl+c"):
                dialog.dismiss(None)
            elif not dialog.press(key):
                await self._type(event)
                dialog.typed()
            await _drain(*self.screen_stack, self)
            return
        self.status.said = None
        if action := self.keymap.action(self.place, key, character):
            await self.perform(action.id)
        elif self.place == BAR or not key:
            self.set_focus(self.bar.input)
            await self._type(event)
            self.bar.changed()
        self.redraw()

    async def _type(self, event: events.Key | events.Paste) -> None:
        """Hand a key to the input that has the focus, and wait until it has had its effect."""
        if isinstance(event, events.Paste):
            from edgar.base.text import one_line

            event = events.Paste(one_line(event.text))
        await super().on_event(event)
        await _drain(*(self.focused or self.screen).ancestors_with_self)

    async def perform(self, action_id: str) -> None:
        try:
            if action_id in MOVES and self.bar.completions.display:
                self.bar.completions.move(action_id)
            elif action_id in MOVES:
                await self.view.move(action_id)
            elif action_id in VIEWS:
                await self.show_view(action_id)
            else:
                owners = (
                    (self.general,)
                    if action_id == "back"
                    else (*await self.view.actors(), self.general)
                )
                handlers = (getattr(owner, f"do_{action_id}", None) for owner in owners)
                if (handler := next(filter(None, handlers), None)) is None:
                    action = next(action for action in ACTIONS if action.id == action_id)
                    raise EdgarError(f"That works in Sessions only: {action.help.lower()}.")
                await handler()
        finally:
            self.redraw()

    def on_descendant_focus(self) -> None:
        self.redraw()

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        """A click on a completion. The views take those on their own lists."""
        self.bar.completions.go_to(event.index)
        self.keyboard.later(lambda: self.perform("submit"))


async def _drain(*pumps: MessagePump) -> None:
    """Wait until each has worked off the messages that it has now."""
    for pump in pumps:
        reached = asyncio.Event()
        if pump.call_later(reached.set):
            await asyncio.wait([asyncio.ensure_future(reached.wait())], timeout=1)


def _raise(error: Exception) -> None:
    raise error


def run_browser(context: Context, start: str | None = None, *, demo: bool = False) -> None:
    browser = Browser(context, start, demo=demo)
    browser.run()
    library_of(context).index.close()
    if browser.failure:
        raise browser.failure
