"""The actions that work in every view: the bar, slash commands, help, palette and themes."""

from __future__ import annotations

import asyncio
from asyncio import to_thread
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from edgar.render.themes import choose_theme
from edgar.tui.actions import ACTIONS, BAR, LIST, TRANSCRIPT, Action, shown
from edgar.tui.dialogs import Choice, Picker
from edgar.tui.look import Run
from edgar.usecases import slash

if TYPE_CHECKING:
    from edgar.tui.app import Browser


class General:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    def type_in(self, text: str) -> None:
        self._browser.set_focus(self._browser.bar.input)
        self._browser.bar.set(text)

    async def do_search(self) -> None:
        if self._browser.view_name == "stats":
            await self._browser.show_view("sessions")
        self.type_in(self._browser.view.text)

    async def do_command(self) -> None:
        self.type_in("/")

    async def do_remember(self) -> None:
        self.type_in("/remember ")

    async def do_complete(self) -> None:
        bar = self._browser.bar
        if bar.is_command:
            bar.complete()
        else:
            bar.leave()

    async def do_submit(self) -> None:
        browser, bar = self._browser, self._browser.bar
        if not bar.is_command:
            bar.leave()
            await browser.view.submit()
        elif not bar.completions.items:
            # Out of habit from vim and less, `/word` is often meant as a search.
            name, *_ = bar.input.value.split()
            bar.set(bar.input.value[1:])
            browser.say(
                f"{name} is not a command, so this is a search. / alone lists the commands."
            )
        elif bar.complete():
            line = bar.input.value
            bar.leave()
            await self.run(line)

    async def do_back(self) -> None:
        if self._browser.sessions.stop_scan():
            self._browser.say("Stopped the scan.")
        elif self._browser.place == BAR:
            self._browser.bar.leave()
        else:
            await self._browser.view.back()

    async def do_quit(self) -> None:
        self._browser.exit()

    async def run(self, line: str) -> None:
        """Run a slash command on the session in view."""
        browser, sessions = self._browser, self._browser.sessions
        reply = await to_thread(
            slash.run_slash, browser.context, line, await sessions.place_in_view()
        )
        if reply.step == "open":
            await sessions.go_to(reply.value)
        elif reply.step in ("sessions", "memory", "review", "stats", "quit"):
            await browser.perform(reply.step)
        elif reply.step == "search":
            await browser.show_view("sessions")
            self.type_in(reply.value)
        elif reply.step == "edit":
            await self.do_edit_all()
        elif reply.step == "resume":
            place, _, agent = reply.value.rpartition("\n")
            await (await sessions.actors())[1].resume(place, agent or None)
        elif reply.step == "trash":
            await (await sessions.actors())[1].trash([reply.value])
        elif browser.view_name != "stats":
            await browser.view.reload.now()
        browser.say(reply.text)

    async def do_undo(self) -> None:
        await self.run("/undo")

    async def do_redo(self) -> None:
        await self.run("/redo")

    async def do_edit_all(self) -> None:
        from edgar.base.editor import editor_command, run_editor
        from edgar.usecases.round_trip import edit_memory

        browser, loop = self._browser, asyncio.get_running_loop()

        async def edit(path: Path) -> int:
            return browser.lend(lambda: run_editor(path))

        editor_command()
        outcome = await to_thread(
            edit_memory,
            browser.context,
            lambda path: asyncio.run_coroutine_threadsafe(edit(path), loop).result(),
            lambda text: asyncio.run_coroutine_threadsafe(browser.agrees(text), loop).result(),
        )
        await browser.view.reload.now()
        browser.say(outcome)

    def _by_relevance(self) -> list[Action]:
        place = self._browser.view.place
        return sorted(
            ACTIONS,
            key=lambda a: (place not in a.places, len(a.places) > 3, len(a.places), a.section),
        )

    async def do_help(self) -> None:
        keys = self._browser.keymap.keys
        lines: list[list[Run]] = []
        for section, actions in groupby(self._by_relevance(), lambda action: action.section):
            lines += [[(section, "heading")]]
            for action in actions:
                names = " ".join(map(shown, keys[action.id][:2])) or "(palette)"
                lines.append([(f" {names:13} ", "key"), (action.help, "")])
            lines.append([])
        lines += [[("Searching", "heading")]]
        lines += [[(f" {form:23}", "key"), (meaning, "")] for form, meaning in _SEARCH_FORMS]
        lines += [[], [("Slash commands", "heading")]]
        lines += [[(f" {slash.usage(c):17}", "key"), (c.help, "")] for c in slash.COMMANDS.values()]
        await self._browser.read("Keys", lines)

    async def do_palette(self) -> None:
        browser = self._browser
        choices = [
            Choice(
                action,
                action.help,
                " ".join(map(shown, browser.keymap.keys[action.id][:1])),
                action.section,
            )
            for action in self._by_relevance()
            if action.places != (BAR,) and action.id != "palette"
        ]
        if not (action := await browser.ask(Picker("Actions", choices))):
            return
        browser.bar.leave()
        if browser.view.place not in action.places:
            home = action.places[0]
            await browser.show_view("sessions" if home in (LIST, TRANSCRIPT) else home)
            if home in (LIST, TRANSCRIPT) and browser.view.place not in action.places:
                await browser.perform("other_pane")
            elif home == "review":  # Nobody should answer for a fact that they have not seen.
                browser.say(f"Here, {browser.keymap.key(action.id)} does that.")
                return
        await browser.perform(action.id)

    async def do_theme(self) -> None:
        browser = self._browser
        themes, before = list(browser.own_themes.by_name.values()), browser.look.theme
        choices = [Choice(t, t.name, after="dark" if t.dark else "light") for t in themes]
        chosen = await browser.ask(Picker("Theme", choices, themes.index(before), browser.wear))
        browser.wear(chosen or before)
        if chosen:
            await to_thread(choose_theme, browser.context, chosen.name)
            browser.say(f"The theme is now {chosen.name}.")


_SEARCH_FORMS = (
    ('"a phrase" -word', "Exactly that; without that"),
    ("agent:codex project:x", "Also branch:, since:3d, file:path, tag:"),
    ("is:pinned", "Also archived, private, kept, adopted, fork, subagent"),
)
