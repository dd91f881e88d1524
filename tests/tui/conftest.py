import asyncio
import time
from contextlib import asynccontextmanager

import pytest

from edgar.base.context import Context
from edgar.tui.app import Browser
from edgar.usecases.sessions.library import library_of, update_index


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await asyncio.wait_for(self.app.key_queue.idle(), 60)

    async def enter(self, line):
        await self.press(*line, "enter")

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, holds):
        deadline = time.monotonic() + 30
        while not holds():
            assert time.monotonic() < deadline and not self.app.failure, self.screen
            await asyncio.sleep(0.02)

    async def shows(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def hides(self, text):
        await self.until(lambda: text not in self.screen)

    async def cursor_on(self, text):
        await self.until(lambda: any("▌" in x and text in x for x in self.screen.splitlines()))


@pytest.fixture
def browse(monkeypatch):
    monkeypatch.setenv("EDGAR_DEBUG", "1")

    @asynccontextmanager
    async def start(name=None, size=(80, 24), context=None, **options):
        context = context or Context()
        update_index(context)
        app = Browser(context, name, **options)
        async with app.run_test(size=size) as pilot:
            await app.key_queue.idle()
            yield Driver(pilot)
        library_of(context).index.close()
        if app.failure:
            raise app.failure

    return start
