"""A file, with a gutter that says which turn wrote each line."""

from __future__ import annotations

from asyncio import to_thread
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.keys import key_to_character
from textual.strip import Strip

from edgar.base.context import Context
from edgar.base.text import one_line, printable
from edgar.render.cards import row
from edgar.render.code import language_of
from edgar.render.wrapping import measuring_console
from edgar.tui.actions import MOVES, TRANSCRIPT
from edgar.tui.dialogs import Dialog
from edgar.tui.keymap import Keymap
from edgar.tui.reading.paint import highlighted
from edgar.tui.widgets import Rows, Sheet
from edgar.tui.window import Window
from edgar.usecases.sessions import blame_text
from edgar.usecases.sessions.blame_credits import Credit
from edgar.usecases.sessions.blaming import FileBlame, blame_file
from edgar.usecases.sessions.browsing import short_ids
from edgar.usecases.sessions.navigation import name_of

#: Lines are highlighted in pieces of this many, as they come into view.
_PIECE = 300
_LONGEST_LINE = 500
_WIDE = 120
_SIDEWAYS = {"left": -20, "right": 20}


class Gutter(NamedTuple):
    credit: Credit
    #: `ID@TURN`, with a short id.
    name: str


class BlameScreen(Dialog[Credit]):
    """Returns the credit of the line that was chosen."""

    def __init__(self, blame: FileBlame, gutters: dict[int, Gutter], keymap: Keymap) -> None:
        keys = f"{keymap.key('next_turn')} {keymap.key('previous_turn')}"
        title = blame.path if len(blame.path) <= 70 else f"…{blame.path[-69:]}"
        super().__init__(title, f"enter open the turn · {keys} next, previous · esc close")
        self._blame, self._gutters, self._keymap = blame, gutters, keymap
        self._name_width = max((len(gutter.name) for gutter in gutters.values()), default=0)
        self._pieces: dict[int, list[Text]] = {}
        self._left = 0
        self.rows = Rows(self._paint, classes="")
        self.request = Sheet(classes="request")
        self.rows.can_focus = self.request.can_focus = False

    def compose(self) -> ComposeResult:
        with self.box:
            yield self.rows
            yield self.request

    def on_mount(self) -> None:
        self.rows.show(range(1, len(self._blame.lines) + 1), self._blame.asked.start - 1)
        self.request.show(self._describe)
        self.call_after_refresh(self._centre)

    def _centre(self) -> None:
        top = self.rows.index - self.rows.size.height // 3
        self.rows.scroll_to(y=max(0, top), animate=False, immediate=True, force=True)

    def press(self, key: str) -> bool:
        action = self._keymap.action(TRANSCRIPT, key, key_to_character(key) if key else None)
        action_id = action.id if action else ""
        if key == "enter":
            self._open()
        elif key in _SIDEWAYS:
            self._left = max(0, min(self._left + _SIDEWAYS[key], _LONGEST_LINE))
            self.rows.refresh()
        elif action_id in MOVES:
            self.rows.move(action_id)
        elif action_id in ("next_turn", "previous_turn"):
            self._jump(forward=action_id == "next_turn")
        elif action_id == "quit":
            self.dismiss(None)
        self.request.redraw()
        return True

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        event.stop()
        self.rows.go_to(event.index)
        self.request.redraw()
        if event.twice and self.is_active:
            self._open()

    def _open(self) -> None:
        if gutter := self._gutters.get(self.rows.index + 1):
            self.dismiss(gutter.credit)

    def _starts_run(self, number: int) -> bool:
        return number in self._gutters and self._gutters[number] is not self._gutters.get(
            number - 1
        )

    def _jump(self, *, forward: bool) -> None:
        here = self.rows.index + 1
        numbers = range(here + 1, len(self._blame.lines) + 1) if forward else range(here - 1, 0, -1)
        self.rows.go_to(next(filter(self._starts_run, numbers), here) - 1)
        self._centre()

    def _describe(self, width: int) -> list[Strip]:
        painter, gutter = self.box.painter, self._gutters.get(self.rows.index + 1)
        if gutter is None:
            whole = self._blame._replace(asked=range(1, len(self._blame.lines) + 1))
            here = f"No known session wrote this line. {blame_text.WHY_NONE}"
            words = here if self._gutters else blame_text.summary(whole)
            return painter.card_lines([row("", words, "muted")], width)
        credit = gutter.credit
        about = [credit.session.agent, blame_text.day_of(credit), blame_text.caveat(credit)]
        head = [(gutter.name, "key"), (f"  {'  '.join(filter(None, about))}  ", "muted")]
        request = row("", one_line(credit.request, 2 * width - 20), "typed")
        title = painter.line(width, [*head, (credit.session.title, "")])
        return [title, *painter.card_lines([request], width)[:2]]

    def _paint(self, number: int, width: int) -> list[Strip]:
        gutter, label = self._gutters.get(number), ""
        label_width = self._name_width + (32 if width >= _WIDE and self._gutters else 0)
        if gutter and (self._starts_run(number) or number == self.rows.scroll_offset.y + 1):
            label = f"{gutter.name:{self._name_width}} {one_line(gutter.credit.request, 31)}"
        is_current = gutter and gutter is self._gutters.get(self.rows.index + 1)
        style, painter = "key" if is_current else "muted", self.box.painter
        name = painter.line(
            label_width, [(label if width >= _WIDE else label.split(" ")[0], style)]
        )
        digits = len(str(len(self._blame.lines)))
        edge = painter.strip([(" ┃" if gutter else "  ", style), (f"{number:{digits}} ", "muted")])
        code = Strip(self._code(number).render(measuring_console()))
        return [Strip([*name, *edge, *code.crop(self._left, self._left + width)])]

    def _code(self, number: int) -> Text:
        piece, offset = divmod(number - 1, _PIECE)
        if piece not in self._pieces:
            lines = self._blame.lines[piece * _PIECE : (piece + 1) * _PIECE]
            plain = [printable(line[:_LONGEST_LINE]).replace("\n", " ") for line in lines]
            code = "\n".join(plain).expandtabs(4) + "\n"
            text = highlighted(code, language_of(self._blame.path), self.box.painter)
            self._pieces[piece] = list(text.split("\n", allow_blank=True))
        return self._pieces[piece][offset]


async def show_blame(window: Window, target: str) -> None:
    work = to_thread(_load, window.context, target)
    blame, gutters = await window.with_progress("Finding the sessions", work)
    credit = await window.ask(BlameScreen(blame, gutters, window.keymap))
    if credit:
        await window.open_session(name_of(credit.session), max(1, credit.turn))


def _load(context: Context, target: str) -> tuple[FileBlame, dict[int, Gutter]]:
    blame, names = blame_file(context, target, whole=True), short_ids(context)
    language_of(blame.path)  # The first look-up is too slow for the UI thread.
    gutters = {}
    for credit in blame.credits:
        gutter = Gutter(credit, f"{names[credit.session.key]}@{max(1, credit.turn)}")
        gutters.update(dict.fromkeys(credit.lines[blame.path], gutter))
    return blame, gutters
