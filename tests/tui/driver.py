"""Driving the browser as a person does: by keys, and by what is on the screen."""

import asyncio
import faulthandler
import sys
import time

import pytest
from textual import events

from edgar.tui.window import drain
from edgar.usecases.dialogues.keystrokes import RELEASE_GAP

#: Marks a test as one that fails when these actions do nothing. `no_ops.py` checks that it does.
covers = pytest.mark.covers


def waits_of(task):
    """What a task is waiting in, from the outside in."""
    names, coroutine = [], task.get_coro()
    while getattr(coroutine, "cr_frame", None):
        names.append(f"{coroutine.cr_code.co_qualname}:{coroutine.cr_frame.f_lineno}")
        coroutine = coroutine.cr_await
    return " > ".join(names)


class Driver:
    #: Only a failing test waits this long.
    patience_seconds = 60

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        """Send them all at once, as a terminal can. `Pilot.press` would sleep after each."""
        for key in keys:
            name = "space" if key == " " else key
            self.app.post_message(events.Key(name, " " if name == "space" else None))
        await drain(self.app)
        idle = asyncio.ensure_future(self.app.key_queue.idle())
        await asyncio.wait([idle], timeout=self.patience_seconds)
        if not idle.done():
            faulthandler.dump_traceback(sys.__stderr__)
            pytest.fail("\n".join([self.screen, *map(waits_of, asyncio.all_tasks())]))

    async def answer(self, *keys):
        """Press each key by itself, after a look at the screen. A slow machine waits longer."""
        for key in keys:
            await self.pilot.pause()
            assert self.screen
            await asyncio.sleep(RELEASE_GAP)
            await self.press(key)

    async def enter(self, line):
        await self.press(*line, "enter")

    async def from_palette(self, words):
        await self.press("ctrl+p", *words, "enter")

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, holds):
        deadline = time.monotonic() + self.patience_seconds
        while not holds():
            assert time.monotonic() < deadline and not self.app.failure, self.screen
            await asyncio.sleep(0.02)

    async def shows(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def hides(self, text):
        await self.until(lambda: text not in self.screen)

    async def cursor_on(self, text):
        await self.until(lambda: any("▌" in x and text in x for x in self.screen.splitlines()))
