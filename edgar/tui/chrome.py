"""What surrounds the views: the header, the status line and the footer."""

from __future__ import annotations

from rich.cells import cell_len
from textual import events
from textual.strip import Strip

from edgar.tui.actions import ACTIONS, shown
from edgar.tui.look import Run, wrapped
from edgar.tui.widgets import Themed

VIEWS = ("sessions", "memory", "review", "stats")


class Buttons(Themed):
    """One line of words, each of which runs an action when it is clicked."""

    def buttons(self, width: int) -> list[tuple[str, list[Run]]]:
        raise NotImplementedError

    def ending(self) -> list[Run]:
        return []

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        runs = [run for _, button in self.buttons(width) for run in button]
        room = max(0, width - self.look.strip(runs).cell_length)
        end = self.look.strip(self.ending())
        return self.filled(
            self.look.line(width, runs)
            if end.cell_length > room
            else Strip.join([self.look.line(width - end.cell_length, runs), end]),
            width,
        )

    def on_click(self, event: events.Click) -> None:
        x = event.x
        for action_id, runs in self.buttons(self.size.width):
            if (x := x - sum(cell_len(text) for text, _ in runs)) < 0:
                if action_id:
                    self.browser.keyboard.later(lambda: self.browser.perform(action_id))  # noqa: B023
                return


class Header(Buttons):
    def buttons(self, width: int) -> list[tuple[str, list[Run]]]:
        browser = self.browser
        buttons: list[tuple[str, list[Run]]] = [("", [(" edgar ", "typed")])]
        for name in VIEWS:
            title = name.title() + (f" ({browser.pending})" if name == "review" else "")
            key, waiting = browser.keymap.key(name), name == "review" and browser.pending
            if name == browser.view_name:
                buttons.append((name, [(f"[{key} {title}]", "current")]))
            else:
                buttons.append(
                    (name, [(f" {key} ", "key"), (f"{title} ", "warning" if waiting else "")])
                )
        return buttons

    def ending(self) -> list[Run]:
        demo = [(" DEMO ", "match")] if self.browser.demo else []
        return [(f"{self.browser.context.project.root.name[:16]} ", "muted"), *demo]


class Footer(Buttons):
    def buttons(self, width: int) -> list[tuple[str, list[Run]]]:
        browser = self.browser
        place, buttons = browser.place, {}
        for action in ACTIONS:
            keys = browser.keymap.working_keys(action, place) if place in action.places else []
            if keys and (label := browser.footer_label(action)):
                buttons[action] = [(f" {shown(keys[0])} ", "key"), (f"{label} ", "")]
        # Help and the way out stay, whatever else has to go.
        going = sorted(
            (a for a in buttons if a.id not in ("back", "help", "quit")), key=lambda a: a.spare
        )
        while going and sum(len(text) for runs in buttons.values() for text, _ in runs) > width:
            del buttons[going.pop()]
        return [(action.id, runs) for action, runs in buttons.items()]


class Status(Themed):
    """The outcome of the last action; else progress; else a hint."""

    MOST_LINES = 5

    def __init__(self) -> None:
        super().__init__()
        self.said: Run | None = None
        self.busy = ""
        self.hint = ""
        self._lines: list[Strip] = []

    def lines_of(self, run: Run) -> list[Strip]:
        return wrapped(self.look.text(run), (self.size.width or self.app.size.width) - 2)

    def redraw(self) -> None:
        run = self.said or (self.busy or self.hint, "primary" if self.busy else "muted")
        self._lines = self.lines_of(run)[: self.MOST_LINES if self.said else 1]
        self.styles.height = len(self._lines)
        self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        line = self._lines[y] if y < len(self._lines) else Strip([])
        return self.filled(Strip.join([Strip.blank(1), line]), self.size.width)
