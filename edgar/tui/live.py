"""Keeping the browser up to date with the files and with memory, which others change too."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from edgar.base.errors import EdgarError
from edgar.usecases.sessions.library import library_of, refresh

if TYPE_CHECKING:
    from edgar.tui.app import Browser

_PULSE_SECONDS = 0.7


class _Stopped(Exception):
    pass


class Live:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._stop = threading.Event()
        self._threads = [
            threading.Thread(target=job) for job in (self._follow_files, self._follow_memory)
        ]
        self._revision: int | None = None
        self._shown: object = None
        #: Whether the index has caught up with the files once.
        self.caught_up = False

    def start(self) -> None:
        library_of(self._browser.context).progress = self._progress
        for thread in self._threads if not self._stop.is_set() else ():
            thread.daemon = True
            thread.start()

    def stop(self) -> None:
        self._stop.set()
        for thread in self._threads:
            if thread.is_alive():
                thread.join(2)

    async def catch_up(self) -> None:
        """For an action that has just changed something, and wants to show it."""
        await asyncio.to_thread(refresh, self._browser.context)

    def _tell(self, callback: Callable[[], object]) -> None:
        if not self._stop.is_set():
            with suppress(RuntimeError):  # The app has just closed.
                self._browser.call_later(callback)

    def _follow_files(self) -> None:
        from edgar.usecases.sessions.watching import changes

        with suppress(_Stopped):
            self._refresh()
            with suppress(EdgarError):  # Damaged marks, which `_refresh` has reported.
                for _ in changes(self._browser.context, self._stop):
                    self._refresh()

    def _refresh(self) -> None:
        library = library_of(self._browser.context)
        try:
            refresh(self._browser.context)
            sessions = library.sessions()
        except _Stopped:
            raise
        except Exception as error:
            self._tell(lambda error=error: self._browser.complain(error))  # type: ignore[misc]
            sessions = None
        self.caught_up = True
        if sessions is not self._shown:
            self._shown = sessions
            self._tell(lambda: self._show_progress(0, 0))

    def _progress(self, done: int, total: int) -> None:
        if self._stop.is_set():
            raise _Stopped
        self._tell(lambda: self._show_progress(done, total))

    def _show_progress(self, done: int, total: int) -> None:
        status = self._browser.status
        if done < total:
            bar = ("█" * (20 * done // total)).ljust(20, "░")
            status.busy = f"Indexing {bar} {done:,} of {total:,}"
        elif status.busy.startswith("Indexing"):
            status.busy = ""
        status.redraw()
        self._browser.sessions.reload.request()

    def _follow_memory(self) -> None:
        while not self._stop.is_set():
            with suppress(EdgarError, OSError):  # The Memory view says what is wrong.
                self._pulse()
            self._stop.wait(_PULSE_SECONDS)

    def _pulse(self) -> None:
        from edgar.usecases.memory.finding import pulse

        now = pulse(self._browser.context)
        if now.revision != self._revision:
            self._revision, self._browser.pending = now.revision, now.pending
            self._tell(self._memory_changed)

    def _memory_changed(self) -> None:
        if self._browser.view_name in ("memory", "review"):
            self._browser.view.reload.request()
        self._browser.redraw()
