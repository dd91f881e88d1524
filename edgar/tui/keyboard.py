"""Taking keys strictly in order, however fast they come and however long an action takes."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

Job = Callable[[], Coroutine[Any, Any, None]]


class Keyboard:
    """A key's meaning depends on what the one before did, such as moving into the input bar."""

    def __init__(self, on_error: Callable[[Exception], None]) -> None:
        self._on_error = on_error
        self._queue: asyncio.Queue[Job] = asyncio.Queue()
        self._released = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    def later(self, job: Job) -> None:
        self._queue.put_nowait(job)

    async def run(self) -> None:
        while True:
            job = await self._queue.get()
            released = self._released = asyncio.Event()
            self.background(job()).add_done_callback(lambda _, event=released: event.set())  # type: ignore[misc]
            await released.wait()
            self._queue.task_done()

    def release(self) -> None:
        """Let the next key in, though the running action goes on: it is slow, or it is asking."""
        self._released.set()

    async def turn(self) -> None:
        """After `release`, hold keys back again until the running action ends or releases."""
        task, held = asyncio.current_task(), asyncio.Event()
        assert task is not None

        async def hold() -> None:
            held.set()
            await asyncio.wait([task])

        waiting = [self._queue.get_nowait() for _ in range(self._queue.qsize())]
        for job in (hold, *waiting):
            self._queue.put_nowait(job)
        for _ in waiting:
            self._queue.task_done()
        await held.wait()

    def background(self, work: Awaitable[None]) -> asyncio.Task[None]:
        async def guarded() -> None:
            try:
                await work
            except Exception as error:
                self._on_error(error)

        task = asyncio.create_task(guarded())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def idle(self) -> None:
        """Wait until every key so far has been taken."""
        await self._queue.join()

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()


class Latest:
    """Runs a job in the background. Asked again meanwhile, it runs just once more."""

    def __init__(self, keyboard: Keyboard, job: Job) -> None:
        self._keyboard = keyboard
        self._job = job
        self._wanted = False
        self._task: asyncio.Task[None] | None = None

    def request(self) -> None:
        self._wanted = True
        if self._task is None or self._task.done():
            self._task = self._keyboard.background(self._run())

    async def _run(self) -> None:
        while self._wanted:
            self._wanted = False
            await self._job()

    async def done(self) -> None:
        if self._task:
            await asyncio.wait([self._task])

    async def now(self) -> None:
        self.request()
        await self.done()
