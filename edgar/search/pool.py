"""Running a function on all cores.

`multiprocessing` would fork beside the browser's threads, or import the caller's main module
again. These workers are plain processes, and end by themselves when their parent is killed.
"""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

Result = TypeVar("Result")

_MOST_WORKERS = 8
#: Below this, starting the workers takes longer than the work.
WORTH_WORKERS_BYTES = 24 * 2**20
_START = "import sys; sys.path[:] = sys.argv[1:]; from edgar.search.pool import serve; serve()"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_all(
    function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]], total_bytes: int
) -> Generator[tuple[int, Result], None, None]:
    """Yield (job number, result), roughly in order. Closing the generator stops the work."""
    workers = min(cores(), _MOST_WORKERS, len(jobs))
    left = set(range(len(jobs)))
    if workers > 1 and total_bytes >= WORTH_WORKERS_BYTES:
        yield from _in_workers(function, jobs, workers, total_bytes, left)
    # Also whatever a worker failed at: here the cause reaches the person.
    for number in sorted(left):
        yield number, function(*jobs[number])


def _in_workers(
    function: Callable[..., Result],
    jobs: Sequence[tuple[Any, ...]],
    workers: int,
    total_bytes: int,
    left: set[int],
) -> Generator[tuple[int, Result], None, None]:
    import queue
    import subprocess
    import threading

    size = max(1, min(32, len(jobs) * 2**22 // total_bytes))
    batches = iter([range(n, min(n + size, len(jobs))) for n in range(0, len(jobs), size)])
    done: queue.Queue[list[tuple[int, Result]] | None] = queue.Queue(32 * workers)

    def feed(process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        waiting: list[range] = []
        with suppress(OSError, EOFError, ValueError, pickle.PickleError):
            while True:
                if batch := next(batches, None):
                    pickle.dump((function, [jobs[number] for number in batch]), process.stdin)
                    process.stdin.flush()
                    waiting.append(batch)
                if not waiting:
                    break
                # One batch is always queued, so that a worker never waits for this thread.
                if not batch or len(waiting) > 1:
                    done.put(list(zip(waiting.pop(0), pickle.load(process.stdout), strict=True)))
        done.put(None)

    command = [sys.executable, "-S", "-P", "-c", _START, *_import_path()]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = []
    with suppress(OSError):
        for _ in range(workers):
            processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, **pipes))
            threading.Thread(target=feed, args=(processes[-1],), daemon=True).start()
    running = len(processes)
    try:
        while running:
            results = done.get()
            running -= results is None
            for number, result in results or ():
                left.discard(number)
                yield number, result
    finally:
        for process in processes:
            process.kill()
        while running:
            running -= done.get() is None
        for process in processes:
            with suppress(OSError), process:
                pass


def _import_path() -> list[str]:
    package_parent = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    return [*(folder for folder in sys.path if folder), package_parent]


def serve() -> None:
    import gc
    import queue
    import threading

    # Reading ahead keeps both pipes from filling up at once.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def receive() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=receive, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # The parent stores the results, and draws the screen.
    gc.disable()  # Parsed records form no cycles, and collecting would take a tenth of the time.
    while True:
        function, jobs = requests.get()
        pickle.dump([function(*job) for job in jobs], sys.stdout.buffer)
        sys.stdout.buffer.flush()
        gc.collect(0)
