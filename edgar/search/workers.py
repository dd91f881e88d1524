"""Running a function on all cores."""

from __future__ import annotations

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import redirect_stderr
from typing import Any, TypeVar

from edgar.base import log

Result = TypeVar("Result")
Job = tuple[Any, ...]

#: Below this, starting the workers takes longer than the work.
WORTH_WORKERS_BYTES = 24 * 2**20
_MOST_WORKERS = 8
_BATCH_BYTES = 4 * 2**20
_BATCHES_AHEAD = 16


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_all(
    function: Callable[..., Result], jobs: Sequence[Job], sizes: Sequence[int]
) -> Generator[Result, None, None]:
    """Yield each job's result, in order. `sizes` are in bytes. Closing it stops the work."""
    workers, method = min(cores(), _MOST_WORKERS, len(jobs)), _start_method()
    done = 0
    if workers > 1 and method and sum(sizes) >= WORTH_WORKERS_BYTES:
        from concurrent.futures import BrokenExecutor

        try:
            for result in _in_workers(function, _batches(jobs, sizes), workers, method):
                done += 1
                yield result
        except (BrokenExecutor, OSError, NotImplementedError) as error:
            log.fault("The workers failed, so this process does the rest", error)
    for job in jobs[done:]:
        yield function(*job)


def _start_method() -> str | None:
    """Forking is unsafe beside other threads, and spawning runs the main module again.

    edgar's own main module can be run again. That of a program which imports edgar may not be.
    """
    if sys.platform == "linux" and threading.active_count() == 1:
        return "fork"
    return "spawn" if "edgar.cli.process" in sys.modules else None


def _batches(jobs: Sequence[Job], sizes: Sequence[int]) -> Iterator[Sequence[Job]]:
    start = size = 0
    for end, job_size in enumerate(sizes, 1):
        size += job_size
        if size >= _BATCH_BYTES or end == len(jobs):
            yield jobs[start:end]
            start, size = end, 0


def _in_workers(
    function: Callable[..., Result], batches: Iterator[Sequence[Job]], workers: int, method: str
) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor

    # The browser's stand-in for standard error has no descriptor to hand to a new process.
    with redirect_stderr(sys.__stderr__):
        pool = ProcessPoolExecutor(
            workers, multiprocessing.get_context(method), _start, (log.path(),)
        )
    running: deque[Future[list[Result]]] = deque()
    try:
        for batch in batches:
            with redirect_stderr(sys.__stderr__):
                running.append(pool.submit(_run_batch, function, batch))
            if len(running) > _BATCHES_AHEAD * workers:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _start(log_path: str | None) -> None:
    import gc
    import signal

    if log_path:
        log.write_to(log_path)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # The parent stores the results, and draws the screen.
    gc.disable()  # Collecting while parsing would take a tenth of the time.
    gc.freeze()


def _end_with_parent() -> None:
    import multiprocessing

    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(0)


def _run_batch(function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
    import gc

    results = [function(*job) for job in jobs]
    gc.collect(0)
    return results
